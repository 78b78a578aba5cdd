// Every path, dtype and layout against a sort.
#include <algorithm>
#include <cmath>

#include "data.h"
#include "support/catch.h"
#include "support/handles.h"
#include "support/patterns.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

// The quantiles of the method LOWER or HIGHER, as [q, slice].
Doubles by_sorting(const Data& data, const Doubles& q, sheaf_method method, bool skip_nan) {
  Doubles result(q.size() * data.count(), NAN);
  for (int64_t slice = 0; slice < data.count(); ++slice) {
    Doubles numbers = data.slice(slice);
    const bool has_nan = std::erase_if(numbers, [](double x) { return std::isnan(x); }) > 0;
    if (numbers.empty() || (has_nan && !skip_nan)) continue;
    std::sort(numbers.begin(), numbers.end());
    for (size_t i = 0; i < q.size(); ++i) {
      const double rank = static_cast<double>(numbers.size() - 1) * q[i];
      result[i * data.count() + slice] =
          numbers[static_cast<size_t>(method == SHEAF_METHOD_LOWER ? rank : std::ceil(rank))];
    }
  }
  return result;
}

// In rows, in columns, and backwards with gaps: picked elements are those of a sort, and interpolated results
// lie between them, the same in every layout.
void check_against_a_sort(const Data& data, const Doubles& q, std::mt19937_64& engine) {
  const int64_t count = data.count();
  const int64_t length = data.length();
  const bool skip_nan = engine() % 4 != 0;
  const Doubles lower = by_sorting(data, q, SHEAF_METHOD_LOWER, skip_nan);
  const Doubles higher = by_sorting(data, q, SHEAF_METHOD_HIGHER, skip_nan);
  Doubles linear;
  std::vector<std::byte> storage;
  for (const Shape& strides : layouts_of(data)) {
    CAPTURE(count, length, q, skip_nan, strides);
    const TensorHandle x = data.view(strides, storage);
    if (linear.empty()) linear = quantiles(x, q, {1}, SHEAF_METHOD_LINEAR, skip_nan, 1);
    for_each_simd_target([&] {
      REQUIRE(first_difference(quantiles(x, q, {1}, SHEAF_METHOD_LOWER, skip_nan), lower) == -1);
      REQUIRE(first_difference(quantiles(x, q, {1}, SHEAF_METHOD_HIGHER, skip_nan, 1), higher) == -1);
      REQUIRE(first_difference(quantiles(x, q, {1}, SHEAF_METHOD_LINEAR, skip_nan), linear) == -1);
    });
  }
  Doubles clamped(linear.size());
  for (size_t i = 0; i < linear.size(); ++i) {
    const bool undefined = std::isnan(lower[i]) || (lower[i] == -INFINITY && higher[i] == INFINITY);
    clamped[i] = undefined ? NAN : std::fmin(std::fmax(linear[i], lower[i]), higher[i]);
  }
  REQUIRE(first_difference(linear, clamped) == -1);
}

void check_against_a_sort(sheaf_dtype dtype, int64_t count, int64_t length, int64_t q_count,
                          std::mt19937_64& engine) {
  CAPTURE(dtype);
  const Data data(dtype, count, length, engine);
  check_against_a_sort(data, draw_q(q_count, engine), engine);
}

// Those that spread over many bins. One slice that does not would send its whole group another way.
std::vector<Pattern> spread_patterns() {
  std::vector<Pattern> all = patterns();
  std::erase_if(all, [](const Pattern& pattern) {
    return pattern.name == "constant" || pattern.name == "two_valued" || pattern.name == "ties" ||
           pattern.name == "periodic" || pattern.name == "mostly_nan";
  });
  return all;
}

constexpr sheaf_dtype kOneDtypeForEachKey[] = {SHEAF_F32, SHEAF_F64, SHEAF_I64};

TEST_CASE("short slices of every length agree with a sort") {
  std::mt19937_64 engine(1);
  for (int64_t length = 1; length <= 140; ++length) {
    for (const sheaf_dtype dtype : kOneDtypeForEachKey) {
      check_against_a_sort(dtype, 1 + static_cast<int64_t>(engine() % 40), length, 1 + length % 4, engine);
    }
  }
}

TEST_CASE("every dtype agrees with a sort, by network, by selection and by sieve") {
  std::mt19937_64 engine(2);
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_U64; ++dtype) {
    check_against_a_sort(dtype, 333, 9, 2, engine);
    check_against_a_sort(dtype, 37, 257, 4, engine);
    check_against_a_sort(dtype, 11, 2500 + dtype, 3, engine);
    check_against_a_sort(dtype, 11, 15000 + dtype, 1, engine);
  }
}

