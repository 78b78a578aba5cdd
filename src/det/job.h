// What a determinant kernel is asked to do.
#pragma once

#include "batch/kernel.h"

namespace sheaf::det {

struct Problem : batch::Problem {
  bool flushes_singular;
};

batch::Plan plan(const Context& context, const Problem& problem);

}  // namespace sheaf::det
