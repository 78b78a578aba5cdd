// What a polar kernel is asked to do. It takes a wide matrix as its transpose.
#pragma once

#include "svd/job.h"

namespace sheaf::polar {

struct Problem : batch::Problem {
  bool is_wide;  // as the caller has it
  bool rotates;

  svd::Shape shape() const { return {rows, columns, columns, true}; }
};

batch::Plan plan(const Context& context, const Problem& problem);

}  // namespace sheaf::polar
