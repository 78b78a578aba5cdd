// solve, inverse, lstsq and pinv, for every element on every path.
#include <random>

#include "promises/calls.h"
#include "promises/paths.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

TensorHandle normal_tensor(sheaf_dtype dtype, int64_t count, int64_t m, int64_t n) {
  return tensor_of(dtype, normal_stack(dtype, count, m, n, 1000));
}

// Small integers, so that every dtype holds the product exactly.
ExactMatrix of_rank(sheaf_dtype dtype, int64_t m, int64_t n, int64_t rank) {
  std::mt19937 random(rank);
  const auto digit = [&] { return static_cast<Exact>(random() % 5) - 2; };
  const auto trapezoid = [&](int64_t i, int64_t j) {
    const Exact re = digit();
    return i == j ? 4 : i < j ? 0 : Number(re, is_complex(dtype) ? digit() : 0);
  };
  const ExactMatrix left = tabulate(m, rank, trapezoid);
  return left * tabulate(n, rank, trapezoid).adjoint();
}

void check_least_squares(const sheaf_tensor* a, const sheaf_tensor* b, const sheaf_tensor* weights = nullptr,
                         double rtol = -1, uint32_t flags = 0) {
  INFO((b != nullptr ? "lstsq" : "pinv") << ", rtol " << rtol);
  const LeastSquaresJudge judge(a, b, weights, rtol, flags);
  for_each_path([&](const sheaf_context* context) {
    CHECK_KEPT(LstsqCall(context, a, b, weights, rtol, flags).before(judge));
  });
}

TEST_CASE("a solution may be far larger than its right-hand side", "[solvers]") {
  for (const int64_t n : {9, 13}) {
    const auto bidiagonal = [](int64_t i, int64_t j) { return Number(i == j ? 1 : i + 1 == j ? -1024 : 0); };
    const auto last = [&](int64_t i, int64_t /*j*/) { return Number(i == n - 1 ? 1 : 0); };
    const TensorHandle a = tensor_of(SHEAF_F32, {tabulate(n, n, bidiagonal)});
    const TensorHandle b = tensor_of(SHEAF_F32, {tabulate(n, 1, last)});
    const ExactMatrix want = tabulate(n, 1, [&](int64_t i, int64_t /*j*/) {
      return Number(std::ldexp(1.0, 10 * static_cast<int>(n - 1 - i)));
    });
    for_each_path([&](const sheaf_context* context) {
      CHECK((stack_of(solution_of(context, a, b), 2)[0] - want).norm() == 0);
    });
  }
}

TEST_CASE("the weight of a skipped row does not matter", "[solvers]") {
  const TensorHandle a = tensor_of(SHEAF_F32, {{3, 1, {NAN, 1, 1}}});
  const TensorHandle b = tensor_of(SHEAF_F32, {{3, 1, {0, 0, 1}}});
  const TensorHandle weights({3}, std::vector<double>{1e100, 1, 3});
  for_each_path([&](const sheaf_context* context) {
    const LstsqCall fit(context, a, b, weights, -1, SHEAF_LSTSQ_SKIP_NAN);
    CHECK((stack_of(fit.x, 2)[0] - ExactMatrix{1, 1, {0.75}}).norm() < 1e-6);
  });
}

TEST_CASE("a light row of tiny entries still counts", "[lstsq]") {
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_F64, SHEAF_C64);
  const int tiny = dtype == SHEAF_F64 ? -1000 : -120;
  const Number unit = std::ldexp(1.0, tiny);
  const TensorHandle weights({2}, std::vector<double>{1, std::ldexp(1.0, tiny)});
  // Only the light row has the second unknown, or any of b.
  const TensorHandle tall = tensor_of(dtype, {{2, 2, {1, 0, 0, unit}}});
  const TensorHandle b = tensor_of(dtype, {{2, 1, {0, unit * Number(3)}}});
  const TensorHandle wide = tensor_of(dtype, {{2, 3, {0, 0, 0, 0, unit, unit * Number(2)}}});
  for_each_path([&](const sheaf_context* context) {
    CHECK((stack_of(LstsqCall(context, tall, b, weights, -1, 0).x, 2)[0] - ExactMatrix{2, 1, {0, 3}}).norm() <
          1e-6);
    CHECK((stack_of(LstsqCall(context, wide, b, weights, -1, 0).x, 2)[0] - ExactMatrix{3, 1, {0, 0.6, 1.2}})
              .norm() < 1e-6);
  });
}

