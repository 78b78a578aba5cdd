#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace sheaf::quantile {

// Calls `visit(i, region)` for each key, with the index of the first of the ascending bounds that is not
// below it. The last bound is below no key. Several bisections advance together, so that none waits for its
// loads.
template <class Bound, class Key, class Visit>
void for_each_region(std::span<const Bound> bounds, std::span<const Key> keys, const Visit& visit) {
  constexpr size_t kTogether = 8;
  size_t first = 0;
  for (; first + kTogether <= keys.size(); first += kTogether) {
    const Bound* at[kTogether];
    std::fill_n(at, kTogether, bounds.data());
    for (size_t candidates = bounds.size(); candidates > 1; candidates -= candidates / 2) {
      const size_t half = candidates / 2;
      for (size_t i = 0; i < kTogether; ++i) at[i] += half & -size_t{at[i][half - 1] < keys[first + i]};
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < kTogether; ++i) visit(first + i, static_cast<size_t>(at[i] - bounds.data()));
  }
  for (; first < keys.size(); ++first) {
    visit(first,
          static_cast<size_t>(std::lower_bound(bounds.begin(), bounds.end(), keys[first]) - bounds.begin()));
  }
}

}  // namespace sheaf::quantile
