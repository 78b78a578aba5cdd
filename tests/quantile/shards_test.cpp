// Quantiles over shards against those of the whole.
#include <sheaf/shards.h>

#include <cstring>
#include <numeric>

#include "data.h"
#include "quantile/shards/state.h"
#include "support/catch.h"
#include "support/refusal.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

using Words = std::vector<int64_t>;

// Cuts the last axis of a matrix at these places.
std::vector<TensorHandle> cut(const TensorHandle& x, const Shape& places) {
  const int64_t* strides = sheaf_tensor_strides(x);
  const sheaf_dtype dtype = sheaf_tensor_dtype(x);
  std::vector<TensorHandle> shards;
  for (size_t i = 0; i <= places.size(); ++i) {
    const int64_t first = i == 0 ? 0 : places[i - 1];
    const int64_t length = (i == places.size() ? x.shape()[1] : places[i]) - first;
    shards.emplace_back(x.data<std::byte>() + (length == 0 ? 0 : first * strides[1] * element_bytes(dtype)),
                        dtype, Shape{x.shape()[0], length}, Shape{strides[0], strides[1]});
  }
  return shards;
}

Shape random_places(int64_t count, int64_t length, std::mt19937_64& engine) {
  Shape places(count);
  for (int64_t& place : places) place = engine() % 8 == 0 ? 0 : static_cast<int64_t>(engine() % (length + 1));
  std::ranges::sort(places);
  return places;
}

TensorHandle first_plan(const TensorHandle& x, const Doubles& q, sheaf_method method, uint32_t flags = 0) {
  const int32_t axis = 1;
  TensorHandle plan;
  ok(sheaf_shards_begin(sheaf_tensor_dtype(x), 2, sheaf_tensor_shape(x), q.data(), std::ssize(q), &axis, 1,
                        method, flags, plan.out()));
  return plan;
}

TensorHandle scanned(const TensorHandle& plan, const TensorHandle& shard, int64_t seed = 0) {
  TensorHandle summary;
  ok(sheaf_shards_scan(nullptr, plan, shard, seed, summary.out()));
  return summary;
}

TensorHandle merged(const std::vector<const sheaf_tensor*>& summaries) {
  TensorHandle summary;
  ok(sheaf_shards_merge(summaries.data(), std::ssize(summaries), summary.out()));
  return summary;
}

struct Search {
  TensorHandle plan;
  int32_t done = 0;
  int passes = 0;
  int64_t exchanged_bytes = 0;

  // Merges twice, in different orders and groupings, which must lead to the same plan.
  void pass(const std::vector<TensorHandle>& shards) {
    std::vector<TensorHandle> summaries;
    for (const TensorHandle& shard : shards) {
      summaries.push_back(scanned(plan, shard, std::ssize(summaries)));
      exchanged_bytes += 8 * (plan.size() + summaries.back().size());
    }
    TensorHandle backwards = merged({summaries.back()});
    for (size_t i = summaries.size() - 1; i-- > 0;) backwards = merged({backwards, summaries[i]});
    TensorHandle next, same;
    ok(sheaf_shards_advance(nullptr, plan, merged({summaries.begin(), summaries.end()}), next.out(), &done));
    ok(sheaf_shards_advance(ContextHandle(1), plan, backwards, same.out(), &done));
    REQUIRE((next.values<int64_t>() == same.values<int64_t>()));
    plan = std::move(next);
    ++passes;
  }

  Doubles finish(const std::vector<TensorHandle>& shards) {
    while (done == 0) pass(shards);
    TensorHandle out;
    ok(sheaf_shards_result(plan, out.out()));
    return as_doubles(out);
  }
};

TEST_CASE("shards give the quantiles of the whole, in every dtype, method and layout") {
  std::mt19937_64 engine(20);
  int round = 0;
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_U64; ++dtype) {
    for (const int64_t length : {1, 700, 9000, 40'000}) {
      const Data data(dtype, 11, length, engine);
      const Doubles q = draw_q(++round % 5 == 0 ? 40 : 3, engine);
      const sheaf_method method = 1 + round % SHEAF_METHOD_MIDPOINT;
      const bool skip_nan = round % 7 != 0;
      std::vector<std::byte> storage;
      const TensorHandle x = data.view(layouts_of(data)[round % 3], storage);
      const auto shards = cut(x, random_places(round % 9, length, engine));
      const Doubles expected = quantiles(x, q, {1}, method, skip_nan);
      CAPTURE(dtype, length, q, method, skip_nan);
      for_each_simd_target([&] {
        Search search = {first_plan(x, q, method, skip_nan ? SHEAF_QUANTILE_SKIP_NAN : 0)};
        REQUIRE(first_difference(search.finish(shards), expected) == -1);
        CHECK(search.passes <= 3);
      });
    }
  }
}

