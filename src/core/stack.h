#pragma once

#include <cstdint>

#include "core/matrix.h"

namespace sheaf {

// Equally spaced matrices, each dense and not empty. A vector is one column, and a scalar is 1x1.
template <class T>
struct Stack {
  T* data;       // null for a result that is not wanted
  int64_t step;  // in elements, from one matrix to the next; any value
  int64_t rows, columns;
  bool is_column_major;

  explicit operator bool() const { return data != nullptr; }
  Stack transposed() const { return {data, step, columns, rows, !is_column_major}; }
  Stack from(int64_t index) const {
    return {data != nullptr ? data + index * step : nullptr, step, rows, columns, is_column_major};
  }
  Matrix<T> operator[](int64_t index) const {
    return {from(index).data, rows, columns, is_column_major ? 1 : columns, is_column_major ? rows : 1};
  }
};

}  // namespace sheaf
