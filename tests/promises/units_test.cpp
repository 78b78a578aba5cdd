// Units do not matter: small columns, small singular values and exact zeros.
#include <numbers>
#include <numeric>
#include <random>

#include "promises/calls.h"
#include "promises/paths.h"

namespace sheaf::test {
namespace {

using Scales = std::vector<Exact>;

// Powers of two over `span` binary orders: rising, falling, in any order, with one odd one at either end, and
// in two clusters.
std::vector<Scales> scalings(int64_t n, int span) {
  std::mt19937 random(n);
  std::vector<Scales> all(6, Scales(n));
  for (int64_t j = 0; j < n; ++j) {
    const auto ramp = static_cast<int>(span * j / std::max<int64_t>(n - 1, 1));
    const int exponents[] = {ramp,
                             span - ramp,
                             static_cast<int>(random() % span),
                             j == n / 2 ? span : 0,
                             j == 0 ? 0 : span,
                             j % 2 == 0 ? 0 : span};
    for (size_t k = 0; k < all.size(); ++k) all[k][j] = std::ldexp(Exact{1}, exponents[k] - span / 2);
  }
  return all;
}

// Empty scales are ones.
ExactMatrix scaled(const Scales& rows, const ExactMatrix& a, const Scales& columns) {
  return tabulate(a.rows, a.columns, [&](int64_t i, int64_t j) {
    return a(i, j) * (rows.empty() ? 1 : rows[i]) * (columns.empty() ? 1 : columns[j]);
  });
}

// With a condition number below 10.
ExactMatrix well_conditioned(sheaf_dtype dtype, int64_t m, int64_t n, bool is_definite = false) {
  const ExactMatrix a = matrix_of(Kind::kNormal, dtype, m, n);
  const Exact diagonal = 4 * std::sqrt(static_cast<Exact>(std::max(m, n)));
  return stack_of(tensor_of(dtype, {tabulate(m, n, [&](int64_t i, int64_t j) {
                              return (is_definite ? (a(i, j) + std::conj(a(j, i))) / Exact{2} : a(i, j)) +
                                     (i == j ? diagonal : 0);
                            })}))[0];
}

double first_of(const sheaf_tensor* results, int64_t i, int64_t j, int inner_rank = 2) {
  return static_cast<double>(stack_of(results, inner_rank)[0](i, j).real());
}

TEST_CASE("matrices of mixed units give known values", "[units]") {
  const ExactMatrix times =
      tabulate(12, 2, [](int64_t i, int64_t j) { return Number(j == 0 ? 1.7e9L + 60 * i : 1); });
  const TensorHandle covariance =
      tensor_of(SHEAF_F32, {{3, 3, {1e4, 30, 0.5, 30, 1, 3e-3, 0.5, 3e-3, 1e-4}}});
  const TensorHandle stiff = tensor_of(SHEAF_F32, {{4, 3, {3e16, 1e16, 2e16, 1, 2, -1, 2, -1, 3, -1, 4, 1}}});
  const TensorHandle twins = tensor_of(SHEAF_F64, {{3, 3, {0.7, 1.3, 2.9, 0.7, 1.3, 2.9, 0.2, 1.1, 0.6}}});
  ExactMatrix nearly_identity = identity(24);
  nearly_identity(1, 0) = 1e-16;
  for_each_own_path([&](const sheaf_context* context) {
    CHECK(first_of(values_of(context, tensor_of(SHEAF_F64, {times})), 0, 1, 1) ==
          Approx(4.2206e-7).epsilon(1e-4));
    CHECK(first_of(values_of(context, covariance), 0, 2, 1) == Approx(7.2527e-5).epsilon(1e-4));
    const QrCall qr(context, stiff);
    CHECK(std::abs(first_of(qr.r, 1, 1)) == Approx(4.9329).epsilon(1e-4));
    CHECK(std::abs(first_of(qr.r, 2, 2)) == Approx(2.8669).epsilon(1e-4));
    CHECK(first_of(det_of(context, twins), 0, 0, 0) == 0);
    for (const size_t count : {7, 8})
      CHECK(first_of(QrCall(context, tensor_of(SHEAF_F32, ExactStack(count, nearly_identity))).r, 0, 0) ==
            -1);

    const LstsqCall line(context, tensor_of(SHEAF_F64, {times}),
                         tensor_of(SHEAF_F64, {times * ExactMatrix{2, 1, {0.5, -8e8}}}));
    CHECK(line.rank.values<int64_t>() == Shape{2});
    CHECK(first_of(line.x, 1, 0) == Approx(-8e8).epsilon(1e-6));
  });
}

TEST_CASE("QR and least squares keep each column's digits", "[units]") {
  for_each_case({{2, 2}, {4, 4}, {9, 7}, {100, 10}, {26, 26}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    ExactStack stack;
    for (const Scales& scales : scalings(n, Precision(dtype).span))
      stack.push_back(scaled({}, well_conditioned(dtype, m, n), scales));
    const TensorHandle a = tensor_of(dtype, stack);
    const TensorHandle b = tensor_of(dtype, normal_stack(dtype, std::ssize(stack), m, 1));
    const LeastSquaresJudge judge(a, b, nullptr, -1, 0);
    for_each_own_path([&](const sheaf_context* context) {
      for (const bool pivoted : {false, true}) CHECK_KEPT(try_qr(context, a, 0, pivoted));
      CHECK_KEPT(LstsqCall(context, a, b).before(judge));
    });
  });
}

TEST_CASE("rows that shrink downwards leave R's diagonal its digits", "[units]") {
  for_each_case({{2, 2}, {3, 3}, {4, 4}, {8, 8}, {12, 9}, {26, 26}}, [](sheaf_dtype dtype, int64_t m,
                                                                        int64_t n) {
    const ExactMatrix a = scaled(scalings(m, Precision(dtype).span)[1], well_conditioned(dtype, m, n), {});
    for_each_own_path([&](const sheaf_context* context) {
      const ExactMatrix r = stack_of(QrCall(context, tensor_of(dtype, {a})).r)[0];
      // The first j entries multiply to the volume of the first j columns.
      Exact ratio = 1;
      for (int64_t j = 0; j < n; ++j) ratio *= std::abs(r(j, j));
      for (const Exact value : ExactSvd(m == n ? a.adjoint() : a).values) ratio /= value;
      CHECK(std::abs(ratio - 1) <= 10 * Precision(dtype).tolerance(m, n));
    });
  });
}

TEST_CASE("each singular value of a scaled matrix keeps its digits", "[units]") {
  for_each_case(
      {{2, 2}, {3, 3}, {4, 4}, {7, 7}, {22, 22}, {12, 2}, {40, 6}, {5, 11}},
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        const Precision precision(dtype);
        const ExactMatrix plain = well_conditioned(dtype, m, n);
        ExactStack stack;
        std::vector<Scales> want;
        for (const int span : {6, 12, precision.span}) {
          for (const Scales& scales : scalings(std::min(m, n), span)) {
            if (m >= n) want.push_back(ExactSvd(stack.emplace_back(scaled({}, plain, scales))).values);
            if (m < n) want.push_back(ExactSvd(stack.emplace_back(scaled(scales, plain, {}))).values);
            if (m == n)
              want.push_back(ExactSvd(stack.emplace_back(scaled(scales, plain, {})).adjoint()).values);
          }
          for (const Scales& scales : m == n ? scalings(n, span / 2) : std::vector<Scales>()) {
            want.push_back(ExactSvd(cholesky(stack.emplace_back(
                                        scaled(scales, well_conditioned(dtype, n, n, true), scales))))
                               .values);
            for (Exact& value : want.back()) value *= value;
          }
        }
        const TensorHandle a = tensor_of(dtype, stack);
        for_each_own_path([&](const sheaf_context* context) {
          TensorHandle u, with_vectors;
          ok(sheaf_svd(context, a, 0, u.out(), with_vectors.out(), nullptr));
          Verdict verdict;
          for (const ExactStack& got : {stack_of(values_of(context, a), 1), stack_of(with_vectors, 1)}) {
            for (size_t index = 0; index < got.size(); ++index) {
              verdict.turn_to(index);
              for (int64_t j = 0; j < got[index].columns; ++j)
                verdict.within(std::abs(got[index](0, j).real() / want[index][j] - 1),
                               10 * precision.tolerance(m, n), "a value");
            }
          }
          CHECK_KEPT(verdict);
          if (m < 16) CHECK_KEPT(try_svd(context, a));
        });
      });
}

// Integers of half the dtype's digits, whose products cancel. The last row is the first less the second, or
// twice the first, and then `offset` is added to its last entry: the determinant is that times the leading
// minor.
ExactMatrix nearly_singular(sheaf_dtype dtype, int64_t n, int offset, std::mt19937& random) {
  const auto integer = [&] {
    return static_cast<Exact>(random() % (1U << (significand_bits(dtype) / 2 + 1)));
  };
  ExactMatrix a = tabulate(n, n, [&](int64_t /*i*/, int64_t /*j*/) {
    const Exact re = integer();
    return Number(re, is_complex(dtype) ? integer() : 0);
  });
  for (int64_t j = 0; j < n; ++j) a(n - 1, j) = n > 2 ? a(0, j) - a(1, j) : a(0, j) * Exact{3};
  a(n - 1, n - 1) += offset;
  return a;
}

TEST_CASE("up to 4x4 a singular matrix gives exactly 0, and the sign of any other can be trusted",
          "[units]") {
  for_each_case({{2, 2}, {3, 3}, {4, 4}}, [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
    std::mt19937 random(n);
    ExactStack stack;
    std::vector<Number> want;
    for (const int span : {2, Precision(dtype).span / 4, Precision(dtype).span}) {
      for (const Scales& scales : scalings(n, span)) {
        for (const int offset : {0, 1, 0, -1}) {
          const ExactMatrix a = nearly_singular(dtype, n, offset, random);
          want.push_back(ExactInverse(a.block(n - 1, n - 1)).sign * Exact(offset));
          stack.push_back(stack.size() % 8 < 4 ? scaled(scales, a, {}) : scaled({}, a, scales));
        }
      }
    }
    const TensorHandle a = tensor_of(dtype, stack);
    for_each_simd_target([&] {
      TensorHandle sign;
      ok(sheaf_slogdet(nullptr, a, 0, sign.out(), nullptr));
      const ExactStack signs = stack_of(sign, 0), dets = stack_of(det_of(nullptr, a), 0);
      Verdict verdict;
      for (size_t index = 0; index < stack.size(); ++index) {
        verdict.turn_to(index);
        verdict.within(std::abs(signs[index](0, 0) - want[index]), 1e-2, "the sign");
        verdict.require(want[index] != Number() || dets[index].norm() == 0, "exactly 0");
      }
      CHECK_KEPT(verdict);
    });
  });
}

TEST_CASE("up to 16x16 two equal rows give exactly 0", "[units]") {
  for (int64_t order = 2; order <= 16; ++order) {
    for_each_case({{order, order}}, [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
      std::mt19937 random(n);
      ExactStack stack = mixed_stack(dtype, kKinds, n, n);
      for (ExactMatrix& a : stack) {
        const auto from = static_cast<int64_t>(random() % n);
        std::copy_n(&a(from, 0), n, &a((from + 1 + static_cast<int64_t>(random() % (n - 1))) % n, 0));
      }
      const TensorHandle a = tensor_of(dtype, stack);
      for_each_simd_target([&] {
        const ExactStack dets = stack_of(det_of(nullptr, a), 0);
        Shape not_zero;
        for (int64_t index = 0; index < kKinds; ++index) {
          if (dets[index].norm() != 0) not_zero.push_back(index);
        }
        CAPTURE(not_zero);
        CHECK(not_zero.empty());
      });
    });
  }
}

TEST_CASE("among columns whose norms agree to rounding, the first is the pivot", "[units]") {
  for_each_case({{2, 2}, {4, 4}, {9, 6}, {30, 30}, {200, 5}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    const QrCall orthonormal(
        nullptr, tensor_of(is_complex(dtype) ? SHEAF_C128 : SHEAF_F64, normal_stack(dtype, 3, m, n)));
    const TensorHandle a = tensor_of(dtype, stack_of(orthonormal.q));
    Shape in_order(3 * n);
    for (int64_t j = 0; j < 3 * n; ++j) in_order[j] = j % n;
    for_each_path([&](const sheaf_context* context) {
      CHECK(QrCall(context, a, 0, true).perm.values<int64_t>() == in_order);
    });
  });
}

// Scaling by powers of two changes the determinant and the solution by exactly those.
TEST_CASE("scaled rows and columns spoil neither det nor solve", "[units]") {
  for_each_case({{2, 2}, {3, 3}, {4, 4}, {7, 7}, {26, 26}}, [](sheaf_dtype dtype, int64_t n,
                                                               int64_t /*columns*/) {
    const Precision precision(dtype);
    const ExactMatrix plain = well_conditioned(dtype, n, n);
    const ExactMatrix b = matrix_of(Kind::kNormal, dtype, n, 2);
    const ExactInverse exact(plain);
    const Scales ones(n, 1);
    const std::vector<Scales> widest = scalings(n, 2 * precision.span), wide = scalings(n, precision.span);
    std::vector<std::pair<Scales, Scales>> cases;
    for (size_t k = 0; k < wide.size(); ++k)
      cases.insert(cases.end(),
                   {{widest[k], ones}, {ones, widest[k]}, {wide[k], wide[(k + 1) % wide.size()]}});
    ExactStack as, bs;
    for (const auto& [rows, columns] : cases)
      as.push_back(scaled(rows, plain, columns)), bs.push_back(scaled(rows, b, {}));
    const TensorHandle a = tensor_of(dtype, as);
    for_each_path([&](const sheaf_context* context) {
      TensorHandle sign, log;
      ok(sheaf_slogdet(context, a, 0, sign.out(), log.out()));
      const ExactStack signs = stack_of(sign, 0), logs = stack_of(log, 0),
                       xs = stack_of(solution_of(context, a, tensor_of(dtype, bs))),
                       inverses = stack_of(solution_of(context, a, nullptr));
      // Large rows draw the pivots to themselves, which allows some growth.
      const Exact tolerance = 100 * precision.tolerance(n, n);
      Verdict verdict;
      for (size_t index = 0; index < cases.size(); ++index) {
        const auto& [rows, columns] = cases[index];
        Exact want = exact.log;
        for (int64_t k = 0; k < n; ++k) want += std::log(rows[k] * columns[k]);
        verdict.turn_to(index);
        verdict.within(std::abs(signs[index](0, 0) - exact.sign), tolerance, "the sign");
        verdict.within(std::abs(logs[index](0, 0) - want), tolerance + 4 * precision.epsilon * std::abs(want),
                       "the logarithm");
        verdict.within((scaled(columns, xs[index], {}) - exact.inverse * b).norm(),
                       tolerance * (exact.inverse * b).norm(), "the solution");
        verdict.within((scaled(columns, inverses[index], rows) - exact.inverse).norm(),
                       tolerance * exact.inverse.norm(), "the inverse");
      }
      CHECK_KEPT(verdict);
    });
  });
}

// D (I + cycle) D⁻¹ has the determinant 2 at an odd order, and takes D 1 to 2 D 1.
TEST_CASE("a long chain of scaled entries spoils neither det nor solve", "[units]") {
  for_each_case({{3, 3}, {5, 5}, {15, 15}, {51, 51}}, [](sheaf_dtype dtype, int64_t n, int64_t /*columns*/) {
    const ExactMatrix cycle =
        tabulate(n, n, [&](int64_t i, int64_t j) { return Number(i == j || (i + 1) % n == j ? 1 : 0); });
    const std::vector<Scales> ramps = scalings(n, Precision(dtype).span);
    for (const int k : {0, 1}) {
      Scales inverses = ramps[k];
      for (Exact& scale : inverses) scale = 1 / scale;
      const TensorHandle a = tensor_of(dtype, {scaled(ramps[k], cycle, inverses)});
      const TensorHandle b = tensor_of(
          dtype, {tabulate(n, 1, [&](int64_t i, int64_t /*j*/) { return Number(2 * ramps[k][i]); })});
      for_each_path([&](const sheaf_context* context) {
        CHECK(first_of(det_of(context, a), 0, 0, 0) == 2);
        const ExactMatrix x = scaled(inverses, stack_of(solution_of(context, a, b))[0], {});
        CHECK((x - ExactMatrix{n, 1, std::vector<Number>(n, 1)}).norm() <= Precision(dtype).tolerance(n, n));
      });
    }
  });
}

// Elimination doubles the last column of Wilkinson's matrix at each step, without rounding.
TEST_CASE("growth past the dtype's range spoils neither det nor solve", "[units]") {
  for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_C64}) {
    for (const int64_t n : {16, 60, 100, 140, 200}) {
      CAPTURE(dtype, n);
      const TensorHandle a = tensor_of(dtype, {tabulate(n, n, [&](int64_t i, int64_t j) {
                                         return Number(i == j || j == n - 1 ? 1 : i > j ? -1 : 0);
                                       })});
      const TensorHandle first_column(a.data<void>(), dtype, {n, 1}, {n, 1});
      for_each_path([&](const sheaf_context* context) {
        TensorHandle log;
        ok(sheaf_slogdet(context, a, 0, nullptr, log.out()));
        CHECK(first_of(log, 0, 0, 0) == Approx(static_cast<double>(n - 1) * std::numbers::ln2));
        CHECK((stack_of(solution_of(context, a, first_column))[0] - identity(n).block(n, 1)).norm() <= 1e-6);
      });
    }
  }
}

}  // namespace
}  // namespace sheaf::test
