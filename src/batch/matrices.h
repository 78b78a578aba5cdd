// The first input of a matrix operation: a tensor whose last two axes are the matrices.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "batch/loop.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/tensor/tensor.h"
#include "lapack/routines.h"

namespace sheaf::batch {

class Matrices {
 public:
  explicit Matrices(const Tensor& a) : inputs_{{{"a", &a}}} {
    if (a.rank() < 2) fail(SHEAF_ERROR_SHAPE, "a: expected shape [..., m, n], got ", a.shape());
    if (!is_float(real_dtype(a.dtype()))) {
      fail(SHEAF_ERROR_DTYPE, "a: expected dtype F32, F64, F16, BF16, C64 or C128, got ",
           dtype_name(a.dtype()));
    }
    batch_ = broadcast(inputs_);
  }

  // For a factorisation of square matrices, which LAPACK could take too.
  static Matrices squares(const Tensor& tensor) {
    const Matrices a(tensor);
    a.require_square();
    if (!a.empty()) lapack::check_size(a.rows(), a.columns());
    return a;
  }

  // Right-hand sides [..., m, r], and weights [..., m] or null. The batch grows to take them in.
  void add_right_sides(const Tensor& b, const Tensor* weights = nullptr) {
    if (b.rank() < 2 || b.shape()[b.rank() - 2] != rows()) {
      fail(SHEAF_ERROR_SHAPE, "b: expected shape [..., ", rows(), ", r], got ", b.shape());
    }
    if (b.dtype() != dtype()) {
      fail(SHEAF_ERROR_DTYPE, "b: expected dtype ", dtype_name(dtype()), ", got ", dtype_name(b.dtype()));
    }
    if (weights != nullptr) {
      if (weights->rank() < 1 || weights->shape().back() != rows()) {
        fail(SHEAF_ERROR_SHAPE, "weights: expected shape [..., ", rows(), "], got ", weights->shape());
      }
      require_real("weights", weights->dtype());
    }
    inputs_[1] = {"b", &b};
    inputs_[2] = {"weights", weights, 1, true};
    batch_ = broadcast(inputs_);
  }

  // Replaces the matrices by others whose batch axes broadcast to the same.
  void stand_in(const Tensor& a) { inputs_[0].tensor = &a; }

  const Tensor& tensor() const { return *inputs_[0].tensor; }
  sheaf_dtype dtype() const { return tensor().dtype(); }
  int64_t rows() const { return tensor().shape()[tensor().rank() - 2]; }
  int64_t columns() const { return tensor().shape().back(); }
  int64_t order() const { return std::min(rows(), columns()); }
  bool empty() const { return order() == 0 || count() == 0; }

  // The shape of a result that holds `each` for every matrix.
  Extents result_shape(std::initializer_list<int64_t> each) const {
    return {batch_.first(batch_.size()), each};
  }
  Problem problem() const { return {dtype(), count(), rows(), columns()}; }
  // The same, for kernels that take a wide matrix as its transpose.
  Problem tall_problem() const { return {dtype(), count(), std::max(rows(), columns()), order()}; }

  void require_square(const char* reason = "") const {
    if (rows() != columns())
      fail(SHEAF_ERROR_SHAPE, "a: expected shape [..., n, n]", reason, ", got ", tensor().shape());
  }

  // For a flag that asks for rotations.
  void require_real_square(const char* reason) const {
    if (is_complex(dtype()))
      fail(SHEAF_ERROR_DTYPE, "a: expected a real dtype", reason, ", got ", dtype_name(dtype()));
    require_square(reason);
  }

  void run(const Context& context, const Outputs& outputs, const Plan& plan, const Problem& problem) const {
    for_each_run(context, batch_, inputs_, outputs, plan, problem);
  }

 private:
  // It saturates for a broadcast so large that its results will be refused.
  int64_t count() const {
    int64_t count = 1;
    for (const int64_t extent : batch_) {
      if (__builtin_mul_overflow(count, extent, &count)) count = INT64_MAX;
    }
    return count;
  }

  Inputs inputs_;
  Extents batch_;
};

}  // namespace sheaf::batch
