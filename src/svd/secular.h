// The SVD of the matrix M that has z for its first row and diag(poles) below: poles[0] is 0, so M is
// triangular. Its singular values, one after each pole, are the roots of
//   f(s) = 1 + sum z[i]² / (poles[i]² - s²).
#pragma once

#include <cstdint>

#include "blocked/padded.h"

namespace sheaf::blocked {

// The widest SIMD vector. Ranges start at a multiple of it, and arrays have that many entries to spare.
constexpr int64_t kMostLanes = Buffer::kAlignment / sizeof(float);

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

// Finds the roots from `begin` to `end`. Returns whether all converged.
template <class T>
bool find_roots(const Secular<T>& m, int64_t begin, int64_t end, const Roots<T>& roots);

// Replaces z[begin..end) by the values for which the roots are exact, which makes the vectors orthogonal.
template <class T>
void refit_z(const Secular<T>& m, int64_t begin, int64_t end, const Roots<T>& roots);

// Column j of `u` and `v` gets the singular vectors of root j, or zeros if its s² is negative. Entry i goes
// to row rows[i]. The matrices are padded to kMostLanes, and `u` may be absent.
template <class T>
void form_vectors(const Secular<T>& m, const Roots<T>& roots, const int64_t* rows, const Matrix<T>& u,
                  const Matrix<T>& v);

}  // namespace sheaf::blocked
