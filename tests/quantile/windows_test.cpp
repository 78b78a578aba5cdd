// Rolling and grouped quantiles against sheaf_quantile on the same elements.
#include <numeric>

#include "data.h"
#include "support/catch.h"
#include "support/refusal.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

struct Question {
  Doubles q;
  sheaf_method method;
  bool skip_nan;

  Question(int64_t q_count, std::mt19937_64& engine)
      : q(draw_q(q_count, engine)),
        method(static_cast<sheaf_method>(1 + engine() % SHEAF_METHOD_MIDPOINT)),
        skip_nan(engine() % 3 != 0) {}

  uint32_t flags() const { return skip_nan ? SHEAF_QUANTILE_SKIP_NAN : 0; }

  // As [q, series], for these elements of each.
  Doubles answer(const Data& data, const Shape& elements) const {
    return quantiles(data.take(elements), q, {1}, method, skip_nan, 1);
  }
};

// Calls `compute(x, context)` in each layout, on each target, and with several counts of threads. Its results
// are [q, series, place], and must be `expected` at the places listed.
template <class Compute>
void check_layouts(const Data& data, const Shape& places, const std::vector<Doubles>& expected,
                   const Compute& compute) {
  Doubles first;
  std::vector<std::byte> storage;
  int threads = 0;
  for (const Shape& strides : layouts_of(data)) {
    CAPTURE(strides);
    const TensorHandle x = data.view(strides, storage);
    for_each_simd_target([&] {
      const Doubles got = as_doubles(compute(x, ContextHandle(1 + threads++ * 2 % 5)));
      if (first.empty()) first = got;
      REQUIRE(first_difference(got, first) == -1);
    });
  }
  for (size_t i = 0; i < places.size(); ++i) {
    Doubles column(expected[i].size());
    for (size_t k = 0; k < column.size(); ++k)
      column[k] = first[k * (first.size() / column.size()) + places[i]];
    CAPTURE(places[i]);
    REQUIRE(first_difference(column, expected[i]) == -1);
  }
}

// All of a few, or else the ends and some at random.
Shape some_places(int64_t count, std::mt19937_64& engine) {
  Shape places(std::min<int64_t>(count, 40));
  std::iota(places.begin(), places.end(), 0);
  for (size_t i = 3; count > 40 && i < places.size(); ++i) places[i] = static_cast<int64_t>(engine() % count);
  places.back() = count - 1;
  return places;
}

void check_rolling(const Data& data, int64_t before, int64_t after, const Question& question,
                   std::mt19937_64& engine) {
  const int64_t q_count = std::ssize(question.q);
  const auto min_count =
      static_cast<int64_t>(1 + engine() % (engine() % 2 == 0 ? 3 : std::min(before, data.length()) + 2));
  CAPTURE(data.count(), data.length(), before, after, min_count, question.q, question.method,
          question.skip_nan);
  const Shape places = some_places(data.length(), engine);
  std::vector<Doubles> expected;
  for (const int64_t place : places) {
    Shape elements(std::min(place, before) + 1 + std::min(data.length() - 1 - place, after));
    std::iota(elements.begin(), elements.end(), place - std::min(place, before));
    expected.push_back(question.answer(data, elements));
    for (int64_t series = 0; series < data.count(); ++series) {
      const auto numbers =
          std::ranges::count_if(elements, [&](int64_t i) { return !std::isnan(data.at(series, i)); });
      for (int64_t k = 0; numbers < min_count && k < q_count; ++k)
        expected.back()[k * data.count() + series] = NAN;
    }
  }
  check_layouts(data, places, expected, [&](const TensorHandle& x, const ContextHandle& context) {
    TensorHandle out;
    ok(sheaf_quantile_rolling(context, x, question.q.data(), q_count, 1, before, after, min_count,
                              question.method, question.flags(), out.out()));
    return out;
  });
}

void check_rolling(const Data& data, int64_t before, int64_t after, int64_t q_count,
                   std::mt19937_64& engine) {
  check_rolling(data, before, after, Question(q_count, engine), engine);
}

// Long runs without NaN let windows skip their counting. Ties and infinities remain.
std::vector<Pattern> patterns_without_nan() {
  return {patterns()[0],
          {"ties", [](int64_t, int64_t, double random) { return std::floor(5 * random) / 4.01; }}};
}

TEST_CASE("windows that are full of numbers give the quantiles of their elements") {
  std::mt19937_64 engine(14);
  for (int64_t window = 1; window <= 20; ++window) {
    for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_F64, SHEAF_I32}) {
      CAPTURE(dtype);
      const auto after = static_cast<int64_t>(engine() % window);
      const Data data(dtype, window % 4 == 0 ? 1 : 15 + window, window % 4 == 0 ? 9001 : 301, engine,
                      patterns_without_nan());
      check_rolling(data, window - 1 - after, after, 1 + window % 3, engine);
    }
  }
}

