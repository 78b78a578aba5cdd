#pragma once

#include <cstdint>

namespace sheaf {

// Asks for the cache lines of `bytes` bytes, `ahead` bytes past `base`. They need not exist.
// GCC takes a function that only prefetches for one without effect, and drops its calls unless it is inlined.
[[gnu::always_inline]] inline void prefetch(const void* base, int64_t ahead, int64_t bytes) {
  constexpr int64_t kLineBytes = 64;
  const uintptr_t first = reinterpret_cast<uintptr_t>(base) + ahead;
  for (int64_t offset = 0; offset < bytes; offset += kLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(first + offset));  // NOLINT(performance-no-int-to-ptr)
  }
}

}  // namespace sheaf
