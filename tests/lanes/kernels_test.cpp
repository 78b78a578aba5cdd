#include <algorithm>
#include <cmath>
#include <functional>

#include "lanes/stacks.h"
#include "support/catch.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

// Each fixed order, each remainder of a group of columns, and tall and wide shapes.
constexpr std::array<int64_t, 2> kShapes[] = {{1, 1}, {2, 2},  {3, 3},  {4, 4},   {5, 5}, {6, 6},
                                              {7, 7}, {8, 8},  {9, 9},  {5, 1},   {1, 5}, {3, 2},
                                              {2, 3}, {11, 7}, {6, 14}, {19, 19}, {33, 3}};
// Two of each kind, and a remainder at every vector width.
constexpr int64_t kCount = 2 * kKinds + 3;

// Calls `body(matrices)` for each shape on each target.
template <class T, class Body>
void for_each_stack(bool squares_only, const Body& body) {
  for (const auto& sides : kShapes) {
    if (squares_only && sides[0] != sides[1]) continue;
    CAPTURE(sides[0], sides[1]);
    const auto matrices = mixed_matrices<T>(kCount, sides[0], sides[1]);
    for_each_simd_target([&] { body(matrices); });
  }
}

template <class T, class Factors>
void check_bounds(const Matrices<T>& matrices, const std::vector<Factors>& results) {
  for (size_t i = 0; i < matrices.size(); ++i) {
    CAPTURE(i);
    for (const double error : errors_of(matrices[i], results[i])) CHECK(error <= bound_for(matrices[i]));
  }
}

TEST_CASE("known factors and determinants", "[lanes]") {
  const Matrices<double> a = {{2, 2, false, {3, 2, 4, 6}}};
  CHECK(distance(qr_of(a)[0].r, {2, 2, false, {-5, -6, 0, 2}}) <= 2);
  CHECK(distance(qr_of(a, SHEAF_QR_POSITIVE)[0].q, {2, 2, false, {0.6, -0.8, 0.8, 0.6}}) <= 2);
  CHECK(qr_of(a, 0, true)[0].perm == Shape{1, 0});
  CHECK(det_of(a)[0].det == 10);
  CHECK(distance(svd_of<double>({{2, 2, false, {3, 0, 4, 5}}})[0].s,
                 {2, 1, false, {std::sqrt(45), std::sqrt(5)}}) <= 2);
  CHECK(svd_of<double>({{3, 3, false, {1e-30, 0, 0, 0, -2, 0, 0, 0, 1}}})[0].s.entries ==
        std::vector{2.0, 1.0, 1e-30});
  // Plain cofactors lose every digit of this one.
  const Dense<float> parallel{3, 3, false, {23462, 23457, 23458, 23456, 23463, 23457, 23458, 23455, 23461}};
  CHECK(det_of<float>({parallel})[0].det == Approx(1735934).epsilon(0.01));
}

TEMPLATE_TEST_CASE("lane QR meets the bounds, with LAPACK's signs", "[lanes]", float, double) {
  for_each_stack<TestType>(false, [](const auto& matrices) {
    const auto results = qr_of(matrices);
    check_bounds(matrices, results);
    const auto lapack = qr_of(matrices, 0, false, ContextHandle(0, 0));
    for (const Kind kind : {Kind::kNormal, Kind::kHuge, Kind::kIdentity, Kind::kUpper}) {
      const auto i = static_cast<size_t>(kind);
      CHECK(distance(results[i].r, lapack[i].r) <= 4 * bound_for(matrices[i]));
    }
    const auto positive = qr_of(matrices, SHEAF_QR_COMPLETE | SHEAF_QR_POSITIVE);
    check_bounds(matrices, positive);
    for (const auto& [q, r, perm] : positive) {
      for (int64_t j = 0; j < std::min(r.rows, r.columns); ++j) CHECK(r(j, j) >= 0);
      for (int64_t i = 1; i < r.rows; ++i) CHECK(r(i, std::min(i, r.columns) - 1) == 0);
    }
  });
}

