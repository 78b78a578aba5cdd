// The results for empty matrices, which no kernel sees.
#pragma once

#include <cstdint>

#include "batch/loop.h"

namespace sheaf {

// Sets entry (i, j) of each wanted output to `entry(i, j)`.
template <class T>
void fill(const Run& run, int output, T (*entry)(int64_t i, int64_t j)) {
  const Stack<T> stack = run.output<T>(output);
  if (!stack) return;
  for (int64_t index = 0; index < run.count; ++index) {
    for (int64_t i = 0; i < stack.rows; ++i) {
      for (int64_t j = 0; j < stack.columns; ++j) stack[index](i, j) = entry(i, j);
    }
  }
}

template <class T>
void fill_identity(const Run& run, int output) {
  fill<T>(run, output, [](int64_t i, int64_t j) { return T(i == j ? 1 : 0); });
}

// Filling runs at the speed of memory; the figure only keeps the chunks of a long batch short.
constexpr Schedule kFillSchedule = {.nanoseconds_per_matrix = 10};

}  // namespace sheaf
