// Linear systems and inverses of each matrix in a tensor, as sheaf.h specifies.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::solve {

void solve(const Context& context, const Tensor& tensor, const Tensor& b, uint32_t flags, Output& x);
void inverse(const Context& context, const Tensor& tensor, uint32_t flags, Output& inverse, Output& det);

}  // namespace sheaf::solve
