#pragma once

#include "blocked/padded.h"

namespace sheaf::blocked {

// The SVD of factor * a, which is not wide. Returns whether it converged.
// `u` is thin or full; it and `v` may be absent.
template <class T>
bool svd(const Input<T>& a, T factor, const Matrix<T>& u, T* s, const Matrix<T>& v, int threads);

}  // namespace sheaf::blocked
