// The one place where work meets threads.
//
// The caller starts at once and oneTBB's workers join it as they wake, so it never waits for a thread that
// has taken no work, and one caller's long job cannot hold up another's. The first exception stops the
// rest and is thrown again on the caller.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/function_ref.h"

namespace sheaf {

// The most threads that a call may keep busy: at least 1, and 1 in a forked child.
int thread_limit(const Context& context);

// Calls `task(index)` for each index below `count`, handed out in order, on at most `threads` threads.
// Any task may run on any thread, and all may run on the caller.
void parallel_for(int threads, int64_t count, FunctionRef<void(int64_t index)> task);

struct Workload {
  int64_t count;                // of matrices or slices
  double nanoseconds_per_item;  // a rough figure for one thread; it sizes the chunks
  int64_t granule = 1;          // each chunk but the last holds a multiple of this
  bool threads_inside = false;  // each item spreads itself over the threads, so the items run in turn
};

// Covers the items with calls of `chunk(begin, end)`, on as many threads as pay, and reports progress.
void for_each_chunk(const Context& context, const Workload& workload,
                    FunctionRef<void(int64_t begin, int64_t end)> chunk);

}  // namespace sheaf
