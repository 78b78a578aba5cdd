// Progress and cancelling from inside a kernel.
#pragma once

#include <atomic>

#include "core/function_ref.h"

namespace sheaf {

namespace detail {
// While the process has none, a checkpoint is one load.
[[gnu::visibility("hidden")]] extern std::atomic<int> calls_with_callbacks;
void report_or_stop();
}  // namespace detail

// For kernels to call every millisecond or so, on any thread. On the calling thread it runs the progress
// callback when that is due, so it must not be called inside a lapack::Admission. Once the callback has
// cancelled the call, it fails with SHEAF_ERROR_CANCELLED on every thread.
inline void checkpoint() {
  if (detail::calls_with_callbacks.load(std::memory_order_relaxed) != 0) [[unlikely]]
    detail::report_or_stop();
}

// For a task of parallel_for that needs the result of an earlier task, which is running or done. It spins,
// then yields. It throws if another task has failed, or the call is cancelled.
void wait_until(FunctionRef<bool()> is_ready);

}  // namespace sheaf
