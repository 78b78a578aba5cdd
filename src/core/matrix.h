// A borrowed matrix. Its entries are numbers, or SIMD packs that hold one matrix a lane.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace sheaf {

template <class T>
struct Matrix {
  mutable T* data;  // null for a result that is not wanted; `mutable` for the same reason as in Pack
  int64_t rows, columns;
  int64_t row_stride, column_stride;

  auto& operator()(int64_t i, int64_t j) const { return data[i * row_stride + j * column_stride]; }
  explicit operator bool() const { return data != nullptr; }
  operator Matrix<const T>() const { return {data, rows, columns, row_stride, column_stride}; }

  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  Matrix block(int64_t i, int64_t j, int64_t block_rows, int64_t block_columns) const {
    return {data + i * row_stride + j * column_stride, block_rows, block_columns, row_stride, column_stride};
  }
  Matrix row_range(int64_t begin, int64_t end) const {
    return block(begin, 0, std::min(end, rows) - begin, columns);
  }
  Matrix column_range(int64_t begin, int64_t end) const {
    return block(0, begin, rows, std::min(end, columns) - begin);
  }
  Matrix rows_from(int64_t begin) const { return block(begin, 0, rows - begin, columns); }
  Matrix columns_from(int64_t begin) const { return block(0, begin, rows, columns - begin); }
  Matrix column(int64_t j) const { return block(0, j, rows, 1); }

  Matrix upside_down() const {
    return {data + (rows - 1) * row_stride, rows, columns, -row_stride, column_stride};
  }
  // Both orders reversed, which turns an upper triangle into a lower one.
  Matrix reversed() const { return upside_down().transposed().upside_down().transposed(); }
};

template <class T>
Matrix<T> absent() {
  return {nullptr, 0, 0, 1, 0};
}

// A matrix that is only read. It takes no part in deducing T, so a Matrix<T> converts to it.
template <class T>
using Input = std::type_identity_t<Matrix<const T>>;

template <class T>
Matrix<T> column_major(T* data, int64_t rows, int64_t columns) {
  return {data, rows, columns, 1, rows};
}

}  // namespace sheaf