TEST_CASE("quantiles near one end of a window are those of its elements") {
  std::mt19937_64 engine(15);
  for (int round = 0; round < 144; ++round) {
    const sheaf_dtype dtype = round % 2 == 0   ? 1 + round / 2 % SHEAF_U64
                              : round % 4 == 1 ? SHEAF_F32
                                               : SHEAF_F64;
    const auto window = static_cast<int64_t>(4 + engine() % (round % 9 == 0 ? 900 : 40));
    const auto after = static_cast<int64_t>(engine() % 2 * (engine() % window));
    const double reach = std::min(ratio(static_cast<int64_t>(engine() % 9), window), 1.0);
    const bool is_top = engine() % 2 == 0;
    Question question(1 + round % 3, engine);
    for (double& q : question.q) q = is_top ? 1 - q * reach : q * reach;
    const auto count = static_cast<int64_t>(1 + engine() % 35);
    const auto length = static_cast<int64_t>(1 + engine() % (round % 5 == 0 ? 40 : 12'000 / count));
    CAPTURE(dtype);
    check_rolling(Data(dtype, count, length, engine, round % 3 == 0 ? patterns() : patterns_without_nan()),
                  window - 1 - after, after, question, engine);
  }
}

TEST_CASE("short windows give the quantiles of their elements") {
  std::mt19937_64 engine(10);
  for (int64_t window = 1; window <= 72; ++window) {
    const auto dtype = static_cast<sheaf_dtype>(1 + window % SHEAF_U64);
    const auto after = static_cast<int64_t>(engine() % 2 * (engine() % window));
    const auto count = static_cast<int64_t>(1 + engine() % 35);
    const auto length = static_cast<int64_t>(1 + engine() % (window % 3 == 0 ? 40 : 9000 / count));
    CAPTURE(dtype);
    check_rolling(Data(dtype, count, length, engine), window - 1 - after, after, 1 + window % 3, engine);
  }
  check_rolling(Data(SHEAF_F32, 19, 30, engine), 4, 2, 3000, engine);
}

TEST_CASE("long windows give the quantiles of their elements") {
  std::mt19937_64 engine(11);
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_U64; ++dtype) {
    CAPTURE(dtype);
    check_rolling(Data(dtype, 11, 1500, engine), 60 * dtype, 100, 2, engine);
    check_rolling(Data(dtype, 1, 30'000, engine), 700, dtype, 3, engine);
    check_rolling(Data(dtype, 2, 900, engine), dtype % 2 * INT64_MAX, dtype % 3 * (INT64_MAX / 2), 2, engine);
  }
  // Ties leave gaps between the ranks of a window, which span several levels of the set.
  check_rolling(Data(SHEAF_F64, 1, 600'000, engine, {patterns()[4]}), 150'000, 0, 1, engine);
  // Keys that agree in their leading bits.
  const Pattern clusters = {
      "clusters", [](int64_t i, int64_t, double random) { return 0.3 + ratio(i % 3, 5) + random * 1e-10; }};
  check_rolling(Data(SHEAF_F64, 1, 20'000, engine, {clusters}), 1000, 0, 4, engine);
}

TEST_CASE("a zero that has left the window leaves no sign behind") {
  for (const int64_t window : {3, 1000}) {
    Doubles x(9000, 0.0);
    std::fill_n(x.begin() + 3000, 3000, -0.0);
    const double q = 0.5;
    TensorHandle out;
    ok(sheaf_quantile_rolling(nullptr, TensorHandle(Shape{9000}, x), &q, 1, 0, window - 1, 0, 1,
                              SHEAF_METHOD_LINEAR, 0, out.out()));
    for (const int64_t i : {2999, 4000, 5999, 7000, 8999})
      CHECK(std::signbit(out.data<double>()[i]) == std::signbit(x[i]));
  }
}

enum class Labelling { kEven, kUneven, kSorted, kSortedUneven };

void check_grouped(const Data& data, int64_t groups, Labelling labelling, int64_t q_count,
                   std::mt19937_64& engine) {
  const Question question(q_count, engine);
  CAPTURE(data.count(), data.length(), groups, labelling, question.q, question.method, question.skip_nan);
  const bool is_even = labelling == Labelling::kEven || labelling == Labelling::kSorted;
  std::vector<int32_t> labels;
  for (const double unit : patterns()[0].values(data.length(), engine)) {
    const auto label = static_cast<int32_t>(static_cast<double>(groups) * std::pow(unit, is_even ? 1 : 30));
    labels.push_back(engine() % 20 == 0 ? -1 - label : label);
  }
  if (labelling >= Labelling::kSorted) std::ranges::sort(labels);
  const Shape places = some_places(groups, engine);
  std::vector<Doubles> expected;
  for (const int64_t group : places) {
    Shape elements;
    for (int64_t i = 0; i < data.length(); ++i) {
      if (labels[i] == group) elements.push_back(i);
    }
    expected.push_back(question.answer(data, elements));
  }
  const TensorHandle tensor(Shape{data.length()}, labels);
  check_layouts(data, places, expected, [&](const TensorHandle& x, const ContextHandle& context) {
    TensorHandle out;
    ok(sheaf_quantile_grouped(context, x, tensor, groups, question.q.data(), q_count, -1, question.method,
                              question.flags(), out.out()));
    return out;
  });
}

TEST_CASE("groups give the quantiles of their elements") {
  std::mt19937_64 engine(12);
  for (int round = 0; round < 96; ++round) {
    const sheaf_dtype dtype = 1 + round / 4 % SHEAF_U64;
    const auto count = static_cast<int64_t>(1 + engine() % (round < 48 ? 4 : 50));
    const auto length = static_cast<int64_t>(1 + engine() % (20'000 / count));
    const int64_t groups = 1 + (2 * length >> engine() % 12);
    CAPTURE(dtype);
    check_grouped(Data(dtype, count, length, engine), groups, Labelling(round % 4), 1 + round % 3, engine);
  }
  check_grouped(Data(SHEAF_F32, 20, 50, engine), 4, Labelling::kEven, 9000, engine);
}

TEST_CASE("many series of shuffled labels give the quantiles of their groups") {
  std::mt19937_64 engine(16);
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_U64; ++dtype) {
    CAPTURE(dtype);
    const int64_t length = dtype % 3 == 0 ? 13 + dtype : 250 + 31 * dtype;
    check_grouped(Data(dtype, 330 + dtype, length, engine), 2 * dtype, Labelling(dtype % 2), 1 + dtype % 3,
                  engine);
  }
  // Too long to transpose whole.
  check_grouped(Data(SHEAF_F64, 5, 140'000, engine), 300, Labelling::kEven, 1, engine);
}

TEST_CASE("a group that holds most of the data gives its quantiles on any number of threads") {
  std::mt19937_64 engine(13);
  for (const Labelling labelling : {Labelling::kUneven, Labelling::kSortedUneven}) {
    check_grouped(Data(SHEAF_F64, 1, 300'000, engine), 50, labelling, 3, engine);
    check_grouped(Data(SHEAF_F32, 11, 30'000, engine), 3, labelling, 1, engine);
  }
}

TEST_CASE("bad windows and labels are refused before anything is written") {
  const double q = 0.5;
  const std::vector<int32_t> sevens(3, 7);
  const TensorHandle x(Shape{3}, std::vector<int32_t>{1, 2, 4}), out({1, 3}, sevens);
  const auto rolling = [&](int64_t before, int64_t after, int64_t min_count) {
    return refusal(sheaf_quantile_rolling_into(nullptr, x, &q, 1, 0, before, after, min_count,
                                               SHEAF_METHOD_LINEAR, 0, out));
  };
  const std::string rolled = " sheaf_quantile_rolling_into: ";
  CHECK(rolling(-1, 0, 1) == "ARGUMENT" + rolled + "before: expected at least 0, got -1");
  CHECK(rolling(0, -2, 1) == "ARGUMENT" + rolled + "after: expected at least 0, got -2");
  CHECK(rolling(0, 0, 0) == "ARGUMENT" + rolled + "min_count: expected at least 1, got 0");
  CHECK(rolling(9, 1, 3) ==
        "SHAPE" + rolled +
            "min_count: expected at most 2, the shortest window, for an integer output, got 3");

  const auto grouped = [&]<class Label>(const std::vector<Label>& labels, int64_t groups = 3) {
    return refusal(sheaf_quantile_grouped_into(nullptr, x, TensorHandle(Shape{std::ssize(labels)}, labels),
                                               groups, &q, 1, 0, SHEAF_METHOD_LINEAR, 0, out));
  };
  const std::string labelled = " sheaf_quantile_grouped_into: labels: expected ";
  CHECK(grouped(std::vector<int8_t>{0, 3, 1}) ==
        "ARGUMENT" + labelled + "values below the group_count of 3, got 3 at index 1");
  CHECK(grouped(std::vector<uint64_t>{0, 1, UINT64_MAX}) ==
        "ARGUMENT" + labelled + "values below the group_count of 3, got 18446744073709551615 at index 2");
  CHECK(grouped(Shape{0, 2, -1}) ==
        "SHAPE" + labelled + "an element in each group for an integer output, got none in group 1");
  CHECK(grouped(Shape{0, 1}) == "SHAPE" + labelled + "shape [3], got [2]");
  CHECK(grouped(Doubles{0, 1, 2}) == "DTYPE" + labelled + "an integer dtype, got F64");
  CHECK(grouped(Shape{0, 1, 2}, -1) ==
        "ARGUMENT sheaf_quantile_grouped_into: group_count: expected at least 0, got -1");
  CHECK(out.values<int32_t>() == sevens);

  CHECK(rolling(1, 1, 2) == "accepted");
  CHECK(out.values<int32_t>() == std::vector<int32_t>{2, 2, 3});
  CHECK(grouped(Shape{2, 0, 1}) == "accepted");
  CHECK(out.values<int32_t>() == std::vector<int32_t>{2, 4, 1});
}

}  // namespace
}  // namespace sheaf::test
