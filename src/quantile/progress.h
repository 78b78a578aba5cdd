// Progress and cancelling inside work that is not a loop over slices.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/context.h"
#include "core/function_ref.h"
#include "core/threads/threads.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Runs `work`, which may use all threads, while the caller hears that none of `total` items is done.
inline void before_first_item(const Context& context, int64_t total, FunctionRef<void()> work) {
  const int64_t count = std::max<int64_t>(total, 1);
  for_each_chunk(context, {count, 0, count, thread_limit(context)}, [&](int64_t, int64_t) { work(); });
}

// Calls `body(i)` for each i below `count`. It should take about as long as moving a key.
template <class Body>
[[gnu::always_inline]] inline void for_each_with_checkpoints(int64_t count, const Body& body) {
  for (int64_t first = 0; first < count; first += kMostKeysPerTask) {
    if (first != 0) checkpoint();
    const int64_t end = std::min(count, first + kMostKeysPerTask);
#pragma GCC unroll 4
    for (int64_t i = first; i < end; ++i) body(i);
  }
}

}  // namespace sheaf::quantile