TEST_CASE("many q, and slices that threads share, agree with a sort") {
  std::mt19937_64 engine(3);
  for (const sheaf_dtype dtype : kOneDtypeForEachKey) {
    check_against_a_sort(dtype, 17, 4100, 70, engine);
    check_against_a_sort(dtype, 3, 50, 5000, engine);
    check_against_a_sort(dtype, 3, 5, 10000, engine);
    check_against_a_sort(dtype, 67, 1500, 1, engine);
    check_against_a_sort(dtype, 5, 120001, 8, engine);
    check_against_a_sort(dtype, 1, 140001, 30, engine);
    check_against_a_sort(dtype, 1, 140001, 3, engine);
  }
}

TEST_CASE("wide keys agree with a sort by bins, in groups of any width") {
  std::mt19937_64 engine(7);
  for (const sheaf_dtype dtype : {SHEAF_F64, SHEAF_I64, SHEAF_U64}) {
    CAPTURE(dtype);
    // Bins cannot reach the infinities at the ends of the floats.
    const Doubles q = dtype == SHEAF_F64 ? Doubles{0.7, 0.3, 0.5, 0.5, 0.5004}
                                         : Doubles{1, 0, 0.2, 0.4, 0.41, 0.6, 0.8, 0.999};
    for (const int64_t count : {1, 2, 3, 7, 16, 31, 45}) {
      check_against_a_sort(Data(dtype, count, 2400 + 13 * count, engine, spread_patterns()), q, engine);
    }
    check_against_a_sort(Data(dtype, 3, 50001, engine, spread_patterns()), q, engine);
  }
}

TEST_CASE("a slice whose sample is drawn in parts agrees with a sort") {
  std::mt19937_64 engine(6);
  check_against_a_sort(SHEAF_F32, 1, 1'100'003, 8, engine);
}

TEMPLATE_TEST_CASE("several axes give the quantiles of their flattened slices", "", float, double) {
  std::mt19937_64 engine(4);
  for (const int64_t inner : {3, 40, 9000}) {
    constexpr int64_t kOuter = 5, kRows = 3, kColumns = 4;
    const Data data(SHEAF_F32, kRows * kColumns, kOuter * inner, engine,
                    sizeof(TestType) == 4 ? patterns() : spread_patterns());
    const Doubles q = {0.7, 0.3};
    const Doubles expected = by_sorting(data, q, SHEAF_METHOD_LOWER, true);
    // [outer, row, inner, column]: neither the reduced nor the kept axes merge.
    std::vector<TestType> values;
    std::vector<Doubles> slices;
    for (int64_t slice = 0; slice < data.count(); ++slice) slices.push_back(data.slice(slice));
    for (int64_t i = 0; i < kOuter * kRows * inner * kColumns; ++i) {
      const int64_t row = i / (kColumns * inner) % kRows;
      const int64_t outer = i / (kColumns * inner * kRows);
      values.push_back(
          static_cast<TestType>(slices[row * kColumns + i % kColumns][outer * inner + i / kColumns % inner]));
    }
    const TensorHandle x({kOuter, kRows, inner, kColumns}, values);
    CAPTURE(inner);
    for_each_simd_target([&] {
      REQUIRE(first_difference(quantiles(x, q, {2, 0}, SHEAF_METHOD_LOWER, true), expected) == -1);
    });
  }
}

TEMPLATE_TEST_CASE("every other one of many short axes gives the quantiles of its slices", "", float,
                   double) {
  std::mt19937_64 engine(8);
  for (const Shape& shape : {Shape(21, 2), Shape{3, 5, 301, 2, 3}, Shape{130, 7, 3, 40, 5, 3}}) {
    const size_t parity = engine() % 2;
    std::vector<int32_t> axes;
    int64_t count = 1, length = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (axis % 2 == parity) axes.push_back(static_cast<int32_t>(axis));
      (axis % 2 == parity ? length : count) *= shape[axis];
    }
    const Doubles random = patterns()[0].values(count * length, engine);
    std::vector<TestType> values(random.begin(), random.end()), dense(values.size());
    for (int64_t i = 0; i < count * length; ++i) {
      int64_t rest = i, place = 0, element_step = 1, slice_step = length;
      for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
        int64_t& step = axis % 2 == parity ? element_step : slice_step;
        place += rest % shape[axis] * step;
        step *= shape[axis];
      }
      dense[place] = values[i];
    }
    CAPTURE(shape, parity);
    for (const Doubles& q : {Doubles{0.5}, Doubles{0.9, 0.1, 0.4}}) {
      CHECK(first_difference(
                quantiles(TensorHandle(shape, values), q, axes, SHEAF_METHOD_LINEAR, false),
                quantiles(TensorHandle({count, length}, dense), q, {1}, SHEAF_METHOD_LINEAR, false)) == -1);
    }
  }
}

