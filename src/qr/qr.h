// QR of each matrix in a tensor, as sheaf.h specifies.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::qr {

void qr(const Context& context, const Tensor& a, uint32_t flags, Output& q, Output& r);
void qr_pivoted(const Context& context, const Tensor& a, uint32_t flags, Output& q, Output& r, Output& perm);

}  // namespace sheaf::qr
