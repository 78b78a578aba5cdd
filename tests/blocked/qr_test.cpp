#include <lapacke.h>

#include <array>
#include <numeric>

#include "support/catch.h"
#include "support/kernels.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

using Sides = std::array<int64_t, 2>;

// Thin, one panel, one strip and several; each with and without a remainder; square, tall and wide.
constexpr Sides kShapes[] = {{1, 1},   {1, 9},   {9, 1},   {3, 2},   {2, 700},  {8, 8},   {77, 7}, {20, 20},
                             {21, 21}, {13, 40}, {24, 24}, {49, 49}, {100, 33}, {33, 70}, {72, 72}};

// Each reaches a method of its own: wide strips, leaves of columns, leaves of panels, and leaves of several
// strips.
constexpr Sides kLargeShapes[] = {{410, 403}, {40000, 3}, {5000, 21}, {2100, 50}};

template <class T>
void check_factors(const Dense<T>& a, const Qr<T>& qr) {
  CHECK(residual(a, qr) <= bound_for(a));
  CHECK(orthogonality(qr.q) <= bound_for(a));
  int64_t below_diagonal = 0;
  for (int64_t i = 0; i < qr.r.rows; ++i) {
    for (int64_t j = 0; j < std::min(i, qr.r.columns); ++j) below_diagonal += qr.r(i, j) != 0 ? 1 : 0;
  }
  CHECK(below_diagonal == 0);
}

TEMPLATE_TEST_CASE("blocked QR is accurate on hard matrices", "[qr]", float, double) {
  for_each_simd_target([] {
    for (const Sides& sides : kShapes) {
      for_each_kind<TestType>(sides[0], sides[1], [](const auto& a, int kind) {
        CAPTURE(a.rows, a.columns, kind);
        check_factors(a, run_qr(a, {.column_major = kind % 2 == 1}));
      });
    }
  });
}

TEMPLATE_TEST_CASE("both paths give geqrf's R, and a complete or a positive QR", "[qr]", float, double) {
  for (const Sides& sides : kShapes) {
    CAPTURE(sides[0], sides[1]);
    const auto a = make_matrix<TestType>(Kind::kNormal, sides[0], sides[1]);
    const auto want = run_qr(a, {.lapack = true});
    check_factors(a, want);
    for (const bool lapack : {false, true}) {
      CHECK(distance(run_qr(a, {.lapack = lapack, .left = false}).r, want.r) <= bound_for(a));
      CHECK(run_qr(a, {.lapack = lapack, .right = false}).q == run_qr(a, {.lapack = lapack}).q);
      for (const bool full : {false, true}) {
        const auto qr = run_qr(a, {.lapack = lapack, .full = full, .positive = true});
        check_factors(a, qr);
        for (int64_t j = 0; j < std::min(a.rows, a.columns); ++j) CHECK(qr.r(j, j) > 0);
      }
    }
  }
}

TEMPLATE_TEST_CASE("a large QR is accurate, and the same on any threads and in any order", "[qr]", float,
                   double) {
  for (const Sides& sides : kLargeShapes) {
    CAPTURE(sides[0], sides[1]);
    const auto a = make_matrix<TestType>(Kind::kNormal, sides[0], sides[1]);
    const auto qr = run_qr(a, {.threads = 3});
    check_factors(a, qr);
    CHECK(distance(qr.r, run_qr(a, {.lapack = true, .left = false}).r) <= bound_for(a));
    const auto alone = run_qr(a, {.column_major = true});
    CHECK((alone.q == qr.q && alone.r == qr.r));
  }
}

TEST_CASE("TSQR does not depend on the condition number, and skips the reflections that geqrf skips",
          "[qr]") {
  for (const int64_t columns : {5, 22}) {
    for_each_kind<double>(60000 / columns, columns, [](const auto& a, int kind) {
      CAPTURE(a.columns, kind);
      for_each_simd_target([&] {
        const auto qr = run_qr(a, {.threads = 2});
        CHECK(residual(a, qr) <= 200);
        CHECK(orthogonality(qr.q) <= 200);
      });
    });
    const auto upper = make_matrix<double>(Kind::kUpper, 60000 / columns, columns);
    CHECK(run_qr(upper).r == make_matrix<double>(Kind::kUpper, columns, columns, 1));
  }
}

TEST_CASE("a tiny column keeps its digits", "[qr]") {
  for (const int64_t n : {6, 30}) {
    auto a = make_matrix<float>(Kind::kNormal, 40, n);
    const auto want = run_qr(a);
    for (int64_t i = 0; i < a.rows; ++i) a(i, 2) *= 0x1p-80F;
    const auto qr = run_qr(a);
    CHECK(distance(qr.q, want.q) <= bound_for(a));
    CHECK(qr.r(2, 2) * 0x1p80F == Approx(want.r(2, 2)));
  }
}

