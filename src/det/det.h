// Determinant of each matrix in a tensor, as sheaf.h specifies.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::det {

void det(const Context& context, const Tensor& a, uint32_t flags, Output& det);
void slogdet(const Context& context, const Tensor& a, uint32_t flags, Output& sign, Output& logabsdet);

}  // namespace sheaf::det
