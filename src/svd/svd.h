// SVD of each matrix in a tensor, as sheaf.h specifies.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::svd {

void svd(const Context& context, const Tensor& tensor, uint32_t flags, Output& u, Output& s, Output& vt);

}  // namespace sheaf::svd
