// What an SVD kernel is asked to do.
//
// Kernels factor A = U diag(s) Wᵀ, where W is the conjugate of V. Then Aᵀ = W diag(s) Uᵀ, so a wide matrix is
// taken as its transpose with the factors exchanged, and kernels see none.
#pragma once

#include <cstdint>

#include "batch/kernel.h"

namespace sheaf::svd {

struct Shape {
  int64_t rows, columns;
  int64_t u_columns;  // 0 if U is not needed
  bool needs_w;
};

// How the signs of the singular vectors are settled; svd/signs-inl.h does it.
enum class Signs { kAny, kFixedByU, kFixedByW, kRotations };

struct Problem : batch::Problem {
  Shape shape;
  bool is_wide;    // as the caller has it
  bool outputs_v;  // and not Vᴴ
  Signs signs;
};

batch::Plan plan(const Context& context, const Problem& problem);

// Fails with SHEAF_ERROR_TOO_LARGE if the last resort could not take the shape.
void check_size(sheaf_dtype dtype, const Shape& shape);

}  // namespace sheaf::svd