// The inverted CDF of a slice in which each number is repeated as often as its weight says.
double by_repeating(const Doubles& slice, const uint8_t* weights, double q) {
  Doubles numbers;
  for (size_t i = 0; i < slice.size(); ++i)
    numbers.insert(numbers.end(), std::isnan(slice[i]) ? 0 : weights[i], slice[i]);
  if (numbers.empty()) return NAN;
  std::sort(numbers.begin(), numbers.end());
  return numbers[static_cast<size_t>(std::max(std::ceil(q * static_cast<double>(numbers.size())) - 1, 0.0))];
}

TEST_CASE("whole weights act as repeats, also when they are broadcast") {
  std::mt19937_64 engine(5);
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_U64; ++dtype) {
    for (const int64_t length : {1, 7, 100, 128, 129, 1100, dtype % 6 == 2 ? 140'000 : 2}) {
      const int64_t count = length < 1000 ? 37 : 11;
      const Data data(dtype, count, length, engine);
      const Doubles q = draw_q(4, engine);
      std::vector<uint8_t> weights(count * length);
      for (uint8_t& weight : weights) weight = engine() % 4;
      const int64_t weight_stride = dtype % 2 * length;
      Doubles expected;
      for (const double value : q) {
        for (int64_t i = 0; i < count; ++i)
          expected.push_back(by_repeating(data.slice(i), &weights[i * weight_stride], value));
      }
      std::vector<std::byte> storage;
      const TensorHandle x = data.view({-1, count}, storage);
      const TensorHandle w(weights.data(), SHEAF_U8, {count, length}, {weight_stride, 1});
      CAPTURE(dtype, length, q);
      for_each_simd_target([&] {
        const int32_t axis = 1;
        TensorHandle out;
        ok(sheaf_quantile_weighted(nullptr, x, w, q.data(), std::ssize(q), &axis, 1, SHEAF_QUANTILE_SKIP_NAN,
                                   out.out()));
        REQUIRE(first_difference(as_doubles(out), expected) == -1);
      });
    }
  }
}

// Tenths put many q within rounding of a step, where only the order of the sums decides.
TEST_CASE("a long weighted slice gives the same bits on any threads and strides") {
  std::mt19937_64 engine(9);
  constexpr int64_t kLength = 200'000;
  Doubles q(999), weights(kLength);
  for (size_t i = 0; i < q.size(); ++i) q[i] = ratio(std::ssize(q) - static_cast<int64_t>(i), 1000);
  for (int64_t i = 0; i < kLength; ++i) weights[i] = i % 2 == 0 ? 0.1 : 0.3;
  for (const Pattern& pattern : patterns()) {
    const Data data(SHEAF_F32, 1, kLength, engine, {pattern});
    Doubles first;
    std::vector<std::byte> storage;
    for (const int threads : {1, 2, 5}) {
      const TensorHandle x = data.view(layouts_of(data)[threads % 3], storage);
      TensorHandle out;
      ok(sheaf_quantile_weighted(ContextHandle(threads), x, TensorHandle({1, kLength}, weights), q.data(),
                                 std::ssize(q), nullptr, SHEAF_ALL_AXES, SHEAF_QUANTILE_SKIP_NAN, out.out()));
      if (first.empty()) first = as_doubles(out);
      CAPTURE(pattern.name, threads);
      CHECK(first_difference(as_doubles(out), first) == -1);
      CHECK(std::is_sorted(first.rbegin(), first.rend()));
    }
  }
}

TEST_CASE("a short weighted slice gives the same bits on any target and strides, and beside any other q") {
  std::mt19937_64 engine(6);
  constexpr int64_t kCount = 35;
  for (const int64_t length : {3, 10, 40, 125}) {
    Doubles q(101), weights(kCount * length);
    for (size_t i = 0; i < q.size(); ++i) q[i] = ratio(static_cast<int64_t>(i), 100);
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = i % 2 == 0 ? 0.1 : 0.3;
    const Data data(length % 2 == 0 ? SHEAF_F32 : SHEAF_F64, kCount, length, engine);
    const uint32_t flags = length < 40 ? 0 : SHEAF_QUANTILE_SKIP_NAN;
    std::vector<std::byte> storage;
    const auto weigh = [&](const Shape& strides, const double* first_q, int64_t q_count) {
      const int32_t axis = 1;
      TensorHandle out;
      ok(sheaf_quantile_weighted(nullptr, data.view(strides, storage),
                                 TensorHandle({kCount, length}, weights), first_q, q_count, &axis, 1, flags,
                                 out.out()));
      return as_doubles(out);
    };
    const Doubles together = weigh({length, 1}, q.data(), std::ssize(q));
    for (const Shape& strides : layouts_of(data)) {
      for_each_simd_target([&] {
        Doubles one_by_one;
        for (const double& value : q)
          std::ranges::copy(weigh(strides, &value, 1), std::back_inserter(one_by_one));
        CAPTURE(length, strides);
        REQUIRE(first_difference(one_by_one, together) == -1);
      });
    }
  }
}

}  // namespace
}  // namespace sheaf::test
