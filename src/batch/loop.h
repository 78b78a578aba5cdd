// The one loop over a batch of matrices.
//
// It hands chunks of the batch to threads and cuts each chunk into runs, in which every operand is a Stack.
// An operand that the kernel can take as it lies is passed in place. Halves, other strides and the remainder
// that does not fill a granule pass through a small buffer on the way in or out. No step copies the whole
// batch.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "batch/kernel.h"
#include "core/context.h"
#include "core/tensor/tensor.h"

namespace sheaf::batch {

// A tensor whose last `inner_rank` axes are a matrix or a vector. The axes before them broadcast.
struct InputOperand {
  const char* name = nullptr;
  const Tensor* tensor = nullptr;  // null if absent
  int inner_rank = 2;
  bool as_double = false;  // the kernel takes it as F64, whatever its dtype
};

using Inputs = std::array<InputOperand, kMostInputs>;
// Each has the batch's axes, then at most two more. Null is not wanted.
using Outputs = std::array<const Tensor*, kMostOutputs>;

// The shape of the batch, by NumPy's rules. Fails with SHEAF_ERROR_SHAPE.
Extents broadcast(const Inputs& inputs);

void for_each_run(const Context& context, const Extents& batch, const Inputs& inputs, const Outputs& outputs,
                  const Plan& plan, const Problem& problem);

}  // namespace sheaf::batch