TEMPLATE_TEST_CASE("lane QR with pivoting reveals the rank", "[lanes]", float, double) {
  for_each_stack<TestType>(false, [](const auto& matrices) {
    const auto results = qr_of(matrices, 0, true);
    check_bounds(matrices, results);
    CHECK(results[0].perm == qr_of(matrices, 0, true, ContextHandle(0, 0))[0].perm);
    for (const auto& [q, r, perm] : results) {
      const double rounding = bound_for(r) * kEpsilon<TestType> * std::abs(r(0, 0));
      for (int64_t j = 1; j < r.rows; ++j) CHECK(std::abs(r(j, j)) <= std::abs(r(j - 1, j - 1)) + rounding);
    }
  });
}

TEMPLATE_TEST_CASE("lane SVD meets the bounds and agrees with LAPACK", "[lanes]", float, double) {
  for_each_stack<TestType>(false, [](const auto& matrices) {
    const auto results = svd_of(matrices);
    check_bounds(matrices, results);
    check_bounds(matrices, svd_of(matrices, SHEAF_SVD_FULL));
    const auto lapack = svd_of(matrices, 0, ContextHandle(0, 0));
    TensorHandle values;
    ok(sheaf_svd(nullptr, stacked(matrices), 0, nullptr, values.out(), nullptr));
    for (size_t i = 0; i < matrices.size(); ++i) {
      const auto& s = results[i].s;
      CHECK((std::is_sorted(s.entries.begin(), s.entries.end(), std::greater()) && s.entries.back() >= 0));
      CHECK(distance(s, lapack[i].s) <= bound_for(matrices[i]));
      CHECK(matrix_at<TestType>(values, i) == s);
    }
  });
}

TEMPLATE_TEST_CASE("lane SVD fixes signs by U, also when U is not wanted", "[lanes]", float, double) {
  for_each_stack<TestType>(false, [](const auto& matrices) {
    const auto results = svd_of(matrices, SHEAF_SVD_FIX_SIGNS);
    check_bounds(matrices, results);
    TensorHandle v;
    ok(sheaf_svd(nullptr, stacked(matrices), SHEAF_SVD_FIX_SIGNS | SHEAF_SVD_V, nullptr, nullptr, v.out()));
    for (size_t i = 0; i < matrices.size(); ++i) {
      CHECK(matrix_at<TestType>(v, i) == results[i].v);
      const auto u = results[i].u.in_order(true);
      for (auto column = u.entries.begin(); column != u.entries.end(); column += u.rows) {
        CHECK(*std::max_element(column, column + u.rows,
                                [](auto x, auto y) { return std::abs(x) < std::abs(y); }) > 0);
      }
    }
  });
}

TEMPLATE_TEST_CASE("lane SVD gives rotations for singular and reflected matrices", "[lanes]", float, double) {
  for_each_stack<TestType>(true, [](const auto& matrices) {
    const auto results = svd_of(matrices, SHEAF_SVD_ROTATIONS);
    check_bounds(matrices, results);
    for (const auto& [u, s, v] : results) {
      CHECK((run_det(u).sign == 1 && run_det(v).sign == 1));
      CHECK(std::all_of(s.entries.begin(), s.entries.end() - 1, [](auto value) { return value >= 0; }));
    }
  });
}

