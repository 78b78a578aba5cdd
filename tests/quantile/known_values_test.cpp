#include <cfloat>
#include <cmath>

#include "support/catch.h"
#include "support/handles.h"
#include "support/refusal.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

using Doubles = std::vector<double>;
constexpr double kInf = INFINITY;

template <class Out = double, class T = double>
std::vector<Out> quantiles(const std::vector<T>& x, const Doubles& q,
                           sheaf_method method = SHEAF_METHOD_LINEAR, uint32_t flags = 0) {
  const TensorHandle out(dtype_of<Out>(), {std::ssize(q)});
  ok(sheaf_quantile_into(nullptr, TensorHandle(Shape{std::ssize(x)}, x), q.data(), std::ssize(q), nullptr,
                         SHEAF_ALL_AXES, method, flags, out));
  return out.values<Out>();
}

template <class Out = double, class T = double, class Weight = double>
std::vector<Out> weighted(const std::vector<T>& x, const std::vector<Weight>& weights, const Doubles& q,
                          uint32_t flags = 0) {
  const TensorHandle out(dtype_of<Out>(), {std::ssize(q)});
  ok(sheaf_quantile_weighted_into(nullptr, TensorHandle(Shape{std::ssize(x)}, x),
                                  TensorHandle(Shape{std::ssize(x)}, weights), q.data(), std::ssize(q),
                                  nullptr, SHEAF_ALL_AXES, flags, out));
  return out.values<Out>();
}

TEST_CASE("each method gives NumPy's quantiles") {
  const Doubles x = {32, 1, 8, 128, 2, 64, 4, 16};
  const Doubles q = {0, 0.1875, 0.25, 0.3125, 0.5, 0.9, 1};
  const Doubles expected[] = {
      {1, 2, 2, 4, 8, 128, 128},                                      // inverted_cdf
      {1, 2, 3, 4, 12, 128, 128},                                     // averaged_inverted_cdf
      {1, 2, 2, 2, 8, 64, 128},                                       // closest_observation
      {1, 1.5, 2, 3, 8, 76.8, 128},                                   // interpolated_inverted_cdf
      {1, 2, 3, 4, 12, 108.8, 128},                                   // hazen
      {1, 1.6875, 2.5, 3.625, 12, 128, 128},                          // weibull
      {1, 2.625, 3.5, 4.75, 12, 83.2, 128},                           // linear
      {1, 1.8958333333, 2.8333333333, 3.875, 12, 117.33333333, 128},  // median_unbiased
      {1, 1.921875, 2.875, 3.90625, 12, 115.2, 128},                  // normal_unbiased
      {1, 2, 2, 4, 8, 64, 128},                                       // lower
      {1, 4, 4, 8, 16, 128, 128},                                     // higher
      {1, 2, 4, 4, 16, 64, 128},                                      // nearest
      {1, 3, 3, 6, 12, 96, 128},                                      // midpoint
  };
  for (sheaf_method method = 1; method <= SHEAF_METHOD_MIDPOINT; ++method) {
    const Doubles got = quantiles(x, q, method);
    for (size_t i = 0; i < q.size(); ++i) {
      CAPTURE(method, q[i]);
      CHECK(got[i] == Approx(expected[method - 1][i]).epsilon(1e-9));
    }
  }
}

TEST_CASE("interpolation neither overflows nor loses an infinity or a zero's sign") {
  for_each_simd_target([] {
    CHECK(quantiles({-DBL_MAX, DBL_MAX}, {0, 0.5, 1}) == Doubles{-DBL_MAX, 0, DBL_MAX});
    CHECK(quantiles({3, kInf}, {0, 1e-300, 1}) == Doubles{3, kInf, kInf});
    CHECK(quantiles({-kInf, 3}, {0, 0.999, 1}) == Doubles{-kInf, -kInf, 3});
    CHECK(quantiles({kInf, kInf}, {0.3}) == Doubles{kInf});
    CHECK(std::isnan(quantiles({-kInf, kInf}, {0.5})[0]));
    CHECK(std::signbit(quantiles({-0.0, -0.0}, {0.3})[0]));
    Doubles zeros(5000, -0.0);
    std::fill_n(zeros.begin(), 3500, DBL_TRUE_MIN);
    CHECK(std::signbit(quantiles(zeros, {0.1})[0]));
    CHECK(std::signbit(weighted(zeros, Doubles(5000, 1), {0.1})[0]));
    CHECK(quantiles({DBL_TRUE_MIN, DBL_TRUE_MIN}, {0.3, 1}) == Doubles{DBL_TRUE_MIN, DBL_TRUE_MIN});
  });
}

