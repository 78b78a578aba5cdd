// A borrowed matrix. Its entries are numbers, or SIMD packs that hold one matrix a lane.
#pragma once

#include <cstdint>

namespace sheaf {

template <class T>
struct Matrix {
  mutable T* data;  // null for a result that is not wanted; `mutable` for the same reason as in Pack
  int64_t rows, columns;
  int64_t row_stride, column_stride;

  T& operator()(int64_t i, int64_t j) const { return data[i * row_stride + j * column_stride]; }
  explicit operator bool() const { return data != nullptr; }
  operator Matrix<const T>() const { return {data, rows, columns, row_stride, column_stride}; }

  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  Matrix block(int64_t i, int64_t j, int64_t block_rows, int64_t block_columns) const {
    return {data + i * row_stride + j * column_stride, block_rows, block_columns, row_stride, column_stride};
  }
};

template <class T>
Matrix<T> column_major(T* data, int64_t rows, int64_t columns) {
  return {data, rows, columns, 1, rows};
}

}  // namespace sheaf
