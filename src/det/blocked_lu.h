#pragma once

#include "blocked/padded.h"

namespace sheaf::blocked {

// LU with partial pivoting of factor * a. Stores U's diagonal, and returns the permutation's sign.
template <class T>
int lu_pivots(const Input<T>& a, T factor, T* diagonal, int threads);

}  // namespace sheaf::blocked
