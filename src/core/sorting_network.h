// Batcher's merge exchange (Knuth, The Art of Computer Programming, 5.2.2, algorithm M): a sorting network
// for any count, of about count log2(count)^2 / 4 comparators.
#pragma once

#include <bit>
#include <cstdint>

namespace sheaf {

// Calls `compare(j, k)`, with j < k, for each comparator in turn.
template <class Compare>
constexpr void for_each_comparator(int64_t count, const Compare& compare) {
  const auto top = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count)) / 2);
  for (int64_t p = top; p > 0; p /= 2) {
    for (int64_t q = 2 * top, r = 0, distance = p; q > p; q /= 2, r = p, distance = q - p) {
      for (int64_t j = 0; j + distance < count; ++j) {
        if ((j & p) == r) compare(j, j + distance);
      }
    }
  }
}

}  // namespace sheaf
