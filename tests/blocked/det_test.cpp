#include <numbers>

#include "support/catch.h"
#include "support/kernels.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

// A multiple of an orthogonal matrix, so its determinant is known and well conditioned.
template <class T>
Dense<T> with_logabsdet(int64_t n, double logabsdet) {
  const auto q = run_qr(make_matrix<double>(Kind::kNormal, n, n), {.lapack = true}).q;
  Dense<T> a{n, n};
  for (int64_t i = 0; i < n * n; ++i) {
    a.entries[i] = static_cast<T>(q.entries[i] * std::exp(logabsdet / static_cast<double>(n)));
  }
  return a;
}

TEMPLATE_TEST_CASE("blocked LU gives a known determinant, the same on any threads and in any order", "[det]",
                   float, double) {
  // One panel, one strip, narrow strips and wide ones; each with and without a remainder.
  for (const int64_t n : {1, 2, 7, 8, 9, 33, 64, 97, 120, 230, 403}) {
    CAPTURE(n);
    const auto a = with_logabsdet<TestType>(n, 3);
    const double sign = n % 2 == 1 ? 1 : -1;  // Q is n - 1 reflections
    const double margin = bound_for(a) * kEpsilon<TestType>;
    CHECK(run_det(a, {.lapack = true}).det == Approx(sign * std::exp(3)).epsilon(margin));
    for_each_simd_target([&] {
      const auto result = run_det(a, {.threads = 3});
      CHECK(result.det == Approx(sign * std::exp(3)).epsilon(margin));
      CHECK(result.sign == sign);
      CHECK(std::abs(result.logabsdet - 3) <= margin);
      CHECK(run_det(a, {.column_major = true}).det == result.det);
    });
  }
}

TEST_CASE("both paths keep the range of a determinant", "[det]") {
  const Options options{.lapack = GENERATE(false, true)};
  constexpr int64_t kOrder = 130;

  SECTION("of badly scaled rows") {
    auto a = with_logabsdet<double>(kOrder, 0);
    for (int64_t i = 0; i < kOrder; ++i) {
      for (int64_t j = 0; j < kOrder; ++j) a(i, j) = std::ldexp(a(i, j), i % 2 == 0 ? 900 : -900);
    }
    CHECK(run_det(a, options).det == Approx(-1));
  }
  SECTION("past the largest float") {
    const auto result = run_det(with_logabsdet<float>(kOrder, 9000), options);
    CHECK(result.det == -INFINITY);
    CHECK(result.logabsdet == Approx(9000));
  }
  SECTION("whose elimination overflows") {
    auto wilkinson = make_matrix<float>(Kind::kIdentity, kOrder, kOrder);
    for (int64_t i = 0; i < kOrder; ++i) {
      for (int64_t j = 0; j < i; ++j) wilkinson(i, j) = -1;
      wilkinson(i, kOrder - 1) = 1;
    }
    CHECK(run_det(wilkinson, options).logabsdet == Approx((kOrder - 1) * std::numbers::ln2));
  }
}

TEST_CASE("both paths tell singular and non-finite matrices", "[det]") {
  const Options options{.lapack = GENERATE(false, true)};
  for (const Kind kind : {Kind::kZero, Kind::kOnes}) {
    const auto result = run_det(make_matrix<double>(kind, 70, 70), options);
    CHECK((result.det == 0 && result.sign == 0 && result.logabsdet == -INFINITY));
  }
  auto a = make_matrix<double>(Kind::kIdentity, 70, 70);
  a(30, 30) = 1e-17;
  CHECK(run_det(a, options).det == 1e-17);
  CHECK(run_det(a, options, true).det == 0);
  a(69, 0) = INFINITY;
  const auto result = run_det(a, options);
  CHECK((std::isnan(result.det) && std::isnan(result.sign) && std::isnan(result.logabsdet)));
}

}  // namespace
}  // namespace sheaf::test
