// What a kernel of solve or inverse is asked to do.
#pragma once

#include <cstdint>

#include "batch/kernel.h"

namespace sheaf::solve {

struct Problem : batch::Problem {
  int64_t right_sides;
  bool inverts;  // B is the identity, and the determinant may be wanted
};

batch::Plan plan(const Context& context, const Problem& problem);

}  // namespace sheaf::solve
