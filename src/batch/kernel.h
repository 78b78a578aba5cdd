// What a matrix kernel sees of a batch, and what it tells the batch loop.
#pragma once

#include <sheaf/sheaf.h>

#include <array>
#include <cassert>
#include <cstdint>

#include "core/context.h"
#include "core/stack.h"

namespace sheaf::batch {

constexpr int kMostInputs = 3;
constexpr int kMostOutputs = 3;
constexpr int kMostOperands = kMostInputs + kMostOutputs;

// Two vectors of floats.
constexpr int kLargestGranule = 32;

// The whole batch, for choosing kernels. An operation's Problem adds its own settings.
struct Problem {
  sheaf_dtype dtype;
  int64_t count, rows, columns;  // a factorisation gets no zero
};

// The places in the batch of the matrices that await a later pass.
struct Queue {
  static constexpr int64_t kLongestRun = 2048;

  int64_t size = 0;
  int64_t items[2 * kLongestRun];
};

// Consecutive matrices of each operand. An empty operand is absent, like an unwanted one.
struct Run {
  int64_t count;  // a multiple of the granule; the last matrix is repeated to fill it
  int threads;    // that the kernel may use inside a matrix
  Family family;
  std::array<Stack<void>, kMostOperands> operands;

  template <class T>
  Stack<const T> input(int index) const {
    return typed<const T>(operands[index]);
  }
  template <class T>
  Stack<T> output(int index) const {
    return typed<T>(operands[kMostInputs + index]);
  }

  // Hands a matrix to the plan's careful kernel, or to its last resort. What this run stores for it is
  // overwritten.
  void defer(int64_t index) const { enqueue(*careful, index); }
  void give_up(int64_t index) const { enqueue(*last_resort, index); }

  // The loop's own.
  int64_t distinct;  // the matrices that are not repeats
  int64_t first;     // the place in the batch, unless `items` lists the places
  const int64_t* items;
  Queue* careful;
  Queue* last_resort;

 private:
  template <class T>
  static Stack<T> typed(const Stack<void>& stack) {
    return {{static_cast<T*>(stack.data), stack.rows, stack.columns, stack.row_stride, stack.column_stride},
            stack.step};
  }

  void enqueue(Queue& queue, int64_t index) const {
    assert(queue.size < std::ssize(queue.items));
    if (index < distinct) queue.items[queue.size++] = items != nullptr ? items[index] : first + index;
  }
};

// Lanes take matrices that are dense, or whose step is 1. The other families take any with one stride of 1.
struct Kernel {
  void (*run)(const Run&, const Problem&) = nullptr;
  Family family = Family::kBlocked;
  int64_t granule = 1;  // it takes only multiples of this many matrices
};

// The usual kernel sees every matrix. Those that it defers are gathered into full tiles for the careful one,
// so that a rare hard matrix does not slow its neighbours, nor change their bits.
struct Plan {
  Kernel usual;
  Kernel careful = {};
  Kernel last_resort = {};            // where this gives up too, the call fails with SHEAF_ERROR_CONVERGENCE
  double nanoseconds_per_matrix = 0;  // a rough figure for one thread
  int threads_per_matrix = 1;
  bool reuses_factors = false;  // a run in which the first input stands still is cheaper for each matrix
};

}  // namespace sheaf::batch