TEST_CASE("a NaN spreads unless it is skipped, and an empty slice gives NaN") {
  CHECK(std::isnan(quantiles({1, -NAN, kInf}, {0})[0]));
  CHECK(quantiles({1, -NAN, kInf}, {0, 1}, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN) == Doubles{1, kInf});
  CHECK(std::isnan(quantiles({NAN}, {0.5}, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN)[0]));
  CHECK(std::isnan(quantiles({}, {0.5})[0]));
  CHECK(std::isnan(quantiles({}, Doubles(10000, 0.5)).back()));
  CHECK(std::isnan(weighted({}, {}, {0.5})[0]));
}

TEST_CASE("the output has a q axis and the axes that are not reduced") {
  const auto shape = [](const Shape& x, const std::vector<int32_t>& axes, uint32_t flags) {
    const double q = 0.5;
    TensorHandle out;
    ok(sheaf_quantile(nullptr, TensorHandle(SHEAF_U8, x), &q, 1, axes.data(),
                      axes.empty() ? SHEAF_ALL_AXES : static_cast<int32_t>(axes.size()), SHEAF_METHOD_LINEAR,
                      flags, out.out()));
    return out.shape();
  };
  CHECK(shape({2, 3, 4}, {-1, 0}, 0) == Shape{1, 3});
  CHECK(shape({2, 3, 4}, {-1, 0}, SHEAF_QUANTILE_KEEP_DIMS) == Shape{1, 1, 3, 1});
  CHECK(shape({2, 3, 4}, {}, SHEAF_QUANTILE_DROP_Q_AXIS).empty());
  CHECK(shape({}, {}, 0) == Shape{1});
  CHECK(shape({0, 50000}, {1}, 0) == Shape{1, 0});
  CHECK(shape({50000, 0}, {0}, 0) == Shape{1, 0});
}

TEST_CASE("integers can be rounded to F32, or picked exactly") {
  CHECK(quantiles<float, uint16_t>({65535, 2, 65534, 0}, {0.5, 1}) == std::vector<float>{32768, 65535});
  // Just past a tie between two floats, and a tie once it is a double.
  constexpr int64_t kPastTie = (int64_t{1} << 60) + (int64_t{1} << 36) + 1;
  CHECK(quantiles<float, int64_t>({kPastTie, -kPastTie, 3}, {0, 0.5, 1}) ==
        std::vector<float>{-0x1.000002p60F, 3, 0x1.000002p60F});
  CHECK(quantiles<float, uint64_t>({kPastTie, UINT64_MAX}, {0, 1}) ==
        std::vector<float>{0x1.000002p60F, 0x1p64F});
  constexpr int64_t kTime = 1'700'000'000'000'000'001;
  CHECK(quantiles<int64_t, int64_t>({kTime + 2, INT64_MIN, kTime, INT64_MAX}, {0, 0.5, 1},
                                    SHEAF_METHOD_LOWER) == std::vector<int64_t>{INT64_MIN, kTime, INT64_MAX});
  CHECK(quantiles<uint64_t, uint64_t>({UINT64_MAX, 0, UINT64_MAX - 1}, {0.5}, SHEAF_METHOD_NEAREST)[0] ==
        UINT64_MAX - 1);
  CHECK(weighted<int64_t, int64_t>({kTime + 1, kTime}, {3, 1}, {0.5})[0] == kTime + 1);
}

TEST_CASE("an integer output takes the nearest integer, or the even one of two") {
  constexpr int64_t kTime = 1'700'000'000'000'000'001;
  for_each_simd_target([] {
    CHECK(quantiles<int64_t, int64_t>({kTime + 10, kTime}, {0, 0.04, 0.06, 0.25, 0.75, 1}) ==
          std::vector<int64_t>{kTime, kTime, kTime + 1, kTime + 3, kTime + 7, kTime + 10});
    CHECK(quantiles<int8_t, int8_t>({-128, 127}, {0.25, 0.5, 0.999}) == std::vector<int8_t>{-64, 0, 127});
    CHECK(quantiles<uint32_t, uint32_t>({0, UINT32_MAX}, {0.5, 1 - 0x1p-53}) ==
          std::vector<uint32_t>{1U << 31, UINT32_MAX});
    CHECK(quantiles<int64_t, int64_t>({INT64_MIN, INT64_MAX}, {0.5, 1 - 0x1p-53, 1}) ==
          std::vector<int64_t>{0, INT64_MAX - 2047, INT64_MAX});
    CHECK(quantiles<uint64_t, uint64_t>({UINT64_MAX - 2, UINT64_MAX}, {0.5}, SHEAF_METHOD_MIDPOINT)[0] ==
          UINT64_MAX - 1);
  });
}

