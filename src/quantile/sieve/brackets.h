// The regions into which a sample cuts the range of keys.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "quantile/kernels.h"
#include "quantile/keys/keys.h"
#include "quantile/sampling.h"
#include "quantile/selection/selection.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Ranks in a sample. -1 and the count of its numbers stand for open ends.
struct Bracket {
  int64_t low, high;
};

// Brackets that reach this many standard deviations to each side of each q, ascending and apart. `brackets`
// has room for one each.
std::span<Bracket> merged_brackets(int64_t numbers, std::span<const double> q, double deviations,
                                   Bracket* brackets);

template <class Key>
class Sieve {
 public:
  // `numbers` of the sample, which gets overwritten, are not NaN. The slice has `length` elements, which are
  // `strided` if others lie between them.
  void bracket(std::span<Key> sample, int64_t numbers, std::span<const double> q, int64_t length,
               bool strided) {
    Bracket storage[kMostSievedQ];
    const auto brackets = merged_brackets(numbers, q, bracket_deviations(length, strided), storage);
    // Each end and its inner neighbour, which tells whether the end is a frequent key.
    int64_t ranks[4 * kMostSievedQ];
    Key keys[4 * kMostSievedQ];
    size_t count = 0;
    for (const Bracket& b : brackets) {
      for (const int64_t rank : {b.low, b.low + 1, b.high - 1, b.high}) {
        ranks[count++] = std::clamp<int64_t>(rank, 0, std::ssize(sample) - 1);
      }
    }
    select<Key>({sample, {ranks, count}, keys});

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

}  // namespace sheaf::quantile
