#pragma once

#include <cstdint>

#include "core/matrix.h"

namespace sheaf {

// Equally spaced matrices. As a Matrix it is the first of them. A vector is one column, and a scalar is 1x1.
template <class T>
struct Stack : Matrix<T> {
  int64_t step;  // in elements, from one matrix to the next; any value

  Stack transposed() const { return {Matrix<T>::transposed(), step}; }
  Stack from(int64_t index) const {
    const Matrix<T>& first = *this;
    return {{first ? first.data + index * step : nullptr, first.rows, first.columns, first.row_stride,
             first.column_stride},
            step};
  }
};

}  // namespace sheaf
