// What an SVD kernel is asked to do, and the two families of kernels. Kernels see no wide matrix: svd.cpp
// transposes it and exchanges U and V.
#pragma once

#include <cstdint>

#include "batch/kernel.h"
#include "core/context.h"
#include "core/function_ref.h"

namespace sheaf {

// How the signs of the singular vectors are settled; svd/signs-inl.h does it.
struct SvdSigns {
  enum class Rule { kAny, kFixedByU, kFixedByV, kRotations };

  Rule rule;
  int output_digits;  // of the caller's dtype, in which fixed signs must hold
};

template <class T>
struct SvdJob {
  int64_t count;
  Stack<const T> a;
  Stack<T> u, s, v;  // V itself, not its transpose; U is thin or full, as its shape says
  SvdSigns signs;
  int threads;  // 1 unless the schedule has threads inside
  // Told the index in the job of each matrix that did not converge, after the kernel has stored it.
  FunctionRef<void(int64_t index)> on_failure;

  // A sign rule may need a factor that the caller does not want.
  bool needs_u() const { return u || (v && signs.rule == SvdSigns::Rule::kFixedByU) || rotates(); }
  bool needs_v() const { return v || (u && signs.rule == SvdSigns::Rule::kFixedByV) || rotates(); }
  bool rotates() const { return signs.rule == SvdSigns::Rule::kRotations; }
};

struct SvdProblem : BatchShape {
  bool vectors;  // U or V is needed
  bool full;
};

// One matrix a SIMD lane.
template <class T>
Kernel<SvdJob<T>> svd_by_lane(const SvdProblem& problem);

// The same, unrolled for a square matrix. `run` is null for an order that has no such kernel.
template <class T>
Kernel<SvdJob<T>> svd_by_fixed_lane(int64_t order);

// One matrix at a time, of any shape. Fails with SHEAF_ERROR_TOO_LARGE past LAPACK's integers.
template <class T>
Kernel<SvdJob<T>> svd_by_matrix(const Context& context, const SvdProblem& problem);

// LAPACK's gesvd, on which svd.cpp retries a matrix that either family reports. It stores NaN where it fails.
template <class T>
void svd_by_gesvd(const SvdJob<T>& job);

}  // namespace sheaf