TEST_CASE("ordinary data takes three passes, and exchanges under 1% of itself") {
  std::mt19937_64 engine(21);
  for (const Pattern& pattern : patterns()) {
    for (const auto& [dtype, q] :
         {std::pair(SHEAF_F32, Doubles{0.5}), {SHEAF_F64, {0.01, 0.4}}, {SHEAF_U8, {0.6}}}) {
      const int64_t length = 2'000'000 * std::ssize(q);
      const Data data(dtype, 1, length, engine, {pattern});
      std::vector<std::byte> storage;
      const TensorHandle x = data.view({length, 1}, storage);
      Search search = {first_plan(x, q, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN)};
      CAPTURE(pattern.name, dtype);
      REQUIRE(first_difference(search.finish(cut(x, random_places(19, length, engine))),
                               quantiles(x, q, {1}, SHEAF_METHOD_LINEAR, true)) == -1);
      CHECK(search.passes <= 3);
      CHECK(search.exchanged_bytes < length * element_bytes(dtype) / 100);
    }
  }
}

TEST_CASE("a sample that misleads costs only passes") {
  constexpr int64_t kLength = 300'000;
  std::mt19937_64 engine(22);
  const Doubles q = {0, 0.3, 0.5, 1};
  Doubles decoys = patterns()[0].values(kLength, engine);
  if (GENERATE(false, true)) std::ranges::fill(decoys, NAN);
  for (const Pattern& pattern : patterns()) {
    Doubles values = pattern.values(kLength, engine);
    for (double& value : values) value = 5 + value * 1e-12;
    const TensorHandle x({1, kLength}, values);
    Search search = {first_plan(x, q, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN)};
    search.pass(cut(TensorHandle({1, kLength}, decoys), {}));
    CAPTURE(pattern.name);
    CHECK(first_difference(search.finish(cut(x, {1000})), quantiles(x, q, {1}, SHEAF_METHOD_LINEAR, true)) ==
          -1);
    CHECK(search.passes <= 12);
  }
}

TEST_CASE("shards keep a zero's sign, exact integers, the shape of the result, and empty slices") {
  const TensorHandle zeros({1, 5000}, Doubles(5000, -0.0));
  CHECK(std::signbit(Search{first_plan(zeros, {0.5}, SHEAF_METHOD_LINEAR)}.finish(cut(zeros, {7}))[0]));

  const TensorHandle times({2, 2}, Words{INT64_MAX, INT64_MAX - 2, INT64_MIN, INT64_MIN + 4});
  Search search = {first_plan(times, {0.5}, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_KEEP_DIMS)};
  search.finish(cut(times, {1}));
  const TensorHandle out(SHEAF_I64, {1, 2, 1});
  ok(sheaf_shards_result_into(search.plan, out));
  CHECK(out.values<int64_t>() == Words{INT64_MAX - 1, INT64_MIN + 2});

  const TensorHandle empty(SHEAF_F32, {1, 0}), none(SHEAF_F32, {0, 5000});
  CHECK(std::isnan(Search{first_plan(empty, {0.5}, SHEAF_METHOD_LINEAR)}.finish(cut(empty, {}))[0]));
  CHECK(Search{first_plan(none, {0.5}, SHEAF_METHOD_LINEAR)}.finish(cut(none, {})).empty());
}

