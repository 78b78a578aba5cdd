#pragma once

#include "blocked/padded.h"
#include "core/function_ref.h"

namespace sheaf::blocked {

// Is shown the columns of L and U from `first` on.
template <class T>
using InspectFactors = std::type_identity_t<FunctionRef<void(const Input<T>& columns, int64_t first)>>;

// LU with partial pivoting of factor * a. Stores U's diagonal, shows all the columns to `inspect`, and
// returns the permutation's sign.
template <class T>
int lu_pivots(const Input<T>& a, T factor, T* diagonal, int threads, InspectFactors<T> inspect);

}  // namespace sheaf::blocked
