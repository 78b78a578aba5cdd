// What a determinant kernel is asked to do, and the two families of kernels.
#pragma once

#include <cstdint>

#include "batch/kernel.h"
#include "core/context.h"

namespace sheaf {

template <class T>
struct DetJob {
  int64_t count;
  Stack<const T> a;
  Stack<T> det, sign, logabsdet;
  bool flush_singular;
  int threads;  // 1 unless the schedule has threads inside
};

struct DetProblem : BatchShape {
  bool flush_singular;
};

// One matrix a SIMD lane.
template <class T>
Kernel<DetJob<T>> det_by_lane(const DetProblem& problem);

// The same in closed form, without the flush. `run` is null for an order that has no such kernel.
template <class T>
Kernel<DetJob<T>> det_by_fixed_lane(int64_t order);

// One matrix at a time, of any order. Fails with SHEAF_ERROR_TOO_LARGE past LAPACK's integers.
template <class T>
Kernel<DetJob<T>> det_by_matrix(const Context& context, const BatchShape& problem);

// Redoes one finite matrix of a job in long double, whose exponents hold any scaling of rows and columns.
// It is slow, and for the rare matrix that det/pivots-inl.h does not trust.
template <class T>
void det_in_wide_range(const DetJob<T>& job, int64_t index);

}  // namespace sheaf
