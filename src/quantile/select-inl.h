// Finds the keys of several ranks in one array.
//
// Hoare's selection, following each side that holds a wanted rank. The pivot comes from a sample, and leans
// towards the ranks so that little is left (Floyd and Rivest, 1975). The partition is by vectors and in place
// (Bramas, 2017). A range that outlasts its allowance of partitions is sorted, which bounds the work by
// O(n log n) (Musser, 1997).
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

#include "quantile/kernels.h"
#include "quantile/random.h"
#include "quantile/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantiles::HWY_NAMESPACE {

// A few keys, ranked by comparing all pairs: quadratic, but without a branch or a shuffle.
template <class Key, int64_t kSize>
class Handful {
 public:
  HWY_INLINE explicit Handful(const Key* keys) {
    HWY_UNROLL(4)
    for (int64_t v = 0; v < kVectors; ++v) {
      keys_[v] = hn::LoadU(Tag<Key>(), keys + v * kLanes<Key>);
      smaller_[v] = hn::Zero(CountTag<Key>());
    }
    for (int64_t i = 0; i < kSize; ++i) {
      const auto other = hn::Set(Tag<Key>(), keys[i]);
      for (int64_t v = 0; v < kVectors; ++v) {
        smaller_[v] = hn::Sub(smaller_[v], minus_one_if<Key>(hn::Gt(keys_[v], other)));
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

// Writes keys up to a bound forwards from `low_end`, and the others backwards from `high_begin`. Both stores
// are of whole vectors, so each end needs a vector of free room.
template <class Key>
struct TwoEnds {
  Key* low_end;
  Key* high_begin;

  HWY_INLINE void put(Vector<Key> keys, hn::Mask<Tag<Key>> high, int64_t count = kLanes<Key>) {
    const int64_t highs = split<Key>(keys, high);
    hn::StoreU(keys, Tag<Key>(), low_end);
    hn::StoreU(keys, Tag<Key>(), high_begin - kLanes<Key>);
    low_end += count - highs;
    high_begin -= highs;
  }

  HWY_INLINE void put_vectors(const Key* from, int64_t step, int64_t vectors, Vector<Key> bound) {
    HWY_UNROLL(2)
    for (int64_t v = 0; v < vectors; ++v) {
      const auto keys = hn::LoadU(Tag<Key>(), from + v * step);
      put(keys, hn::Gt(keys, bound));
    }
  }
};

// Setting aside a block from each end makes room there. Reading on at the end with less room then keeps a
// block's worth free at the other. Needs two vectors of keys.
template <class Key>
int64_t partition(std::span<Key> keys, Key bound) {
  constexpr int64_t kN = kLanes<Key>;
  constexpr int64_t kBlockVectors = 16;  // the choice of an end waits for the counts, so it is made seldom
  const Tag<Key> tag;
  const auto bounds = hn::Set(tag, bound);
  const int64_t odd = std::ssize(keys) % kN;
  const int64_t held = std::min(std::ssize(keys) / kN, 2 * kBlockVectors);

  TwoEnds<Key> ends = {keys.data(), keys.data() + keys.size()};
  const auto odd_keys = hn::LoadU(tag, keys.data());
  Key* unread = ends.low_end + odd;
  Key* unread_end = ends.high_begin;
  HWY_ALIGN Key aside[2 * kBlockVectors * kN];
  for (int64_t v = 0; v < held; v += 2) {
    hn::Store(hn::LoadU(tag, unread), tag, aside + v * kN);
    hn::Store(hn::LoadU(tag, unread_end - kN), tag, aside + (v + 1) * kN);
    unread += kN;
    unread_end -= kN;
  }
  while (unread < unread_end) {
    const int64_t vectors = std::min(kBlockVectors, (unread_end - unread) / kN);
    const bool forwards = unread - ends.low_end <= ends.high_begin - unread_end;
    ends.put_vectors(forwards ? unread : unread_end - kN, forwards ? kN : -kN, vectors, bounds);
    unread += forwards ? vectors * kN : 0;
    unread_end -= forwards ? 0 : vectors * kN;
  }
  // After the odd keys the room is whole vectors, so that the last two stores coincide.
  ends.put(odd_keys, hn::And(hn::Gt(odd_keys, bounds), hn::FirstN(tag, odd)), odd);
  ends.put_vectors(aside, kN, held, bounds);
  return ends.low_end - keys.data();
}

template <class Key>
class Selector {
 public:
  // A range of this many keys is cheaper to rank whole than to partition.
  static constexpr int64_t kLeaf = std::max<int64_t>(16, 4 * kLanes<Key>);

  // Needs at least kLeaf keys.
  explicit Selector(const Selection<Key>& selection) : job_(selection), random_(selection.keys.size()) {}

  int64_t run(int partitions_per_bit) {
    const int allowance = partitions_per_bit * static_cast<int>(std::bit_width(job_.keys.size()));
    descend(0, std::ssize(job_.keys), 0, std::ssize(job_.ranks), kHighest<Key>, allowance);
    return work_;
  }

 private:
  static constexpr int64_t kSample = 16;

  struct Range {
    int64_t begin, end;                // of the keys
    int64_t first_wanted, end_wanted;  // of the ranks that lie among them
    Key ceiling;                       // no key is greater

    int64_t size() const { return end - begin; }
  };

  int64_t place_of(int64_t wanted) const { return job_.ranks[wanted] - job_.first_rank; }

  // The range comes apart, in registers: a struct would pass through memory and stall.
  void descend(int64_t begin, int64_t end, int64_t first_wanted, int64_t end_wanted, Key ceiling,
               int allowance) {
    Range range = {begin, end, first_wanted, end_wanted, ceiling};
    while (range.first_wanted < range.end_wanted) {
      if (range.size() <= kLeaf) return finish_leaf(range);
      if (allowance-- == 0) return finish_by_sorting(range);
      const Key pivot = choose_pivot(range);
      // A pivot at the ceiling splits off its equals, which need no more work.
      const bool at_ceiling = pivot == range.ceiling;
      if (at_ceiling && all_at_ceiling(range)) return finish_equal(range);
      const Key bound = at_ceiling ? key_below(pivot) : pivot;
      work_ += range.size();
      const int64_t middle = range.begin + partition(job_.keys.subspan(range.begin, range.size()), bound);
      int64_t middle_wanted = range.first_wanted;
      while (middle_wanted < range.end_wanted && place_of(middle_wanted) < middle) ++middle_wanted;

      if (at_ceiling) {
        finish_equal({middle, range.end, middle_wanted, range.end_wanted, range.ceiling});
      } else if (middle_wanted == range.first_wanted) {
        range.begin = middle;
        continue;
      } else if (middle_wanted < range.end_wanted) {
        descend(middle, range.end, middle_wanted, range.end_wanted, range.ceiling, allowance);
      }
      range = {range.begin, middle, range.first_wanted, middle_wanted, bound};
    }
  }

  // The sample's median, unless all the ranks lie to one side of it: then about a standard deviation past
  // them. The sample is evenly spaced from a random start. At worst, on periodic keys, it is as good as one
  // random key.
  HWY_INLINE Key choose_pivot(const Range& range) {
    const int64_t spacing = range.size() / kSample;
    const Key* first = &job_.keys[range.begin + random_.below(range.size() - (kSample - 1) * spacing)];
    Key sample[kSample];
    for (int64_t i = 0; i < kSample; ++i) sample[i] = first[i * spacing];
    const int64_t from_begin = place_of(range.end_wanted - 1) - range.begin;
    const int64_t from_end = range.end - 1 - place_of(range.first_wanted);
    const float expected = static_cast<float>(std::min(from_begin, from_end)) / static_cast<float>(spacing);
    const int64_t depth = std::min(static_cast<int64_t>(expected + std::sqrt(expected) + 1), kSample / 2 - 1);
    return Handful<Key, kSample>(sample).at(from_begin < from_end ? depth : kSample - 1 - depth);
  }

  // Stops at the first smaller key, so it costs little unless it saves a partition.
  HWY_INLINE bool all_at_ceiling(const Range& range) {
    const Tag<Key> tag;
    const auto ceiling = hn::Set(tag, range.ceiling);
    for (int64_t i = range.begin; i < range.end; i += kLeaf) {
      const Key* keys = &job_.keys[std::min(i, range.end - kLeaf)];
      auto least = ceiling;
      for (int64_t k = 0; k < kLeaf; k += kLanes<Key>) least = hn::Min(least, hn::LoadU(tag, keys + k));
      work_ += kLeaf;
      if (!hn::AllTrue(tag, hn::Eq(least, ceiling))) return false;
    }
    return true;
  }

  // No key before a range is greater than its own, and none after is smaller. So any window around it will
  // do.
  HWY_INLINE void finish_leaf(const Range& range) {
    const int64_t window = std::min(range.begin, std::ssize(job_.keys) - kLeaf);
    const Handful<Key, kLeaf> leaf(&job_.keys[window]);
    for (int64_t i = range.first_wanted; i < range.end_wanted; ++i) {
      job_.values[i] = leaf.at(place_of(i) - window);
    }
    work_ += kLeaf;
  }

  HWY_INLINE void finish_equal(const Range& range) {
    std::fill(job_.values + range.first_wanted, job_.values + range.end_wanted, range.ceiling);
  }

  HWY_INLINE void finish_by_sorting(const Range& range) {
    work_ += sort_counting(job_.keys.subspan(range.begin, range.size()));
    for (int64_t i = range.first_wanted; i < range.end_wanted; ++i) job_.values[i] = job_.keys[place_of(i)];
  }

  Selection<Key> job_;
  Random random_;
  int64_t work_ = 0;
};

template <class Key>
int64_t select(const Selection<Key>& selection, int partitions_per_bit) {
  constexpr int64_t kLeaf = Selector<Key>::kLeaf;
  Selection<Key> job = selection;
  Key padded[kLeaf];
  if (std::ssize(job.keys) < kLeaf) {
    std::fill(std::copy(job.keys.begin(), job.keys.end(), padded), padded + kLeaf, kHighest<Key>);
    job.keys = padded;
  }
  return Selector<Key>(job).run(partitions_per_bit);
}

}  // namespace sheaf::quantiles::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
