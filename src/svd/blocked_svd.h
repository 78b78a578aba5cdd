#pragma once

#include "blocked/padded.h"

namespace sheaf::blocked {

// The SVD of factor * a, which is not wide. `u` is thin or full; it and `v` may be absent. Returns whether it
// converged.
template <class T>
bool svd(const Input<T>& a, T factor, const Matrix<T>& u, T* s, const Matrix<T>& v, int threads);

}  // namespace sheaf::blocked