TEST_CASE("weights keep their ratios beside one that is far greater", "[lstsq]") {
  const TensorHandle a = tensor_of(SHEAF_F32, {{3, 1, {0, 1, 1}}});
  const TensorHandle b = tensor_of(SHEAF_F32, {{3, 1, {0, 0, 1}}});
  const TensorHandle weights({3}, std::vector<double>{1e300, 1e-300, 3e-300});
  for_each_path([&](const sheaf_context* context) {
    const LstsqCall fit(context, a, b, weights, -1, 0);
    CHECK((stack_of(fit.x, 2)[0] - ExactMatrix{1, 1, {0.75}}).norm() < 1e-6);
  });
}

TEST_CASE("the solvers give known values", "[solvers]") {
  const TensorHandle a = tensor_of(SHEAF_F64, {{2, 2, {3, 2, 4, 6}}});
  const TensorHandle line = tensor_of(SHEAF_F64, {{3, 2, {1, 0, 1, 1, 1, 2}}});
  const TensorHandle heights = tensor_of(SHEAF_F64, {{3, 1, {6, 0, 0}}});
  const auto is = [](const sheaf_tensor* got, const ExactMatrix& want, int inner_rank = 2) {
    const ExactMatrix first = stack_of(got, inner_rank)[0];
    return first.rows == want.rows && first.columns == want.columns && (first - want).norm() < 1e-14;
  };
  for_each_path([&](const sheaf_context* context) {
    CHECK(is(solution_of(context, a, tensor_of(SHEAF_F64, {{2, 1, {7, 16}}})), {2, 1, {1, 2}}));
    TensorHandle first, second;
    ok(sheaf_inverse(context, a, 0, first.out(), second.out()));
    CHECK((is(first, {2, 2, {0.6, -0.2, -0.4, 0.3}}) && is(second, {1, 1, {10}}, 0)));
    CHECK(is(solution_of(context, tensor_of(SHEAF_C128, {{2, 2, {1, {0, 1}, 0, {0, 2}}}}), nullptr),
             {2, 2, {1, -0.5, 0, {0, -0.5}}}));

    const LstsqCall fit(context, line, heights);
    CHECK((is(fit.x, {2, 1, {5, -3}}) && is(fit.residual, {1, 1, {6}}, 1) && is(fit.rank, {1, 1, {2}}, 0)));
    CHECK(is(LstsqCall(context, line, heights, TensorHandle({3}, std::vector<uint8_t>{9, 1, 0})).x,
             {2, 1, {6, -6}}));
    const LstsqCall pinv(context, tensor_of(SHEAF_C128, {{1, 2, {3, {0, 4}}}}), nullptr);
    CHECK((is(pinv.x, {2, 1, {0.12, {0, -0.16}}}) && is(pinv.rank, {1, 1, {1}}, 0)));

    const TensorHandle mirrored = tensor_of(SHEAF_F64, {{2, 2, {0, 2, 5, 0}}});
    ok(sheaf_polar(context, mirrored, 0, first.out(), second.out()));
    CHECK((is(first, {2, 2, {0, 1, 1, 0}}) && is(second, {2, 2, {5, 0, 0, 2}})));
    ok(sheaf_polar(context, mirrored, SHEAF_POLAR_ROTATION, first.out(), second.out()));
    CHECK((is(first, {2, 2, {0, -1, 1, 0}}) && is(second, {2, 2, {5, 0, 0, -2}})));
  });
}

TEST_CASE("solve and inverse keep their promises on hard matrices", "[solve]") {
  for_each_case(
      kSquares,
      [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
        const TensorHandle a = tensor_of(dtype, hard_stack(dtype, n, n));
        const TensorHandle b = normal_tensor(dtype, a.shape()[0], n, n % 3 + 1);
        for_each_path([&](const sheaf_context* context) {
          CHECK_KEPT(try_solve(context, a, b));
          TensorHandle inverse, det;
          ok(sheaf_inverse(context, a, 0, inverse.out(), det.out()));
          CHECK_KEPT(judge_solve(a, nullptr, inverse));
          CHECK_KEPT(judge_det(a, det, nullptr, nullptr));
          ok(sheaf_inverse(context, a, 0, nullptr, det.out()));
          CHECK_KEPT(judge_det(a, det, nullptr, nullptr));
        });
      },
      true);
}

