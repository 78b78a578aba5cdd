#include <array>
#include <functional>

#include "support/catch.h"
#include "support/kernels.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

using Sides = std::array<int64_t, 2>;

// Square, tall enough for QR first and not quite; one strip of roots and several.
constexpr Sides kShapes[] = {{1, 1},  {9, 1},   {2, 2},   {4, 3},   {8, 8},
                             {77, 7}, {17, 17}, {48, 48}, {70, 49}, {90, 25}};

template <class T>
void check_factors(const Dense<T>& a, const Svd<T>& svd) {
  CHECK(residual(a, svd) <= bound_for(a));
  CHECK(orthogonality(svd.u) <= bound_for(a));
  CHECK(orthogonality(svd.v) <= bound_for(a));
}

TEMPLATE_TEST_CASE("blocked SVD is accurate on hard matrices, and agrees with gesdd", "[svd]", float,
                   double) {
  for (const Sides& sides : kShapes) {
    for_each_kind<TestType>(sides[0], sides[1], [](const auto& a, int kind) {
      CAPTURE(a.rows, a.columns, kind);
      const auto want = run_svd(a, {.lapack = true});
      check_factors(a, want);
      for_each_simd_target([&] {
        const auto svd = run_svd(a, {.column_major = kind % 2 == 1});
        check_factors(a, svd);
        CHECK(std::is_sorted(svd.s.entries.begin(), svd.s.entries.end(), std::greater()));
        CHECK(!std::signbit(svd.s.entries.back()));
        CHECK(distance(svd.s, want.s) <= bound_for(a));
      });
    });
  }
}

TEST_CASE("the SVD's results do not depend on which are wanted, nor on their order in memory", "[svd]") {
  for (const Sides& sides : kShapes) {
    CAPTURE(sides[0], sides[1]);
    const auto a = make_matrix<double>(Kind::kNormal, sides[0], sides[1]);
    const auto want = run_svd(a);
    CHECK(run_svd(a, {.left = false, .right = false}).s == want.s);
    CHECK(run_svd(a, {.column_major = true, .right = false}).u == want.u);
    CHECK(run_svd(a, {.column_major = true, .left = false}).v == want.v);
    CHECK(distance(run_svd(a, {.lapack = true, .left = false, .right = false}).s, want.s) <= bound_for(a));
  }
}

TEST_CASE("every path gives a full SVD", "[svd]") {
  for (const Sides& sides : kShapes) {
    const auto a = make_matrix<double>(Kind::kRankThree, sides[0], sides[1]);
    check_factors(a, run_svd(a, {.full = true}));
    check_factors(a, run_svd(a, {.lapack = true, .full = true}));
    check_factors(a, run_svd(a, {.last_resort = true, .full = true}));
  }
}

TEMPLATE_TEST_CASE("a large SVD is accurate on threads", "[svd]", float, double) {
  for (const Sides& sides : {Sides{420, 403}, Sides{40000, 3}, Sides{5000, 21}}) {
    CAPTURE(sides[0], sides[1]);
    const auto a = make_matrix<TestType>(Kind::kNormal, sides[0], sides[1]);
    check_factors(a, run_svd(a, {.threads = 3}));
  }
}

TEST_CASE("the singular values of a diagonal matrix are exact", "[svd]") {
  auto a = make_matrix<double>(Kind::kZero, 70, 70);
  for (int j = 1; j < 70; ++j) a(j, j) = std::pow(-3.0, j);
  const auto svd = run_svd(a);
  for (int j = 0; j < 70; ++j) CHECK(svd.s(j, 0) == std::abs(a(69 - j, 69 - j)));
}

TEST_CASE("both paths follow the sign rules", "[svd]") {
  const bool lapack = GENERATE(false, true);
  const auto a = make_matrix<double>(Kind::kNormal, 30, 30, GENERATE(1, 2, 3, 4));

  const auto fixed = run_svd(a, {.lapack = lapack, .column_major = true, .signs = SHEAF_SVD_FIX_SIGNS});
  check_factors(a, fixed);
  for (int64_t j = 0; j < 30; ++j) {
    const auto [least, most] = std::minmax_element(&fixed.u.entries[j * 30], &fixed.u.entries[j * 30] + 30);
    CHECK(*most > -*least);
  }
  CHECK(run_svd(a, {.lapack = lapack, .left = false, .signs = SHEAF_SVD_FIX_SIGNS}).v == fixed.v);
  const auto wider = make_matrix<double>(Kind::kNormal, 45, 40);  // rows take more than one pass
  CHECK(run_svd(wider, {.lapack = lapack, .signs = SHEAF_SVD_FIX_SIGNS}).u ==
        run_svd(wider, {.lapack = lapack, .column_major = true, .signs = SHEAF_SVD_FIX_SIGNS}).u);

  const auto rotations = run_svd(a, {.lapack = lapack, .signs = SHEAF_SVD_ROTATIONS});
  check_factors(a, rotations);
  CHECK((run_det(rotations.u).sign == 1 && run_det(rotations.v).sign == 1));
  CHECK(rotations.s(29, 0) * run_det(a).sign > 0);
}

TEST_CASE("an infinity never reaches LAPACK's SVD, which would hang", "[svd]") {
  auto a = make_matrix<double>(Kind::kNormal, 30, 30);
  a(0, 0) = INFINITY;
  for (const auto& svd : {run_svd(a), run_svd(a, {.lapack = true}), run_svd(a, {.last_resort = true})}) {
    CHECK((svd.u.is_all_nan() && svd.s.is_all_nan() && svd.v.is_all_nan()));
  }
}

}  // namespace
}  // namespace sheaf::test
