// The results for empty matrices, which no kernel sees.
#pragma once

#include <array>

#include "batch/matrices.h"

namespace sheaf::batch {

// kIndices is a column of 0, 1, 2 and so on.
enum class Fill { kZeros, kIdentity, kIndices };

void fill(const Context& context, const Matrices& a, const Outputs& outputs,
          const std::array<Fill, kMostOutputs>& fills);

}  // namespace sheaf::batch
