// Copies between the caller's elements and the dense ones that kernels take.
#pragma once

#include <sheaf/sheaf.h>

#include <array>
#include <cstdint>

namespace sheaf::batch {

struct Copy {
  struct Axis {
    int64_t extent, stride;  // of the caller's elements
  };

  // `computed` is compute_dtype(stored), or F64 on the way in from any real dtype.
  sheaf_dtype stored, computed;
  void* strided;
  void* dense;
  std::array<Axis, 3> axes;  // the matrices, their lines and a line: the order of `dense`
  const int64_t* offsets;    // of the matrices, in place of their stride; or null
  int64_t span = 1;          // `offsets` rise by the stride within each group of this many
};

void copy_to_dense(const Copy& copy);
void copy_from_dense(const Copy& copy);

}  // namespace sheaf::batch
