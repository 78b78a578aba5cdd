// The SVD of the matrix M that has z for its first row and diag(poles) below: poles[0] is 0, so M is
// triangular. Its singular values, one after each pole, are the roots of
//   f(s) = 1 + sum z[i]² / (poles[i]² - s²).
#pragma once

#include <cstdint>

#include "core/matrix.h"
#include "core/tuning.h"

namespace sheaf::svd {

// The widest SIMD vector. Ranges start at a multiple of it, and arrays have that many entries to spare.
constexpr int64_t kMostLanes = tuning::kCacheLineBytes / sizeof(float);

// Roots and vectors are found in blocks of this many, one for a thread at a time.
template <class T>
constexpr int64_t kVectorsAtOnce = 6 * tuning::kCacheLineBytes / sizeof(T);

// A root is held as s² = origin² + offset, from its nearer pole, so that poles[i]² - s² never cancels.
template <class T>
struct Roots {
  T* origins;
  T* offsets;
};

// The poles ascend; their gaps and |z| are at least epsilon times M's norm. The spare poles repeat the last,
// and the spare z are zero.
template <class T>
struct Secular {
  int64_t count;
  T* poles;
  T* z;
};

}  // namespace sheaf::svd
