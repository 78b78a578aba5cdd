// Copies between the caller's elements and the dense ones that kernels take.
#pragma once

#include <sheaf/sheaf.h>

#include <array>
#include <cstdint>

namespace sheaf {

// Halves are computed as floats; every other dtype as itself.
inline sheaf_dtype compute_dtype(sheaf_dtype stored) {
  return stored == SHEAF_F16 || stored == SHEAF_BF16 ? SHEAF_F32 : stored;
}

struct Copy {
  struct Axis {
    int64_t extent, stride;  // of the caller's elements
  };

  sheaf_dtype stored;  // a float dtype, or I64
  void* strided;
  void* dense;               // of compute_dtype(stored)
  std::array<Axis, 3> axes;  // from the outermost to the innermost of `dense`
};

void copy_to_dense(const Copy& copy);
void copy_from_dense(const Copy& copy);

}  // namespace sheaf
