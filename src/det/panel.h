// The SIMD steps of the blocked LU factorisation. All matrices are padded.
#pragma once

#include <cstdint>

#include "blocked/padded.h"

namespace sheaf::blocked {

// LU with partial pivoting of the at most kPanel columns of `a` from `first` on. Step j exchanges the whole
// of rows j and pivots[j].
template <class T>
void eliminate_panel(const Matrix<T>& a, int64_t first, int64_t* pivots);

// Repeats the exchanges of `count` steps.
template <class T>
void exchange_rows(const Matrix<T>& a, const int64_t* pivots, int64_t count);

// b = L⁻¹ b for kPanel rows, where L is below the diagonal of `lower` and has ones on it.
template <class T>
void solve_panel(const Input<T>& lower, const Matrix<T>& b);

}  // namespace sheaf::blocked