TEMPLATE_TEST_CASE("lane det is as accurate as LU", "[lanes]", float, double) {
  for_each_stack<TestType>(true, [](const auto& matrices) {
    const auto results = det_of(matrices);
    const auto lapack = det_of(matrices, 0, ContextHandle(0, 0));
    const auto svds = svd_of(matrices);
    for (size_t i = 0; i < matrices.size(); ++i) {
      const auto& s = svds[i].s;
      double room = 0;
      for (const double value : s.entries) room += 4 * s.rows * kEpsilon<TestType> * (s(0, 0) / value);
      if (!(room < 0.1)) continue;
      CAPTURE(i);
      CHECK(results[i].sign == lapack[i].sign);
      CHECK(results[i].logabsdet == Approx(lapack[i].logabsdet).epsilon(room).margin(room));
      CHECK(results[i].det ==
            Approx(lapack[i].det).epsilon(room).margin(std::numeric_limits<TestType>::denorm_min()));
    }
    const auto zero = results[static_cast<size_t>(Kind::kZero)];
    CHECK((zero.det == 0 && zero.sign == 0 && zero.logabsdet == -INFINITY));
  });
}

TEMPLATE_TEST_CASE("scaled rows or columns do not spoil a lane's determinant", "[lanes]", float, double) {
  const int64_t n = GENERATE(2, 3, 4, 7);
  const auto plain = make_matrix<TestType>(Kind::kNormal, n, n);
  Matrices<TestType> matrices = {plain};
  for (const int eighths : {1, 2, 3, 4, 7}) {
    const int power = std::numeric_limits<TestType>::max_exponent * eighths / 8;
    for (const int scaled : {1, 2, 3}) {  // rows, columns or both
      if (scaled == 3 && eighths > 3) continue;
      Dense<TestType>& a = matrices.emplace_back(plain);
      for (int64_t k = 0; k < n; ++k) {
        const auto up = std::ldexp(TestType{1}, power);
        if (scaled != 2) a(0, k) *= up, a(n - 1, k) /= up;
        if (scaled != 1) a(k, 0) /= up, a(k, n - 1) *= up;
      }
    }
  }
  for_each_simd_target([&] {
    const auto results = det_of(matrices);
    for (const auto& result : results) {
      CHECK(result.det == Approx(results[0].det).epsilon(1000 * kEpsilon<TestType>));
      CHECK(result.logabsdet == Approx(results[0].logabsdet).margin(1000 * kEpsilon<TestType>));
    }
  });
}

// D (I + cycle) D^-1 has the determinant 2 at an odd order, and I + b * subdiagonal has 1. Both lead
// elimination far below the largest entry.
TEMPLATE_TEST_CASE("long chains of scaled entries do not underflow a determinant", "[lanes]", float, double) {
  const int n = GENERATE(3, 5, 15, 51);
  const int power = std::numeric_limits<TestType>::max_exponent * 15 / 16 / (n - 1);
  auto cycle = make_matrix<TestType>(Kind::kIdentity, n, n);
  auto chain = cycle;
  for (int k = 1; k < n; ++k) cycle(k - 1, k) = chain(k, k - 1) = std::ldexp(TestType{1}, power);
  cycle(n - 1, 0) = std::ldexp(TestType{1}, -power * (n - 1));
  for (const int64_t threshold : {-1, 0}) {
    const auto results = det_of<TestType>({cycle, chain}, 0, ContextHandle(0, threshold));
    CHECK((results[0].det == 2 && results[1].det == 1 && results[1].logabsdet == 0));
  }
}

// I + b * subdiagonal, with the last column moved to the corner, has the determinant -b^(n - 1) at an even
// order. No entry is far below the largest, but elimination multiplies them all.
TEMPLATE_TEST_CASE("a chain of modest entries does not underflow a determinant", "[lanes]", float, double) {
  const int n = GENERATE(8, 12, 24, 40, 100);
  const int shift = 2 * std::numeric_limits<TestType>::max_exponent / n;
  Dense<TestType> a = make_matrix<TestType>(Kind::kIdentity, n, n);
  for (int k = 1; k < n; ++k) a(k, k - 1) = std::ldexp(TestType{1.125}, -shift);
  std::swap(a(0, n - 1), a(n - 1, n - 1));
  for (TestType& entry : a.entries) entry = std::ldexp(entry, shift);
  const double expected = -std::ldexp(std::pow(1.125, n - 1), shift);
  const Dense<TestType> transposed{n, n, false, a.in_order(true).entries};
  for (const int64_t threshold : {-1, 0}) {
    for (const int count : {1, 8}) {
      for (const auto& matrix : {a, transposed}) {
        CAPTURE(n, threshold, count);
        const auto result = det_of(Matrices<TestType>(count, matrix), 0, ContextHandle(0, threshold))[0];
        CHECK(result.det == Approx(expected).epsilon(n * kEpsilon<TestType>));
      }
    }
  }
}

