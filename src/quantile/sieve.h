// Narrows a long slice down to the few keys that can be its quantiles, after Floyd and Rivest (1975).
//
// A sample brackets each quantile between two keys. These cut the key range into regions, and one pass over
// the slice counts the keys of every region and keeps those inside the brackets. The counts are exact, so
// they show whether each wanted rank was caught: an unlucky sample costs time and nothing else.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "quantile/kernels.h"
#include "quantile/keys.h"
#include "quantile/random.h"

namespace sheaf::quantiles {

// After this many samples have missed, the slice is copied whole.
constexpr int kSieveAttempts = 3;

// Balances the cost of the sample against that of the keys kept: about 3 length / sqrt(size) for each q.
inline int64_t sample_size(int64_t length, int64_t q_count) {
  const double weight = static_cast<double>(length) * static_cast<double>(q_count);
  return static_cast<int64_t>(std::cbrt(weight * weight) / 2);
}

template <class Key>
class Sieve {
 public:
  // `numbers` of the sample, which gets overwritten, are not NaN. The slice has `length` elements, which are
  // `strided` if others lie between them.
  void bracket(std::span<Key> sample, int64_t numbers, std::span<const double> q, int64_t length,
               bool strided) {
    // How far a bracket reaches: one quantile in 200 escapes, or one in 1000 where another pass is slow.
    const double deviations = length < 1 << 20 && !strided ? 2.7 : 3.3;
    Bracket storage[kMostSiftedQ];
    const auto brackets = merged_brackets(numbers, q, deviations, storage);
    // Each end and its inner neighbour, which tells whether the end is a frequent key.
    int64_t ranks[4 * kMostSiftedQ];
    Key keys[4 * kMostSiftedQ];
    size_t count = 0;
    for (const Bracket& b : brackets) {
      for (const int64_t rank : {b.low, b.low + 1, b.high - 1, b.high}) {
        ranks[count++] = std::clamp<int64_t>(rank, 0, std::ssize(sample) - 1);
      }
    }
    kernels_for<Key>().select({sample, {ranks, count}, keys}, kPartitionsPerBit);

    regions_ = 0;
    double sampled = 0;  // how much of the sample the brackets span
    for (size_t i = 0; i < brackets.size(); ++i) {
      const Key* ends = keys + 4 * i;
      if (brackets[i].low >= 0) {
        if (ends[0] == ends[1]) close_below(ends[0], Kind::kDropped);
        close_at(ends[0], ends[0] == ends[1] ? Kind::kOneKey : Kind::kDropped);
      }
      const bool open = brackets[i].high >= numbers;
      const Key high = open ? kHighest<Key> : ends[3];
      close_below(high, Kind::kKept);
      if (open || ends[2] == ends[3]) close_at(high, Kind::kOneKey);
      sampled += static_cast<double>(brackets[i].high - brackets[i].low);
    }
    const double share = (sampled + 5 * std::sqrt(sampled)) / static_cast<double>(sample.size());
    capacity_ = share < 1 ? static_cast<int64_t>(share * static_cast<double>(length)) : length;
    close_at(kHighest<Key>, Kind::kDropped);
    for (size_t i = 0; i + 1 < regions_; ++i) {
      cuts_[i].edge = (kinds_[i] == Kind::kKept) != (kinds_[i + 1] == Kind::kKept);
    }
  }

  // The last region ends at kHighest, and needs no cut.
  std::span<const Cut<Key>> cuts() const { return {cuts_, regions_ - 1}; }

  // Room for the keys that are kept, with five standard deviations to spare.
  int64_t capacity() const { return capacity_; }

  // Given the count of keys up to each cut, settles the ranks that fall on a frequent key. For the others,
  // gives their ranks among the kept keys, and where their values belong. Returns how many those are, or -1
  // if one was dropped.
  int64_t resolve(const int64_t* up_to, std::span<const int64_t> ranks, Key* values, int64_t* kept_ranks,
                  Key** destinations) const {
    int64_t count = 0;
    int64_t dropped = 0;
    size_t region = 0;
    for (size_t i = 0; i < ranks.size(); ++i) {
      for (; region + 1 < regions_ && up_to[region] <= ranks[i]; ++region) {
        if (kinds_[region] != Kind::kKept) dropped += up_to[region] - (region == 0 ? 0 : up_to[region - 1]);
      }
      if (kinds_[region] == Kind::kDropped) return -1;
      if (kinds_[region] == Kind::kOneKey) {
        values[i] = cuts_[region].bound;
      } else {
        kept_ranks[count] = ranks[i] - dropped;
        destinations[count++] = values + i;
      }
    }
    return count;
  }

 private:
  // A frequent key gets a region of its own, which is counted and not kept. So ties never swell what is kept.
  enum class Kind : uint8_t { kDropped, kKept, kOneKey };

  // Ranks in the sample. -1 and the count of its numbers stand for open ends.
  struct Bracket {
    int64_t low, high;
  };

  static std::span<Bracket> merged_brackets(int64_t numbers, std::span<const double> q, double deviations,
                                            Bracket* brackets) {
    const auto n = static_cast<double>(numbers);
    for (size_t i = 0; i < q.size(); ++i) {
      const double reach = deviations * rank_deviation(n, q[i]);
      const Bracket bracket = {std::max<int64_t>(std::llround(n * q[i] - reach) - 1, -1),
                               std::min<int64_t>(std::llround(n * q[i] + reach), numbers)};
      size_t place = i;
      for (; place > 0 && brackets[place - 1].low > bracket.low; --place)
        brackets[place] = brackets[place - 1];
      brackets[place] = bracket;
    }
    size_t last = 0;
    for (size_t i = 1; i < q.size(); ++i) {
      if (brackets[i].low <= brackets[last].high) {
        brackets[last].high = std::max(brackets[last].high, brackets[i].high);
      } else {
        brackets[++last] = brackets[i];
      }
    }
    return {brackets, last + 1};
  }

  // Adds a region that ends with `bound`, unless it would be empty.
  void close_at(Key bound, Kind kind) {
    if (regions_ > 0 && bound <= cuts_[regions_ - 1].bound) return;
    cuts_[regions_].bound = bound;
    kinds_[regions_++] = kind;
  }

  void close_below(Key bound, Kind kind) {
    if (bound != kLowest<Key>) close_at(key_below(bound), kind);
  }

  size_t regions_;
  Cut<Key> cuts_[kMostCuts];  // each region's upper end
  Kind kinds_[kMostCuts];
  int64_t capacity_;
};

}  // namespace sheaf::quantiles