TEST_CASE("solve and inverse are right at the orders that change how lanes eliminate", "[solve]") {
  for_each_case({{6, 6}, {7, 7}, {13, 13}, {26, 26}, {35, 35}},
                [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
                  const int64_t count = n < 16 ? 33 : 3;  // two vectors in flight, or one
                  const TensorHandle a = tensor_of(dtype, normal_stack(dtype, count, n, n));
                  const TensorHandle b = normal_tensor(dtype, count, n, 11);
                  for_each_simd_target([&] {
                    CHECK_KEPT(try_solve(context_for(Family::kLanes), a, b));
                    TensorHandle inverse;
                    ok(sheaf_inverse(context_for(Family::kLanes), a, 0, inverse.out(), nullptr));
                    CHECK_KEPT(judge_solve(a, nullptr, inverse));
                  });
                });
}

TEST_CASE("in lanes, a column of an inverse is its solution, alone or among many", "[solve]") {
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_F64, SHEAF_C64, SHEAF_C128);
  const int64_t n = GENERATE(range(5, 23), 29, 38);
  const int64_t count = n <= 8 ? 33 : 2;  // two vectors in flight, or one
  const TensorHandle a = tensor_of(dtype, normal_stack(dtype, count, n, n));
  const auto first_columns = [&](int64_t columns) {
    return tensor_of(dtype,
                     {tabulate(n, columns, [](int64_t i, int64_t j) { return Number(i == j ? 1 : 0); })});
  };
  for_each_simd_target([&] {
    TensorHandle inverse;
    ok(sheaf_inverse(context_for(Family::kLanes), a, 0, inverse.out(), nullptr));
    const ExactMatrix whole = stack_of(inverse).back();
    for (const int64_t columns : {int64_t{1}, int64_t{4}, n}) {
      CAPTURE(dtype, n, columns);
      TensorHandle x;
      ok(sheaf_solve(context_for(Family::kLanes), a, first_columns(columns), 0, x.out()));
      CHECK((stack_of(x).back().entries ==
             tabulate(n, columns, [&](int64_t i, int64_t j) { return whole(i, j); }).entries));
    }
  });
}

TEST_CASE("a large inverse has its columns in order, in either layout and with scaled rows", "[solve]") {
  const auto [dtype, n] =
      GENERATE(table<sheaf_dtype, int64_t>({{SHEAF_F64, 123}, {SHEAF_C128, 45}, {SHEAF_C64, 83}}));
  ExactStack stack = normal_stack(dtype, 1, n, n);
  const int range = dtype == SHEAF_C64 ? 100 : 900;
  stack.push_back(tabulate(n, n, [&](int64_t i, int64_t j) {
    return stack[0](i, j) * std::ldexp(Exact{1}, i % 2 == 0 ? range : -range);
  }));
  const TensorHandle a = tensor_of(dtype, stack);
  const TensorHandle room(dtype, a.shape());
  const TensorHandle by_columns(room.data<void>(), dtype, a.shape(), {n * n, 1, n});
  for (const Family family : {Family::kBlocked, Family::kLapack}) {
    CAPTURE(dtype, family);
    TensorHandle by_rows;
    ok(sheaf_inverse(context_for(family), a, 0, by_rows.out(), nullptr));
    CHECK_KEPT(judge_solve(a, nullptr, by_rows));
    ok(sheaf_inverse_into(context_for(family), a, 0, by_columns, nullptr));
    for (int index = 0; index < 2; ++index)
      CHECK((stack_of(by_columns)[index].entries == stack_of(by_rows)[index].entries));
  }
}

