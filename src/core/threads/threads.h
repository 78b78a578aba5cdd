// The one place where work meets threads.
//
// The caller starts at once and workers join it as they wake, so it never waits for a thread that
// has taken no work, and one caller's long job cannot hold up another's. The first exception stops the
// rest and is thrown again on the caller. Workers take on the floating-point mode of the thread that they
// help.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/function_ref.h"
#include "core/threads/checkpoint.h"
#include "core/threads/team.h"

namespace sheaf {

// The most threads that a call may keep busy: at least 1, and possibly more than there are CPUs.
int thread_limit(const Context& context);

// Calls `task(index)` for each index below `count`, handed out in order, on at most `threads` threads.
// Any task may run on any thread, and all may run on the caller. A checkpoint comes before each.
void parallel_for(int threads, int64_t count, FunctionRef<void(int64_t index)> task);

struct Workload {
  int64_t count;                // of matrices or slices
  double nanoseconds_per_item;  // a rough figure for one thread; it sizes the chunks
  int64_t granule = 1;          // each chunk but the last holds a multiple of this
  int threads_per_item = 1;     // how many a chunk may ask of parallel_for or run_together
};

// Covers the items with calls of `chunk(begin, end)`, on as many threads as pay, and reports progress.
// At most max(1, limit / threads_per_item) chunks run at once.
void for_each_chunk(const Context& context, const Workload& workload,
                    FunctionRef<void(int64_t begin, int64_t end)> chunk);

}  // namespace sheaf