template <class T>
void check_pivoted(const Dense<T>& a, const Qr<T>& qr) {
  std::vector<int64_t> columns(a.columns);
  std::iota(columns.begin(), columns.end(), 0);
  REQUIRE(std::is_permutation(qr.perm.begin(), qr.perm.end(), columns.begin()));
  auto permuted = a;
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j < a.columns; ++j) permuted(i, j) = a(i, qr.perm[j]);
  }
  check_factors(permuted, qr);
  // Subnormal entries have too few digits to be ordered, before scaling or after.
  const T floor = std::numeric_limits<T>::min() * std::max<T>(std::abs(qr.r(0, 0)), 1);
  int64_t rises = 0;
  for (int64_t j = 1; j < std::min(a.rows, a.columns); ++j) {
    rises += std::abs(qr.r(j, j)) <= 1.001 * std::abs(qr.r(j - 1, j - 1)) + floor ? 0 : 1;
  }
  CHECK(rises == 0);
}

TEMPLATE_TEST_CASE("pivoted QR orders the diagonal of hard matrices", "[qr]", float, double) {
  for_each_simd_target([] {
    for (const Sides& sides : kShapes) {
      for_each_kind<TestType>(sides[0], sides[1], [](const auto& a, int kind) {
        CAPTURE(a.rows, a.columns, kind);
        check_pivoted(a, run_qr(a, {.column_major = kind % 2 == 1,
                                    .full = kind % 3 == 1,
                                    .pivoted = true,
                                    .positive = kind % 5 == 1}));
      });
    }
  });
}

Qr<double> by_geqp3(const Dense<double>& a) {
  const auto m = static_cast<lapack_int>(a.rows);
  const auto n = static_cast<lapack_int>(a.columns);
  const lapack_int k = std::min(m, n);
  Qr<double> qr = {a.in_order(true), make_matrix<double>(Kind::kZero, k, n), {}};
  double* factored = qr.q.entries.data();
  std::vector<lapack_int> from_one(n);
  std::vector<double> tau(k);
  REQUIRE(LAPACKE_dgeqp3(LAPACK_COL_MAJOR, m, n, factored, m, from_one.data(), tau.data()) == 0);
  for (int64_t j = 0; j < n; ++j) {
    qr.perm.push_back(from_one[j] - 1);
    for (int64_t i = 0; i < std::min<int64_t>(j + 1, k); ++i) qr.r(i, j) = qr.q(i, j);
  }
  REQUIRE(LAPACKE_dorgqr(LAPACK_COL_MAJOR, m, k, k, factored, m, tau.data()) == 0);
  qr.q.columns = k;
  qr.q.entries.resize(a.rows * k);
  return qr;
}

TEST_CASE("pivoted QR gives geqp3's order and signs, and the same bits on any threads", "[qr]") {
  for (const Sides& sides :
       {Sides{9, 1}, {13, 40}, {72, 72}, {300, 260}, {40, 2000}, {40000, 3}, {2100, 50}}) {
    CAPTURE(sides[0], sides[1]);
    const auto a = make_matrix<double>(Kind::kNormal, sides[0], sides[1]);
    const auto want = by_geqp3(a);
    CHECK(run_qr(a, {.lapack = true, .left = false, .pivoted = true}).perm == want.perm);
    const auto qr = run_qr(a, {.threads = 3, .pivoted = true});
    check_pivoted(a, qr);
    CHECK(qr.perm == want.perm);
    CHECK(distance(qr.r, want.r) <= bound_for(a));
    CHECK(distance(qr.q, want.q) <= 100 * bound_for(a));
    const auto alone = run_qr(a, {.column_major = true, .pivoted = true});
    CHECK((alone.q == qr.q && alone.r == qr.r));
    CHECK(run_qr(a, {.left = false, .pivoted = true}).r == qr.r);
  }
}

TEST_CASE("a non-finite entry anywhere makes all of QR NaN", "[qr]") {
  for_each_simd_target([] {
    auto a = make_matrix<float>(Kind::kNormal, 9, 5);
    for (float& entry : a.entries) {
      const float kept = std::exchange(entry, entry > 0 ? -INFINITY : NAN);
      const auto qr = run_qr(a, {.pivoted = true});
      CHECK((qr.q.is_all_nan() && qr.r.is_all_nan() && qr.perm == std::vector<int64_t>{0, 1, 2, 3, 4}));
      entry = kept;
    }
  });
  auto tall = make_matrix<float>(Kind::kOnes, 100000, 3);
  tall.entries.back() = NAN;
  CHECK(run_qr(tall, {.threads = 2}).q.is_all_nan());
}

}  // namespace
}  // namespace sheaf::test
