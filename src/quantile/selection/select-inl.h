// Finds the keys of several ranks in one array.
//
// Hoare's selection, following each side that holds a wanted rank. The pivot comes from a sample, and leans
// towards the ranks so that little is left (Floyd and Rivest, 1975).
#if defined(SHEAF_QUANTILE_SELECT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_SELECT_INL_H
#undef SHEAF_QUANTILE_SELECT_INL_H
#else
#define SHEAF_QUANTILE_SELECT_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "core/threads/checkpoint.h"
#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"
#include "quantile/sampling.h"
#include "quantile/selection/partition-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// A few keys, ranked by comparing all pairs: quadratic, but without a branch or a shuffle.
template <class Key, int64_t kSize>
class EnumerationSort {
 public:
  // Takes `count` keys from keys[first] on. All kSize places can be read.
  HWY_INLINE EnumerationSort(const Key* keys, int64_t first, int64_t count) {
    using Count = hn::TFromD<CountTag<Key>>;
    const CountTag<Key> tag;
    HWY_UNROLL(4)
    for (int64_t v = 0; v < kVectors; ++v) {
      keys_[v] = hn::LoadU(Tag<Key>(), keys + v * kLanes<Key>);
      // The other places start with too many smaller keys ever to be chosen.
      const auto index = hn::Add(hn::Iota(tag, 0), hn::Set(tag, static_cast<Count>(v * kLanes<Key> - first)));
      const auto outside =
          hn::Or(hn::Lt(index, hn::Zero(tag)), hn::Gt(index, hn::Set(tag, static_cast<Count>(count - 1))));
      smaller_[v] = hn::IfThenElseZero(outside, hn::Set(tag, kSize));
    }
    for (int64_t i = first; i < first + count; ++i) {
      const auto other = hn::Set(Tag<Key>(), keys[i]);
      for (int64_t v = 0; v < kVectors; ++v) {
        smaller_[v] = plus_one_if<Key>(hn::Gt(keys_[v], other), smaller_[v]);
      }
    }
  }

  // The greatest key that has at most `rank` smaller ones.
  HWY_INLINE Key at(int64_t rank) const {
    const Tag<Key> tag;
    const auto most = hn::Set(CountTag<Key>(), static_cast<hn::TFromD<CountTag<Key>>>(rank));
    auto greatest = hn::Set(tag, kLowest<Key>);
    for (int64_t v = 0; v < kVectors; ++v) {
      const auto too_great = hn::RebindMask(tag, hn::Gt(smaller_[v], most));
      greatest = hn::Max(greatest, hn::IfThenElse(too_great, hn::Set(tag, kLowest<Key>), keys_[v]));
    }
    return hn::GetLane(hn::MaxOfLanes(tag, greatest));
  }

 private:
  static constexpr int64_t kVectors = kSize / kLanes<Key>;

  Vector<Key> keys_[kVectors];
  Counts<Key> smaller_[kVectors];
};

template <class Key>
class Selector {
 public:
  static constexpr int64_t kLeaf = leaf_keys(kLanes<Key>);

  // Needs at least kLeaf keys.
  explicit Selector(const Selection<Key>& selection) : job_(selection), random_(selection.keys.size()) {}

  void run(Guard<Key> guard) {
    const int64_t count = std::ssize(job_.keys);
    const bool ascends = job_.keys.front() <= job_.keys.back();
    if (!is_monotone(ascends)) return descend(0, count, 0, std::ssize(job_.ranks), guard);
    for (size_t i = 0; i < job_.ranks.size(); ++i) {
      job_.values[i] = job_.keys[ascends ? place_of(i) : count - 1 - place_of(i)];
    }
  }

 private:
  static constexpr int64_t kSample = 16;

  struct Range {
    int64_t begin, end;                // of the keys
    int64_t first_wanted, end_wanted;  // of the ranks that lie among them

    int64_t size() const { return end - begin; }
  };

  struct Pivot {
    Key key;
    bool is_frequent;
  };

  int64_t place_of(int64_t wanted) const { return job_.ranks[wanted] - job_.first_rank; }

