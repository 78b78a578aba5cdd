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
  for (size_t first = 0; first < keys.size(); first += kTogether) {
    const size_t count = std::min(kTogether, keys.size() - first);
    Key some[kTogether];
    for (size_t i = 0; i < kTogether; ++i) some[i] = keys[first + std::min(i, count - 1)];
    size_t regions[kTogether] = {};
    for (size_t candidates = bounds.size(); candidates > 1; candidates -= candidates / 2) {
      const size_t half = candidates / 2;
      const Bound* middle = bounds.data() + half - 1;
      for (size_t i = 0; i < kTogether; ++i) regions[i] += half & -size_t{middle[regions[i]] < some[i]};
    }
    for (size_t i = 0; i < count; ++i) visit(first + i, regions[i]);
  }
}

}  // namespace sheaf::quantile
