// The one loop over a batch of matrices.
//
// It hands chunks of the batch to threads and cuts each chunk into runs, in which every operand is a Stack.
// An operand that already is one is passed as it lies. Halves, other strides and the remainder that does not
// fill a granule pass through a small buffer on the way in or out. No step copies the whole batch.
#pragma once

#include <array>
#include <cstdint>

#include "batch/kernel.h"
#include "batch/matrices.h"
#include "core/context.h"
#include "core/function_ref.h"

namespace sheaf {

constexpr int kMostOutputs = 3;

// Each has the input's batch axes, then at most two more. Null is not wanted.
using OutputTensors = std::array<const Tensor*, kMostOutputs>;

// An empty operand is absent, like an unwanted one.
struct Run {
  int64_t first;  // the index in the batch
  int64_t count;  // a multiple of the granule; the last matrix is repeated to fill it
  int threads;    // that the kernel may use
  std::array<Stack<void>, 1 + kMostOutputs> operands;

  template <class T>
  Stack<const T> input() const {
    return typed<const T>(operands[0]);
  }
  template <class T>
  Stack<T> output(int index) const {
    return typed<T>(operands[1 + index]);
  }

 private:
  template <class T>
  static Stack<T> typed(const Stack<void>& stack) {
    return {static_cast<T*>(stack.data), stack.step, stack.rows, stack.columns, stack.is_column_major};
  }
};

void for_each_run(const Context& context, const Matrices& input, const OutputTensors& outputs,
                  const Schedule& schedule, FunctionRef<void(const Run&)> kernel);

}  // namespace sheaf