  // Stops at the first key out of order, so it costs little unless it saves everything.
  HWY_INLINE bool is_monotone(bool ascends) const {
    const Tag<Key> tag;
    const Key* smaller = job_.keys.data() + (ascends ? 0 : 1);
    const Key* greater = job_.keys.data() + (ascends ? 1 : 0);
    const int64_t last = std::ssize(job_.keys) - 1 - kLanes<Key>;
    const auto in_order = [&](int64_t i) HWY_ATTR {
      return hn::AllFalse(tag, hn::Gt(hn::LoadU(tag, smaller + i), hn::LoadU(tag, greater + i)));
    };
    for (int64_t i = 0; i < last; i += kLanes<Key>) {
      if (!in_order(i)) return false;
      if (i % kMostKeysPerTask == 0) checkpoint();
    }
    return in_order(last);
  }

  // The range comes apart, in registers: a struct would pass through memory and stall.
  void descend(int64_t begin, int64_t end, int64_t first_wanted, int64_t end_wanted, Guard<Key> guard) {
    Range range = {begin, end, first_wanted, end_wanted};
    while (range.first_wanted < range.end_wanted) {
      if (range.size() <= kLeaf) return finish_leaf(range);
      if (range.size() >= kKeysPerTask) checkpoint();
      if (!guard.allows_partition()) return finish_by_sorting(range);
      const auto [pivot, is_frequent] = choose_pivot(range);
      if (is_frequent && range.size() <= kMostCountedKeys && settle_ties(range, pivot, guard)) continue;
      const bool at_ceiling = guard.splits_off_ties(pivot);
      if (at_ceiling && all_equal(range, pivot))
        return finish_equal(range.first_wanted, range.end_wanted, pivot);
      const Key bound = guard.bound_for(pivot);
      const int64_t middle = part(range, bound, at_ceiling);
      int64_t middle_wanted = range.first_wanted;
      while (middle_wanted < range.end_wanted && place_of(middle_wanted) < middle) ++middle_wanted;

      if (at_ceiling) {
        finish_equal(middle_wanted, range.end_wanted, pivot);
      } else if (middle_wanted == range.first_wanted) {
        range.begin = middle;
        continue;
      } else if (middle_wanted < range.end_wanted) {
        descend(middle, range.end, middle_wanted, range.end_wanted, guard);
      }
      range = {range.begin, middle, range.first_wanted, middle_wanted};
      guard = guard.up_to(bound);
    }
  }

  // Counts the keys above a frequent one, and its equals. If these settle all the ranks on one side or both,
  // nothing needs to be parted: it keeps any other side, narrows the range to that, and returns true.
  HWY_INLINE bool settle_ties(Range& range, Key pivot, Guard<Key>& guard) {
    const std::span<Key> keys = job_.keys.subspan(range.begin, range.size());
    const int64_t ties_end = range.end - count_above<Key>(keys, pivot);
    const bool needs_high = place_of(range.end_wanted - 1) >= ties_end;
    const int64_t first = place_of(range.first_wanted);
    const bool none_below = first >= ties_end || pivot == kLowest<Key>;
    const int64_t ties_begin =
        none_below ? range.begin : range.end - count_above<Key>(keys, key_below(pivot));
    const bool needs_low = first < ties_begin;
    if (needs_low && needs_high) return false;

    int64_t first_tied = range.first_wanted;
    while (first_tied < range.end_wanted && place_of(first_tied) < ties_begin) ++first_tied;
    int64_t end_tied = first_tied;
    while (end_tied < range.end_wanted && place_of(end_tied) < ties_end) ++end_tied;
    finish_equal(first_tied, end_tied, pivot);
    if (needs_low) {
      keep_side<false>(keys, key_below(pivot));
      range = {range.begin, ties_begin, range.first_wanted, first_tied};
      guard = guard.up_to(key_below(pivot));
    } else {
      if (needs_high) keep_side<true>(keys, pivot);
      range = {ties_end, range.end, end_tied, range.end_wanted};
    }
    return true;
  }

