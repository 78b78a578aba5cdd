// A sample cuts the keys into buckets of about equal count. One pass weighs the buckets and notes each
// element's, a second collects the elements of those in which a q is reached, and selection finishes. Each
// stretch of the slice is summed by itself, and the stretches depend on the length alone, so threads change
// no sum.
#include "quantile/weighted/buckets.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/selection/selection.h"
#include "quantile/sieve/regions.h"

namespace sheaf::quantile {
namespace {

// A bucket is a byte, and a frequent key takes two.
constexpr int64_t kSplitters = 127;
constexpr int64_t kBucketCount = 256;
constexpr uint8_t kLeftOut = kBucketCount - 1;

struct Tally {
  double weights[kBucketCount];
  int64_t counts[kBucketCount];
  double common_weight;  // of all that take part: 0 before the first, and NaN once two differ

  void compare(double weight) {
    if (weight == 0 || weight == common_weight) return;
    common_weight = common_weight == 0 ? weight : std::numeric_limits<double>::quiet_NaN();
  }
};

template <class Key>
class Buckets {
 public:
  Buckets(const WeightedSlice<Key>& slice, int threads, Scratch& scratch)
      : slice_(slice),
        threads_(threads),
        length_(slice.weights.length()),
        stretches_(weighted_stretches(length_)),
        buckets_(scratch.take<uint8_t>(length_)),
        tallies_(scratch.take<Tally>(stretches_)) {
    place();
  }

  // Returns whether there is a NaN.
  bool weigh() {
    const bool has_nan = weigh_stretches();
    scale_ = WeightScale(whole_.common_weight > 0, total());
    if (scale_.are_equal()) {
      std::ranges::transform(whole_.counts, whole_.weights,
                             [](int64_t count) { return static_cast<double>(count); });
    } else if (!scale_.changes_nothing()) {
      weigh_stretches();
    }
    return has_nan;
  }

  void pick(std::span<const double> q, std::span<const int64_t> order, const Picks<Key>& picks,
            Scratch& scratch) {
    size_t end = bucket_count_;
    while (end > 0 && whole_.counts[end - 1] == 0) --end;
    if (end == 0) return picks.set_nan(0);
    const WeightedSelector<Key> selector(q, picks, total(), scale_);

    Sought sought[kBucketCount];
    int64_t sought_count = 0;
    int64_t kept = 0;
    double before = 0;
    for (size_t bucket = 0; !order.empty(); before += whole_.weights[bucket++]) {
      if (whole_.counts[bucket] == 0) continue;
      const size_t reached =
          bucket + 1 == end ? order.size() : selector.reached(order, before + whole_.weights[bucket]);
      if (bounds_[bucket] == (bucket == 0 ? kLowest<Key> : bounds_[bucket - 1] + 1)) {
        selector.settle(order.first(reached), bounds_[bucket]);
      } else if (reached != 0) {
        sought[sought_count++] = {bucket, {kept, whole_.counts[bucket]}, order.first(reached), before};
        kept += whole_.counts[bucket];
      }
      order = order.subspan(reached);
    }

    auto* items = scratch.take<WeightedKey<Key>>(kept);
    if (kept != 0) collect({sought, sought + sought_count}, items);
    parallel_for(threads_, sought_count, [&](int64_t i) {
      selector.select({items + sought[i].items.first, items + sought[i].items.end()}, sought[i].order,
                      sought[i].before);
    });
  }

 private:
  struct Sought {
    size_t bucket;
    Interval items;
    std::span<const int64_t> order;  // of the q that it reaches
    double before;                   // the weight of the lower buckets
  };

  double total() const { return std::accumulate(whole_.weights, whole_.weights + bucket_count_, 0.0); }

  void place() {
    constexpr int64_t kSampledPerBucket = 16;
    Key sample[(kSplitters + 1) * kSampledPerBucket];
    slice_.reader.read_sample(slice_.index, {0, length_}, Random(0), sample);
    int64_t ranks[kSplitters];
    for (int64_t i = 0; i < kSplitters; ++i) ranks[i] = (i + 1) * kSampledPerBucket;
    Key splitters[kSplitters];
    select<Key>({sample, ranks, splitters});

    const auto close_at = [&](Key bound) {
      if (bucket_count_ == 0 || bound > bounds_[bucket_count_ - 1]) bounds_[bucket_count_++] = bound;
    };
    for (int64_t i = 0; i < kSplitters; ++i) {
      const bool is_frequent = i + 1 < kSplitters && splitters[i + 1] == splitters[i];
      if (is_frequent && splitters[i] != kLowest<Key>) close_at(key_below(splitters[i]));
      close_at(splitters[i]);
    }
    close_at(kHighest<Key>);
  }

