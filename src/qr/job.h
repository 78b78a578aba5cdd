// What a QR kernel is asked to do, and the two families of kernels.
#pragma once

#include <cstdint>

#include "batch/kernel.h"
#include "core/context.h"

namespace sheaf {

template <class T>
struct QrJob {
  int64_t count;
  Stack<const T> a;
  Stack<T> q, r;        // reduced or complete, as their shapes say; a kernel writes R's zeros too
  Stack<int64_t> perm;  // may be unwanted although `pivoted` is set
  bool pivoted;
  bool positive;
  int threads;  // 1 unless the schedule has threads inside
};

struct QrProblem : BatchShape {
  int64_t q_columns;  // 0 if Q is not wanted
  bool pivoted;
};

// One matrix a SIMD lane.
template <class T>
Kernel<QrJob<T>> qr_by_lane(const QrProblem& problem);

// The same, unrolled for a square matrix. `run` is null for an order that has no such kernel.
template <class T>
Kernel<QrJob<T>> qr_by_fixed_lane(int64_t order);

// One matrix at a time, of any shape. Fails with SHEAF_ERROR_TOO_LARGE past LAPACK's integers.
template <class T>
Kernel<QrJob<T>> qr_by_matrix(const Context& context, const QrProblem& problem);

}  // namespace sheaf
