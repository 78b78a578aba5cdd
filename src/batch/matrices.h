// The input of a matrix operation: a float tensor whose last two axes are the matrices.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "batch/kernel.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/tensor/tensor.h"

namespace sheaf {

class Matrices {
 public:
  explicit Matrices(const Tensor& tensor) : tensor_(tensor) {
    if (tensor.rank() < 2) fail(SHEAF_ERROR_SHAPE, "a: expected shape [..., m, n], got ", tensor.shape());
    if (!is_float(tensor.dtype())) {
      fail(SHEAF_ERROR_DTYPE, "a: expected dtype F32, F64, F16 or BF16, got ", dtype_name(tensor.dtype()));
    }
  }

  const Tensor& tensor() const { return tensor_; }
  sheaf_dtype dtype() const { return tensor_.dtype(); }
  int batch_rank() const { return tensor_.rank() - 2; }
  int64_t rows() const { return tensor_.shape()[batch_rank()]; }
  int64_t columns() const { return tensor_.shape().back(); }
  int64_t order() const { return std::min(rows(), columns()); }
  bool empty() const { return tensor_.size() == 0; }

  // For a tensor that is not empty.
  BatchShape batch_shape() const { return {tensor_.size() / (rows() * columns()), rows(), columns()}; }

  // The shape of a result that holds `each` for every matrix.
  Extents result_shape(std::initializer_list<int64_t> each) const {
    return {tensor_.shape().first(batch_rank()), each};
  }

  void require_square() const {
    if (rows() != columns()) fail(SHEAF_ERROR_SHAPE, "a: expected shape [..., n, n], got ", tensor_.shape());
  }

 private:
  const Tensor& tensor_;
};

}  // namespace sheaf