TEST_CASE("weights of any size leave the ends, and equal weights change nothing") {
  Doubles q(21);
  for (size_t i = 0; i < q.size(); ++i) q[i] = static_cast<double>(i) / 20;
  for (const int64_t length : {5, 20, 1000, 300'000}) {
    CAPTURE(length);
    Doubles x(length), bell(length);
    for (int64_t i = 0; i < length; ++i) {
      x[i] = static_cast<double>(i * 7 % length);
      bell[i] = std::exp(-600 * std::abs(2 * x[i] / static_cast<double>(length) - 1));
    }
    CHECK(weighted(x, bell, {1, 0}) == Doubles{static_cast<double>(length - 1), 0});
    for (const double weight : {0.1, 1.0 / 3, DBL_TRUE_MIN, DBL_MAX}) {
      CHECK(weighted(x, Doubles(length, weight), q) == quantiles(x, q, SHEAF_METHOD_INVERTED_CDF));
    }
  }
}

TEST_CASE("complex numbers are refused") {
  const double q = 0.5;
  const TensorHandle real(SHEAF_F32, {2}), complex(SHEAF_C64, {2});
  const std::string reason = ": expected a real dtype, as complex numbers have no order, got C64";
  TensorHandle out;
  CHECK(refusal(sheaf_quantile(nullptr, complex, &q, 1, nullptr, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0,
                               out.out())) == "DTYPE sheaf_quantile: x" + reason);
  CHECK(refusal(sheaf_quantile_weighted(nullptr, real, complex, &q, 1, nullptr, SHEAF_ALL_AXES, 0,
                                        out.out())) == "DTYPE sheaf_quantile_weighted: weights" + reason);
}

TEST_CASE("weights move the quantiles, whatever their scale") {
  const Doubles x = {40, 10, 30, 20, 0, 50};
  const Doubles q = {0, 0.1, 0.2, 0.5, 0.7, 1};
  for (const double unit : {1.0, DBL_TRUE_MIN, 0x1p1021}) {
    CAPTURE(unit);
    CHECK(weighted(x, {4 * unit, unit, 3 * unit, 2 * unit, 0, 0}, q) == Doubles{10, 10, 20, 30, 40, 40});
  }
  CHECK(weighted({1, 2, 3}, {DBL_TRUE_MIN, DBL_MAX, DBL_MAX}, {0, 0.25, 0.75}) == Doubles{1, 2, 3});
  CHECK(weighted<double, double, uint64_t>({1, 2}, {UINT64_MAX, UINT64_MAX}, {0.5, 0.6}) == Doubles{1, 2});
  CHECK(std::isnan(weighted({1, 2}, {0, -0.0}, {0.5})[0]));
  CHECK(std::isnan(weighted({1, NAN}, {1, 0}, {0.5})[0]));
  CHECK(weighted({1, NAN, 2}, {1, 9, 2}, {0.3, 0.4}, SHEAF_QUANTILE_SKIP_NAN) == Doubles{1, 2});
}

TEST_CASE("a huge broadcast is refused or cancelled at once") {
  uint8_t one = 1;
  const Doubles q(40, 0.5);
  const TensorHandle x(&one, SHEAF_U8, {INT64_MAX}, {0});
  TensorHandle out;
  CHECK(sheaf_quantile(nullptr, x, q.data(), 40, nullptr, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0,
                       out.out()) == SHEAF_ERROR_TOO_LARGE);
  CHECK(sheaf_quantile_weighted(nullptr, x, x, q.data(), 1, nullptr, SHEAF_ALL_AXES, 0, out.out()) ==
        SHEAF_ERROR_TOO_LARGE);
  const ContextHandle context;
  ok(sheaf_context_set_progress(
      context, [](void*, int64_t, int64_t) { return 1; }, nullptr));
  CHECK(sheaf_quantile_weighted(context, x, x, q.data(), 1, nullptr, SHEAF_ALL_AXES, 0, out.out()) ==
        SHEAF_ERROR_CANCELLED);
}

TEST_CASE("bad weights are refused before anything is written") {
  const double q = 0.5;
  const int32_t axis = 1;
  const TensorHandle x({2, 2}, std::vector<int32_t>{1, 2, 3, 4});
  const TensorHandle out({1, 2}, std::vector<int32_t>{7, 7});
  const auto with = [&](const std::vector<float>& weights) {
    return refusal(
        sheaf_quantile_weighted_into(nullptr, x, TensorHandle({2, 2}, weights), &q, 1, &axis, 1, 0, out));
  };
  const std::string prefix = "ARGUMENT sheaf_quantile_weighted_into: weights: expected ";
  CHECK(with({1, 1, 1, NAN}) == prefix + "finite values of at least 0, got nan");
  CHECK(with({1, 1, 0, 0}) ==
        prefix + "some weight in each slice for an integer output, got a slice with none");
  CHECK(out.values<int32_t>() == std::vector<int32_t>{7, 7});
}

}  // namespace
}  // namespace sheaf::test