TEST_CASE("an inverse has the same bits beside one that is rescaled or overflows", "[solve]") {
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_F64, SHEAF_C64, SHEAF_C128);
  const int64_t n = GENERATE(6, 12, 18, 33, 47);
  const int range = dtype == SHEAF_F32 || dtype == SHEAF_C64 ? 120 : 1000;
  std::vector<ExactMatrix> stack = normal_stack(dtype, 2, n, n);
  const ExactMatrix scaled_rows = tabulate(n, n, [&](int64_t i, int64_t j) {
    return stack[1](i, j) * std::ldexp(Exact{1}, i % 2 == 0 ? range : -range);
  });
  const ExactMatrix large_inverse = tabulate(n, n, [&](int64_t i, int64_t j) {
    return Number(i == j ? 1 : i + 1 == j ? -std::ldexp(1.0, range / static_cast<int>(n - 1)) : 0);
  });
  for_each_simd_target([&] {
    const auto inverse_beside = [&](const ExactMatrix& neighbour) {
      const TensorHandle a = tensor_of(dtype, {stack[0], neighbour});
      TensorHandle inverse;
      ok(sheaf_inverse(context_for(Family::kLanes), a, 0, inverse.out(), nullptr));
      return inverse;
    };
    const auto first_bits = [&](const TensorHandle& both) {
      return bits_of(both).substr(0, n * n * bytes_per_element(dtype));
    };
    CAPTURE(dtype, n);
    const TensorHandle usual = inverse_beside(stack[1]);
    CHECK_KEPT(judge_solve(tensor_of(dtype, stack), nullptr, usual));
    CHECK((first_bits(inverse_beside(scaled_rows)) == first_bits(usual)));
    const TensorHandle large = inverse_beside(large_inverse);
    CHECK((first_bits(large) == first_bits(usual)));
    CHECK(stack_of(large, 2)[1](0, n - 1) ==
          Number(std::ldexp(1.0, range - range % static_cast<int>(n - 1))));
  });
}

TEST_CASE("the SVD of a square matrix of low rank is accurate, with orthonormal factors", "[svd]") {
  for_each_case({{40, 40}}, [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
    const TensorHandle a = tensor_of(dtype, {of_rank(dtype, n, n, 1), of_rank(dtype, n, n, 5)});
    for_each_simd_target([&] { CHECK_KEPT(try_svd(context_for(Family::kBlocked), a)); });
  });
}

TEST_CASE("a zero pivot gives NaN and a determinant of 0", "[solve]") {
  for_each_case(
      {{2, 2}, {3, 3}, {4, 4}, {7, 7}, {30, 30}},
      [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
        const TensorHandle a =
            tensor_of(dtype, {matrix_of(Kind::kZero, dtype, n, n), matrix_of(Kind::kOnes, dtype, n, n),
                              matrix_of(Kind::kMasked, dtype, n, n)});
        for_each_path([&](const sheaf_context* context) {
          TensorHandle inverse, det;
          ok(sheaf_inverse(context, a, 0, inverse.out(), det.out()));
          for (const ExactMatrix& x : stack_of(inverse)) CHECK(x.is_all_nan(is_complex(dtype)));
          for (const ExactMatrix& x : stack_of(solution_of(context, a, a)))
            CHECK(x.is_all_nan(is_complex(dtype)));
          CHECK(stack_of(det, 1)[0].norm() == 0);
        });
      },
      true);
}

TEST_CASE("lstsq and pinv keep their promises on hard matrices", "[lstsq]") {
  for_each_case(
      kAnyShapes,
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        const TensorHandle a = tensor_of(dtype, hard_stack(dtype, m, n));
        const TensorHandle b = normal_tensor(dtype, a.shape()[0], m, n % 3 + 1);
        check_least_squares(a, b);
        if (m > 16) return;
        check_least_squares(a, nullptr);
        check_least_squares(a, b, nullptr, m % 2 == 0 ? 1e-3 : 0);
      },
      true);
}

TEST_CASE("every rank is found, with the solution of least norm", "[lstsq]") {
  for_each_case(
      {{2, 2}, {3, 3}, {6, 6}, {12, 5}, {5, 12}, {40, 9}},
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        ExactStack stack;
        Shape ranks;
        for (int64_t rank = 0; rank <= std::min(m, n); ++rank)
          stack.push_back(of_rank(dtype, m, n, ranks.emplace_back(rank)));
        const TensorHandle a = tensor_of(dtype, stack);
        check_least_squares(a, normal_tensor(dtype, std::ssize(stack), m, 2));
        check_least_squares(a, nullptr, nullptr, 1e-5);
        for_each_path([&](const sheaf_context* context) {
          TensorHandle rank;
          ok(sheaf_pinv(context, a, -1, 0, nullptr, rank.out()));
          CHECK(rank.values<int64_t>() == ranks);
        });
      },
      true);
}

