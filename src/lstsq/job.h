// What a kernel of lstsq or pinv is asked to do. It factors a wide matrix as its transpose.
#pragma once

#include <cstdint>

#include "batch/kernel.h"

namespace sheaf::lstsq {

struct Problem : batch::Problem {
  bool is_wide;  // as the caller has it
  double rtol;   // negative for the default
  bool inverts;  // the first output is the pseudo-inverse, and there is no B
  int64_t right_sides = 0;
  bool skips_nan = false;

  int64_t equations() const { return is_wide ? columns : rows; }
};

batch::Plan plan(const Context& context, const Problem& problem);

}  // namespace sheaf::lstsq
