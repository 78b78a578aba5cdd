// What a matrix kernel sees of a batch, and what it tells the batch loop.
#pragma once

#include <cstdint>

#include "core/stack.h"

namespace sheaf {

// The whole batch, for choosing a kernel. No field is zero.
struct BatchShape {
  int64_t count, rows, columns;
};

struct Schedule {
  double nanoseconds_per_matrix;  // a rough figure for one thread
  int64_t granule = 1;            // the kernel takes only multiples of this many matrices
  bool threads_inside = false;    // the kernel spreads each matrix over the threads
};

template <class Job>
struct Kernel {
  void (*run)(const Job&);
  Schedule schedule;
};

}  // namespace sheaf