  // Returns where the keys above `bound` begin. Where the ranks lie close together, they seldom part, so a
  // quick count usually shows that one side can be dropped.
  HWY_INLINE int64_t part(const Range& range, Key bound, bool high_is_known) {
    const std::span<Key> keys = job_.keys.subspan(range.begin, range.size());
    const int64_t first = place_of(range.first_wanted);
    const int64_t last = place_of(range.end_wanted - 1);
    if (range.size() <= kMostCountedKeys && (high_is_known || last - first < range.size() / 4)) {
      const int64_t middle = range.end - count_above<Key>(keys, bound);
      if (first >= middle) {
        if (!high_is_known) keep_side<true>(keys, bound);
        return middle;
      }
      if (last < middle || high_is_known) {
        keep_side<false>(keys, bound);
        return middle;
      }
    }
    return range.begin + partition(keys, bound);
  }

  // The sample's median, unless all the ranks lie to one side of it: then about a standard deviation past
  // them. The sample is evenly spaced from a random start. At worst, on periodic keys, it is as good as one
  // random key.
  HWY_INLINE Pivot choose_pivot(const Range& range) {
    const int64_t spacing = range.size() / kSample;
    const Key* first = &job_.keys[range.begin + random_.below(range.size() - (kSample - 1) * spacing)];
    Key sample[kSample];
    for (int64_t i = 0; i < kSample; ++i) sample[i] = first[i * spacing];
    const int64_t from_begin = place_of(range.end_wanted - 1) - range.begin;
    const int64_t from_end = range.end - 1 - place_of(range.first_wanted);
    const float expected = static_cast<float>(std::min(from_begin, from_end)) / static_cast<float>(spacing);
    const int64_t depth = std::min(static_cast<int64_t>(expected + std::sqrt(expected) + 1), kSample / 2 - 1);
    const Key pivot = EnumerationSort<Key, kSample>(sample, 0, kSample)
                          .at(from_begin < from_end ? depth : kSample - 1 - depth);
    return {pivot, std::count(sample, sample + kSample, pivot) > 1};
  }

  // Stops at the first smaller key, so it costs little unless it saves a partition.
  HWY_INLINE bool all_equal(const Range& range, Key greatest) {
    const Tag<Key> tag;
    const auto ceiling = hn::Set(tag, greatest);
    for (int64_t i = range.begin; i < range.end; i += kLeaf) {
      const Key* keys = &job_.keys[std::min(i, range.end - kLeaf)];
      auto least = ceiling;
      for (int64_t k = 0; k < kLeaf; k += kLanes<Key>) least = hn::Min(least, hn::LoadU(tag, keys + k));
      if (!hn::AllTrue(tag, hn::Eq(least, ceiling))) return false;
      if ((i - range.begin) % kMostKeysPerTask == 0) checkpoint();
    }
    return true;
  }

  HWY_INLINE void finish_leaf(const Range& range) {
    const Key* keys = &job_.keys[std::min(range.begin, std::ssize(job_.keys) - kLeaf)];
    const EnumerationSort<Key, kLeaf> leaf(keys, &job_.keys[range.begin] - keys, range.size());
    for (int64_t i = range.first_wanted; i < range.end_wanted; ++i) {
      job_.values[i] = leaf.at(place_of(i) - range.begin);
    }
  }

  HWY_INLINE void finish_equal(int64_t first_wanted, int64_t end_wanted, Key key) {
    std::fill(job_.values + first_wanted, job_.values + end_wanted, key);
  }

  HWY_INLINE void finish_by_sorting(const Range& range) {
    sort_keys(job_.keys.subspan(range.begin, range.size()));
    for (int64_t i = range.first_wanted; i < range.end_wanted; ++i) job_.values[i] = job_.keys[place_of(i)];
  }

  Selection<Key> job_;
  Random random_;
};

template <class Key>
void select(const Selection<Key>& selection, Guard<Key> guard) {
  constexpr int64_t kLeaf = Selector<Key>::kLeaf;
  Selection<Key> job = selection;
  Key padded[kLeaf];
  if (std::ssize(job.keys) < kLeaf) {
    std::fill(std::copy(job.keys.begin(), job.keys.end(), padded), padded + kLeaf, kHighest<Key>);
    job.keys = padded;
  }
  Selector<Key>(job).run(guard);
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
