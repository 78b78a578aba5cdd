// Least squares and pseudo-inverses of each matrix in a tensor, as sheaf.h specifies.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::lstsq {

// `weights` may be null.
void lstsq(const Context& context, const Tensor& tensor, const Tensor& b, const Tensor* weights, double rtol,
           uint32_t flags, Output& x, Output& residual, Output& rank);
void pinv(const Context& context, const Tensor& tensor, double rtol, uint32_t flags, Output& pinv,
          Output& rank);

}  // namespace sheaf::lstsq