TEST_CASE("right-hand sides may be of any scale, and a bad one spoils only its column", "[solvers]") {
  for_each_case(
      {{3, 3}, {7, 7}, {9, 4}, {4, 9}},
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        const TensorHandle b = tensor_of(dtype, hard_stack(dtype, m, 3));
        const TensorHandle a = normal_tensor(dtype, b.shape()[0], m, n);
        check_least_squares(a, b);
        check_least_squares(tensor_of(dtype, ExactStack(b.shape()[0], of_rank(dtype, m, n, 2))), b);
        if (m == n)
          for_each_path([&](const sheaf_context* context) { CHECK_KEPT(try_solve(context, a, b)); });
      },
      true);
}

TEST_CASE("a wide system may have more right-hand sides than rows, however small it is", "[lstsq]") {
  for_each_case({{1, 2}, {2, 5}, {3, 9}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    const TensorHandle a = tensor_of(dtype, mixed_stack(dtype, kKinds, m, n));
    ExactStack bs = normal_stack(dtype, kKinds, m, n + 1);
    for (ExactMatrix& b : bs) {
      for (int64_t i = 0; i < m; ++i) b(i, m) = 0;
    }
    check_least_squares(a, tensor_of(dtype, bs));
  });
}

TEST_CASE("rows are weighted or skipped matrix by matrix", "[lstsq]") {
  for_each_case(
      {{4, 1}, {5, 3}, {3, 5}, {6, 6}, {30, 6}},
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        constexpr int64_t kCount = 19;
        std::mt19937 random(m);
        ExactStack as = normal_stack(dtype, kCount, m, n);
        ExactStack bs = normal_stack(dtype, kCount, m, 2, 100);
        ExactStack weights(kCount, {1, m});
        // From every row to none. A row of weight 0 may hold anything.
        for (int64_t index = 0; index < kCount; ++index) {
          for (int64_t i = 0; i < m; ++i) {
            const bool is_out = static_cast<int64_t>(random() % (kCount - 1)) < index;
            weights[index](0, i) = is_out ? 0 : static_cast<Exact>(1 + random() % 100);
            if (is_out)
              (i % 2 == 0 ? as[index](i, n - 1) : bs[index](i, 1)) =
                  is_complex(dtype) && i % 3 == 0 ? Number(0, NAN) : NAN;
          }
        }
        const TensorHandle a = tensor_of(dtype, as);
        const TensorHandle b = tensor_of(dtype, bs);
        for (const sheaf_dtype weight_dtype : {SHEAF_F64, SHEAF_U8, SHEAF_F16}) {
          const TensorHandle w = tensor_of(weight_dtype, weights);
          check_least_squares(a, b, TensorHandle(w.data<void>(), weight_dtype, {kCount, m}));
        }
        check_least_squares(a, b, nullptr, -1, SHEAF_LSTSQ_SKIP_NAN);
        check_least_squares(tensor_of(dtype, {as[0]}), b, positive_tensor(SHEAF_F32, {m}), -1,
                            SHEAF_LSTSQ_SKIP_NAN);
        for (const double scale : {1e-300, 1e300})
          check_least_squares(tensor_of(dtype, {as[0]}), tensor_of(dtype, {bs[0]}),
                              positive_tensor(SHEAF_F64, {kCount, m}, scale));
      },
      true);
}

TEST_CASE("one design serves many right-hand sides, at full and at low rank", "[solvers]") {
  for_each_case(
      {{3, 3}, {9, 9}, {20, 6}, {4, 7}},
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        for (const Sides& sides : {Sides{37, 1}, {5, 3}, {1, 110}, {2, 65}}) {
          INFO(sides[0] << " of " << sides[1] << " columns");
          ExactStack bs = normal_stack(dtype, sides[0], m, sides[1]);
          bs.back()(1, 0) = NAN;
          const TensorHandle b = tensor_of(dtype, bs);
          const TensorHandle full = normal_tensor(dtype, 1, m, n);
          check_least_squares(full, b);
          check_least_squares(tensor_of(dtype, {of_rank(dtype, m, n, 2)}), b,
                              sides[0] == 5 ? positive_tensor(SHEAF_F64, {m}) : TensorHandle());
          if (m == n)
            for_each_path([&](const sheaf_context* context) { CHECK_KEPT(try_solve(context, full, b)); });
        }
      },
      true);
}

