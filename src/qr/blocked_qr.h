// Householder QR of one matrix of any shape, with the signs of LAPACK's geqrf.
#pragma once

#include <cstdint>

#include "blocked/padded.h"
#include "core/function_ref.h"
#include "qr/reflectors.h"

namespace sheaf::blocked {

// The flops of factoring, and of forming `q_columns` columns of Q.
double qr_flops(int64_t rows, int64_t columns, int64_t q_columns);

// The most threads that `qr` can keep busy.
template <class T>
int64_t qr_threads(int64_t rows, int64_t columns, int64_t q_columns, bool pivoted = false);

// Factors `a` into `r`, and then calls `corner`, which may return a square matrix X of order min(m, n).
// Stores Q, with its leading columns multiplied by X, if `q` is present. With `perm`, the columns are
// pivoted.
template <class T>
void qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
        FunctionRef<Matrix<T>()> corner, int64_t* perm = nullptr);

}  // namespace sheaf::blocked
