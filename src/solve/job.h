// What a kernel of solve or inverse is asked to do.
#pragma once

#include <cstdint>

#include "batch/kernel.h"
#include "core/tensor/output.h"

namespace sheaf::solve {

struct Problem : batch::Problem {
  int64_t right_sides;
  bool inverts;  // B is the identity, and the determinant may be wanted
};

// By LU.
batch::Plan plan(const Context& context, const Problem& problem);

// The checks, the output and the loop of a solve by any factorisation's plan.
using Planner = batch::Plan (*)(const Context&, const Problem&);
void solve_by(Planner plan, const Context& context, const Tensor& tensor, const Tensor& b, Output& x);

}  // namespace sheaf::solve
