// Whether threads go across the batch or inside each matrix.
#pragma once

#include <algorithm>
#include <cstdint>

#include "batch/kernel.h"
#include "core/context.h"
#include "core/integer.h"
#include "core/threads/threads.h"

namespace sheaf::blocked {

// A thread that joins a factorisation must wake, and fetch its strips from another core's cache.
constexpr double kLeastNanosecondsInsideMatrix = 40e3;
// What a further thread inside a matrix adds, as a share of the first: the rest goes in waiting.
constexpr double kEfficiencyInside = 0.6;

// How many of `threads` pay for this much work inside one matrix.
inline int threads_for(double nanoseconds, int threads) {
  return static_cast<int>(std::clamp<double>(nanoseconds / kLeastNanosecondsInsideMatrix, 1, threads));
}

// Rough: the kernels run at about half the peak of a core with two 256-bit multiply-adds.
template <class T>
double nanoseconds_for(double flops) {
  constexpr double kCallNanoseconds = 300;
  return kCallNanoseconds + flops * sizeof(T) / 200;
}

// LAPACK takes about this many times as long, on the matrices that come in batches.
constexpr double kLapackSlowdown = 3;

// One matrix can occupy at most `most_inside` threads.
inline Schedule choose_schedule(const Context& context, int64_t count, double nanoseconds_per_matrix,
                                int64_t most_inside) {
  const int threads = thread_limit(context);
  const auto inside = static_cast<int>(std::clamp<int64_t>(most_inside, 1, threads));
  const double speedup_inside = 1 + kEfficiencyInside * (threads_for(nanoseconds_per_matrix, inside) - 1);
  const double speedup_across = static_cast<double>(count) / static_cast<double>(ceil_div(count, threads));
  return {.nanoseconds_per_matrix = nanoseconds_per_matrix,
          .threads_inside = speedup_inside > speedup_across};
}

}  // namespace sheaf::blocked