  bool weigh_stretches() {
    std::atomic<bool> has_nan = false;
    parallel_for(threads_, stretches_, [&](int64_t stretch) {
      Tally tally = {};
      const auto weigh = [&, scale = scale_](const WeightedBuffer<Key> buffer) {
        uint8_t* buckets = buckets_ + buffer.first;
        for_each_region<Key, Key>({bounds_, bucket_count_}, buffer.keys,
                                  [=, &tally](size_t i, size_t region) {
                                    const size_t bucket = (region | (buffer.takes_part(i) - 1)) & kLeftOut;
                                    buckets[i] = static_cast<uint8_t>(bucket);
                                    tally.weights[bucket] += scale(buffer.weights[i]);
                                    ++tally.counts[bucket];
                                  });
        for (size_t i = 0; i < buffer.keys.size() && !std::isnan(tally.common_weight); ++i) {
          if (buckets[i] != kLeftOut) tally.compare(buffer.weights[i]);
        }
        checkpoint();
      };
      if (slice_.for_each_buffer(even_part(length_, stretches_, stretch), weigh)) has_nan = true;
      tallies_[stretch] = tally;
    });
    whole_ = {};
    for (const Tally& tally : std::span(tallies_, stretches_)) {
      for (size_t bucket = 0; bucket < bucket_count_; ++bucket) {
        whole_.weights[bucket] += tally.weights[bucket];
        whole_.counts[bucket] += tally.counts[bucket];
      }
      whole_.compare(tally.common_weight);
    }
    return has_nan;
  }

  // In the order of the slice. Each stretch's counts turn into the places of its items.
  void collect(std::span<const Sought> sought, WeightedKey<Key>* items) {
    bool is_sought[kBucketCount] = {};
    for (const Sought& some : sought) {
      is_sought[some.bucket] = true;
      int64_t place = some.items.first;
      for (Tally& tally : std::span(tallies_, stretches_))
        place += std::exchange(tally.counts[some.bucket], place);
    }
    parallel_for(threads_, stretches_, [&](int64_t stretch) {
      int64_t* next = tallies_[stretch].counts;
      slice_.for_each_buffer(even_part(length_, stretches_, stretch), [&](const WeightedBuffer<Key> buffer) {
        const uint8_t* buckets = buckets_ + buffer.first;
        uint16_t found[kWeightsPerBuffer];
        size_t count = 0;
        for (size_t i = 0; i < buffer.keys.size(); count += is_sought[buckets[i++]] ? 1 : 0) {
          found[count] = static_cast<uint16_t>(i);
        }
        for (const uint16_t i : std::span(found, count))
          items[next[buckets[i]]++] = {buffer.keys[i], scale_(buffer.weights[i])};
        checkpoint();
      });
    });
  }

  const WeightedSlice<Key>& slice_;
  int threads_;
  int64_t length_, stretches_;
  uint8_t* buckets_;  // of each element
  Tally* tallies_;    // of each stretch
  Tally whole_;
  WeightScale scale_;
  Key bounds_[kBucketCount];  // the greatest key of each bucket
  size_t bucket_count_ = 0;
};

}  // namespace

template <class Key>
void pick_by_buckets(const WeightedSlice<Key>& slice, const Definition& definition,
                     std::span<const int64_t> order, const Picks<Key>& picks, int threads) {
  Scratch scratch;
  Buckets<Key> buckets(slice, threads, scratch);
  if (buckets.weigh() && !definition.skip_nan) return picks.set_nan(0);
  buckets.pick(definition.q, order, picks, scratch);
}

template void pick_by_buckets(const WeightedSlice<int32_t>&, const Definition&, std::span<const int64_t>,
                              const Picks<int32_t>&, int);
template void pick_by_buckets(const WeightedSlice<int64_t>&, const Definition&, std::span<const int64_t>,
                              const Picks<int64_t>&, int);

}  // namespace sheaf::quantile