// Wilkinson's matrix doubles its last columns at each step, unless the slightly larger entries are the
// pivots.
TEMPLATE_TEST_CASE("the pivot is the largest entry to its last digit", "[lanes]", float, double) {
  const int n = GENERATE(8, 16, 40);
  Dense<TestType> a = make_matrix<TestType>(Kind::kNormal, n, n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n - 2; ++j) a(i, j) = i < j ? 0 : i == j ? 1 : -1 - kEpsilon<TestType>;
  }
  const ExactDet exact = exact_det(a);
  for_each_simd_target([&] {
    for (const int count : {1, 8}) {
      CAPTURE(n, count);
      const Exact error = det_of(Matrices<TestType>(count, a))[0].det / exact.value - 1;
      CHECK(std::abs(error) <= exact.condition * kEpsilon<TestType>);
    }
  });
}

TEST_CASE("pivoting orders columns far below the largest", "[lanes]") {
  CHECK(qr_of<float>({{3, 3, false, {1, 0, 0, 0, 1e-30F, 0, 0, 0, 1e-25F}}}, 0, true)[0].perm ==
        Shape{0, 2, 1});
}

TEST_CASE("near-singular determinants are flushed only on request", "[lanes]") {
  const Matrices<double> a = {{3, 3, false, {1e-10, 0, 0, 0, 1, 0, 0, 0, 1e10}},
                              {3, 3, false, {1, 0, 0, 0, 2, 0, 0, 0, 3}}};
  CHECK(det_of(a)[0].det == Approx(1));
  const auto flushed = det_of(a, SHEAF_DET_FLUSH_SINGULAR);
  CHECK((flushed[0].det == 0 && flushed[0].sign == 0 && flushed[1].det == 6));
}

TEMPLATE_TEST_CASE("a lane's result does not depend on its neighbours, even non-finite ones", "[lanes]",
                   float, double) {
  for_each_stack<TestType>(false, [](const auto& matrices) {
    Matrices<TestType> others(matrices.rbegin(), matrices.rend());
    others[3].entries.back() = NAN;
    others[8].entries.front() = -INFINITY;
    const auto check_each = [&](const auto& compute, const auto& same, const auto& is_nan) {
      const auto want = compute(matrices);
      const auto got = compute(others);
      for (int64_t i = 0; i < kCount; ++i)
        CHECK((i == 3 || i == 8 ? is_nan(got[i]) : same(got[i], want[kCount - 1 - i])));
    };
    check_each([](const auto& a) { return qr_of(a); },
               [](auto& x, auto& y) { return x.q == y.q && x.r == y.r; },
               [](auto& x) { return x.q.is_all_nan() && x.r.is_all_nan(); });
    check_each([](const auto& a) { return svd_of(a); },
               [](auto& x, auto& y) { return x.u == y.u && x.s == y.s && x.v == y.v; },
               [](auto& x) { return x.u.is_all_nan() && x.s.is_all_nan() && x.v.is_all_nan(); });
    if (matrices[0].rows != matrices[0].columns) return;
    check_each([](const auto& a) { return det_of(a); },
               [](auto& x, auto& y) { return x.det == y.det && x.logabsdet == y.logabsdet; },
               [](auto& x) { return std::isnan(x.det) && std::isnan(x.sign) && std::isnan(x.logabsdet); });
  });
}

}  // namespace
}  // namespace sheaf::test