TEST_CASE("misuse of shards is refused") {
  const TensorHandle x(SHEAF_F32, {2, 5000});
  const auto shards = cut(x, {2000});
  const TensorHandle plan = first_plan(x, {0.5}, SHEAF_METHOD_LINEAR);
  const TensorHandle other = first_plan(x, {0.6}, SHEAF_METHOD_LINEAR);
  const TensorHandle part = scanned(plan, shards[0]), foreign = scanned(other, x);
  TensorHandle out;
  int32_t done = 0;
  const auto scan = [&](const TensorHandle& state, const TensorHandle& shard) {
    return refusal(sheaf_shards_scan(nullptr, state, shard, 0, out.out()));
  };
  const auto advance = [&](const TensorHandle& summary) {
    return refusal(sheaf_shards_advance(nullptr, plan, summary, out.out(), &done));
  };
  CHECK(scan(plan, TensorHandle(SHEAF_F64, {2, 5})) ==
        "DTYPE sheaf_shards_scan: shard: expected dtype F32, got F64");
  CHECK(scan(plan, TensorHandle(SHEAF_F32, {1, 5})) ==
        "SHAPE sheaf_shards_scan: shard: expected a part of shape [2, 5000] along its reduced axes, got [1, "
        "5]");
  CHECK(scan(part, x) ==
        "ARGUMENT sheaf_shards_scan: plan: expected a plan from this version of sheaf, got another vector");
  CHECK(advance(part) ==
        "ARGUMENT sheaf_shards_advance: summary: expected shards with 5000 elements of each slice, got 2000");
  CHECK(advance(foreign) ==
        "ARGUMENT sheaf_shards_advance: summary: expected a summary of this plan, got one of another");
  const sheaf_tensor* both[] = {part, foreign};
  CHECK(refusal(sheaf_shards_merge(both, 2, out.out())) ==
        "ARGUMENT sheaf_shards_merge: summaries: expected summaries of one plan, got those of two");
  CHECK(refusal(sheaf_shards_result(plan, out.out())) ==
        "ARGUMENT sheaf_shards_result: plan: expected a finished one, got one that needs a pass");
  Search search = {first_plan(x, {0.5}, SHEAF_METHOD_LINEAR)};
  search.finish(shards);
  CHECK(scan(search.plan, x) ==
        "ARGUMENT sheaf_shards_scan: plan: expected one that needs a pass, got a finished one");
}

// The state with another word, and a checksum that fits.
TensorHandle resealed(Words words, size_t index, int64_t value) {
  words[index] = value;
  quantile::shards::WordWriter writer({words[0], ""});
  for (size_t i = 1; i + 1 < words.size(); ++i) writer.put(words[i]);
  Output out(true);
  writer.finish("", out);
  std::memcpy(words.data(), out.tensor()->data(), 8 * words.size());
  return {Shape{std::ssize(words)}, words};
}

TEST_CASE("damaged state is refused, and does no harm even with a checksum that fits") {
  std::mt19937_64 engine(23);
  const TensorHandle x({1, 3000}, patterns()[9].values(3000, engine));
  Search search = {first_plan(x, {0.5, 1}, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_SKIP_NAN)};
  const auto check_damage = [&](const TensorHandle& state, const auto& use) {
    const Words words = state.values<int64_t>();
    for (size_t i = 0; i < words.size(); ++i) {
      Words flipped = words;
      flipped[i] ^= int64_t{1} << engine() % 63;
      REQUIRE(use(TensorHandle(Shape{std::ssize(words)}, flipped)) == SHEAF_ERROR_ARGUMENT);
      REQUIRE(use(TensorHandle(state.data<void>(), SHEAF_I64, {static_cast<int64_t>(i)})) ==
              SHEAF_ERROR_ARGUMENT);
      for (const int64_t value :
           {flipped[i], words[i] ^ 1, words[i] ^ 16, int64_t{0}, int64_t{-1}, INT64_MAX}) {
        REQUIRE(use(resealed(words, i, value)) <= SHEAF_ERROR_TOO_LARGE);
      }
    }
  };
  TensorHandle summary, out;
  int32_t done = 0;
  while (search.done == 0) {
    check_damage(search.plan, [&](const TensorHandle& plan) {
      const sheaf_status status = sheaf_shards_scan(nullptr, plan, x, 0, summary.out());
      return status != SHEAF_OK ? status : sheaf_shards_advance(nullptr, plan, summary, out.out(), &done);
    });
    check_damage(scanned(search.plan, x), [&](const TensorHandle& damaged) {
      return sheaf_shards_advance(nullptr, search.plan, damaged, out.out(), &done);
    });
    search.pass(cut(x, {}));
  }
  check_damage(search.plan, [&](const TensorHandle& plan) { return sheaf_shards_result(plan, out.out()); });
}

}  // namespace
}  // namespace sheaf::test
