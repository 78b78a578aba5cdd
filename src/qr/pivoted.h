#pragma once

#include <cstdint>

#include "blocked/padded.h"
#include "core/function_ref.h"
#include "qr/reflectors.h"

namespace sheaf::blocked {

// The most threads that `pivoted_qr` can keep busy.
template <class T>
constexpr int64_t pivoted_threads(int64_t rows, int64_t columns) {
  // Threads meet after every step, so each must have some microseconds of columns.
  constexpr int64_t kLeastEntriesPerThread = (256 << 10) / sizeof(T);
  return rows * columns / kLeastEntriesPerThread;
}

// As `qr` in blocked_qr.h, without its tree: column j of QR is column perm[j] of `a`.
template <class T>
void pivoted_qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
                FunctionRef<Matrix<T>()> corner, int64_t* perm);

}  // namespace sheaf::blocked
