#pragma once

#include <cstdint>

#include "core/tuning.h"

namespace sheaf {

// The values are __builtin_prefetch's.
enum class Cache { kL2 = 2, kL1 = 3 };

// Asks for the cache lines of `bytes` bytes, `ahead` bytes past `base`. They need not exist.
// GCC takes a function that only prefetches for one without effect, and drops its calls unless it is inlined.
template <Cache kCache = Cache::kL1>
[[gnu::always_inline]] inline void prefetch(const void* base, int64_t ahead, int64_t bytes) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(base) + ahead;
  for (int64_t offset = 0; offset < bytes; offset += tuning::kCacheLineBytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(first + offset), 0, static_cast<int>(kCache));
  }
}

}  // namespace sheaf
