// What keeps quickselect from taking quadratic time, on ties and on unlucky pivots.
#pragma once

#include <bit>
#include <cstdint>

#include "quantile/keys/keys.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Goes down with a range of keys. A pivot at the range's ceiling splits off its equals, which need no more
// work. A range that outlasts its allowance of partitions is sorted, which bounds the work by O(n log n)
// (Musser, 1997).
template <class Key>
struct Guard {
  Key ceiling;  // no key is greater
  int allowance;

  static Guard for_count(size_t keys) {
    return {kHighest<Key>, kPartitionsPerBit * static_cast<int>(std::bit_width(keys))};
  }

  // Spends one partition, if any is left.
  bool allows_partition() { return allowance-- > 0; }

  // Then the keys above bound_for(pivot) all equal the pivot.
  bool splits_off_ties(Key pivot) const { return pivot == ceiling; }
  // Where to partition. The ceiling is above kLowest, or all keys would be equal.
  Key bound_for(Key pivot) const { return splits_off_ties(pivot) ? key_below(pivot) : pivot; }

  // For the keys up to `bound`.
  Guard up_to(Key bound) const { return {bound, allowance}; }
};

}  // namespace sheaf::quantile
