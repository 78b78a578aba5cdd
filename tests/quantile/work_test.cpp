// Shows that selection is bounded, that a sieve keeps little, and that no result depends on a sample.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "quantile/kernels.h"
#include "quantile/sieve/brackets.h"
#include "quantile/slices/reader.h"
#include "support/catch.h"
#include "support/handles.h"
#include "support/patterns.h"
#include "support/simd_targets.h"

namespace sheaf::quantile {
namespace {

using Doubles = std::vector<double>;
using Ranks = std::vector<int64_t>;

Doubles keys_of(const test::Pattern& pattern, int64_t count) {
  std::mt19937_64 engine(count);
  Doubles keys = pattern.values(count, engine);
  kernels_for<double>().replace_nans(keys.data(), count);
  return keys;
}

Doubles sorted(Doubles keys) {
  std::sort(keys.begin(), keys.end());
  return keys;
}

// The positions that an attempt samples in a slice of this length.
Doubles sampled_positions(int64_t length, int64_t size, int attempt) {
  Doubles positions(length);
  std::iota(positions.begin(), positions.end(), 0);
  const int64_t shape[] = {length};
  const Tensor x(positions.data(), SHEAF_F64, Extents(shape), nullptr, Tensor::Access::kRead);
  const Slices slices(x, AxisSet(1), Order::kOfMemory, Order::kOfMemory);
  Doubles sample(size);
  KeyReader<double>(slices).read_sample(0, {0, length}, Random(attempt), sample);
  return sample;
}

TEST_CASE("selection finds its ranks in any order, whenever its guard turns it to sorting") {
  constexpr int64_t kCount = 1 << 12;
  Ranks all(kCount);
  std::iota(all.begin(), all.end(), 0);
  for (const test::Pattern& pattern : test::patterns()) {
    const Doubles keys = keys_of(pattern, kCount);
    const Doubles in_order = sorted(keys);
    for (const Ranks& ranks : {Ranks{kCount / 2 - 1, kCount / 2}, Ranks{0, kCount / 4, kCount - 1}, all}) {
      Doubles expected(ranks.size());
      std::ranges::transform(ranks, expected.begin(), [&](int64_t rank) { return in_order[rank]; });
      for (const int allowance : {0, 1, 3, Guard<double>::for_count(kCount).allowance}) {
        CAPTURE(pattern.name, ranks.size(), allowance);
        test::for_each_simd_target([&] {
          Doubles spent = keys;
          Doubles values(ranks.size());
          kernels_for<double>().select({spent, ranks, values.data()}, {kHighest<double>, allowance});
          REQUIRE((values == expected));
          // Keys that descend need no sorting.
          if (allowance == 0 && pattern.name != "reversed") REQUIRE((spent == in_order));
        });
      }
    }
  }
}

// Sorting a range would leave its keys in another order than partitions do.
TEST_CASE("no order of the keys exhausts selection's allowance") {
  constexpr int64_t kCount = 1 << 16;
  const Ranks ranks = {0, kCount / 4, kCount / 2, kCount - 1};
  for (const test::Pattern& pattern : test::patterns()) {
    CAPTURE(pattern.name);
    test::for_each_simd_target([&] {
      Doubles guarded = keys_of(pattern, kCount);
      Doubles unguarded = guarded;
      double values[4];
      select<double>({guarded, ranks, values});
      kernels_for<double>().select({unguarded, ranks, values}, {kHighest<double>, kCount});
      CHECK((guarded == unguarded));
    });
  }
}

TEST_CASE("a sieve catches its ranks and keeps little, in any order") {
  constexpr int64_t kCount = 1 << 20;
  const Doubles q = {0.001, 0.5, 0.9};
  const Doubles positions = sampled_positions(kCount, sample_size(kCount, std::ssize(q)), 0);
  auto patterns = test::patterns();
  patterns.push_back({"period of the sampling", [](int64_t i, int64_t n, double) {
                        static const int64_t stride = n / sample_size(n, 3);
                        return test::ratio(i % stride, stride);
                      }});
  for (const test::Pattern& pattern : patterns) {
    CAPTURE(pattern.name);
    Doubles keys = keys_of(pattern, kCount);
    Doubles sample(positions.size());
    std::ranges::transform(positions, sample.begin(),
                           [&](double at) { return keys[static_cast<size_t>(at)]; });
    const auto numbers_in = [](const Doubles& all) {
      return std::ssize(all) - std::ranges::count(all, kHighest<double>);
    };
    Ranks ranks(q.size());
    for (size_t i = 0; i < q.size(); ++i)
      ranks[i] = std::llround(q[i] * static_cast<double>(numbers_in(keys)));

    Sieve<double> sieve;
    sieve.bracket(sample, numbers_in(sample), q, kCount, false);
    int64_t up_to[kMostCuts] = {};
    Lookahead nothing;
    CHECK(kernels_for<double>().filter({keys, sieve.cuts(), false, nothing}, up_to) <= sieve.capacity());
    CHECK(sieve.capacity() < kCount / 12);
    double values[3];
    int64_t kept_ranks[3];
    double* destinations[3];
    CHECK(sieve.resolve(up_to, ranks, values, kept_ranks, destinations) >= 0);
  }
}

TEST_CASE("eight q of 10^8 keys keep under 4.5% of them") {
  constexpr int64_t kCount = 100'000'000;
  const Doubles q = {0.43, 0.45, 0.47, 0.49, 0.51, 0.53, 0.55, 0.57};  // the widest brackets that stay apart
  Doubles sample = keys_of(test::patterns()[0], sample_size(kCount, std::ssize(q)));
  Sieve<double> sieve;
  sieve.bracket(sample, std::ssize(sample), q, kCount, false);
  CHECK(test::ratio(sieve.capacity(), kCount) < 0.045);
}

TEST_CASE("samples that mislead cost only time") {
  constexpr int64_t kCount = 200'001;
  // Low keys in the sample lead the brackets astray. Keys spread wide make them catch too much.
  const bool spread = GENERATE(false, true);
  Doubles x = keys_of(test::patterns()[0], kCount);
  for (int attempt = 0; attempt < kSieveAttempts; ++attempt) {
    for (const double at : sampled_positions(kCount, sample_size(kCount, 1), attempt)) {
      x[static_cast<size_t>(at)] = spread ? 1000 * (at - kCount / 2.0) : -at;
    }
    const double q = 0.5;
    test::TensorHandle out;
    test::ok(sheaf_quantile(nullptr, test::TensorHandle(test::Shape{kCount}, x), &q, 1, nullptr,
                            SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0, out.out()));
    CAPTURE(spread, attempt);
    CHECK(out.values<double>()[0] == sorted(x)[kCount / 2]);
  }
}

TEST_CASE("a sample that hides crowded bins costs only time") {
  constexpr int64_t kCount = 20'001;
  // The other keys share one bin: among the sample's, or beyond them.
  const double offset = GENERATE(5000.0, -1e9, 1e9);
  Doubles x = keys_of(test::patterns()[0], kCount);
  for (double& key : x) key += offset;
  for (const double at : sampled_positions(kCount, kBinSample, 0)) x[static_cast<size_t>(at)] = at;
  const Doubles q = {0.25, 0.5, 0.75};
  test::TensorHandle out;
  test::ok(sheaf_quantile(nullptr, test::TensorHandle(test::Shape{kCount}, x), q.data(), 3, nullptr,
                          SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0, out.out()));
  x = sorted(x);
  CHECK(out.values<double>() == Doubles{x[5000], x[10000], x[15000]});
}

}  // namespace
}  // namespace sheaf::quantile