TEST_CASE("the batch axes of a, b and weights broadcast", "[solvers]") {
  for_each_case(
      {{3, 3}, {6, 6}},
      [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
        const TensorHandle as = normal_tensor(dtype, 3, n, n);
        const TensorHandle bs = tensor_of(dtype, normal_stack(dtype, 20, n, 1));
        const TensorHandle ws = positive_tensor(SHEAF_F64, {2, 1, 1, n});
        const TensorHandle a(as.data<void>(), dtype, {3, 1, n, n});
        const TensorHandle all_a(as.data<void>(), dtype, {2, 3, 20, n, n}, {0, n * n, 0, n, 1});
        const TensorHandle all_w(ws.data<void>(), SHEAF_F64, {2, 3, 20, n}, {n, 0, 0, 1});
        const LeastSquaresJudge judge(all_a, bs, all_w, 0.1, 0);
        for_each_path([&](const sheaf_context* context) {
          const LstsqCall call(context, a, bs, ws, 0.1);
          REQUIRE(call.x.shape() == Shape{2, 3, 20, n, 1});
          CHECK_KEPT(call.before(judge));
          const TensorHandle x = solution_of(context, a, bs);
          REQUIRE(x.shape() == Shape{3, 20, n, 1});
          CHECK_KEPT(judge_solve(all_a, bs, x));
          CHECK_KEPT(try_solve(context, as, tensor_of(dtype, normal_stack(dtype, 1, n, 2))));
        });
      },
      true);
}

TEST_CASE("each output of lstsq may be asked for alone", "[lstsq]") {
  for_each_case({{5, 3}, {3, 5}, {30, 22}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    const TensorHandle a = tensor_of(dtype, {matrix_of(Kind::kNormal, dtype, m, n), of_rank(dtype, m, n, 2)});
    const TensorHandle b = normal_tensor(dtype, 2, m, 2);
    const LeastSquaresJudge judge(a, b, nullptr, -1, 0);
    for_each_path([&](const sheaf_context* context) {
      TensorHandle x, residual, rank;
      ok(sheaf_lstsq(context, a, b, nullptr, -1, 0, x.out(), nullptr, nullptr));
      ok(sheaf_lstsq(context, a, b, nullptr, -1, 0, nullptr, residual.out(), nullptr));
      ok(sheaf_lstsq(context, a, b, nullptr, -1, 0, nullptr, nullptr, rank.out()));
      CHECK_KEPT(judge(x, residual, rank));
    });
  });
}

TEST_CASE("the solvers take empty shapes", "[solvers]") {
  const auto zeros = [](const Shape& shape) { return TensorHandle(SHEAF_F64, shape); };
  const TensorHandle b({2, 1}, std::vector<double>{3, 4});
  CHECK(solution_of(nullptr, zeros({5, 0, 0}), zeros({0, 3})).shape() == Shape{5, 0, 3});
  CHECK(solution_of(nullptr, zeros({2, 2}), zeros({4, 2, 0})).shape() == Shape{4, 2, 0});
  CHECK(solution_of(nullptr, zeros({2, 2}), zeros({0, 2, 1})).shape() == Shape{0, 2, 1});
  TensorHandle first, second;
  ok(sheaf_inverse(nullptr, zeros({2, 0, 0}), 0, first.out(), second.out()));
  CHECK(second.values<double>() == std::vector<double>{1, 1});
  ok(sheaf_polar(nullptr, zeros({0, 2}), 0, first.out(), second.out()));
  CHECK(second.values<double>() == std::vector<double>(4));

  const LstsqCall no_unknowns(nullptr, zeros({2, 0}), b);
  CHECK((no_unknowns.residual.values<double>() == std::vector<double>{25} &&
         no_unknowns.rank.values<int64_t>() == Shape{0}));
  const LstsqCall no_rows(nullptr, zeros({0, 2}), zeros({0, 1}), zeros({0}));
  CHECK((no_rows.x.values<double>() == std::vector<double>(2) &&
         no_rows.residual.values<double>() == std::vector<double>(1)));
  CHECK(LstsqCall(nullptr, b, zeros({3, 2, 0})).rank.values<int64_t>() == Shape{1, 1, 1});
  CHECK(LstsqCall(nullptr, zeros({3, 0, 2}), nullptr).rank.values<int64_t>() == Shape{0, 0, 0});
}

}  // namespace
}  // namespace sheaf::test
