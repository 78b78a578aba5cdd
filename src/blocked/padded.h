// The working layout of the blocked kernels.
//
// A padded matrix is row-major, and each row extends to a multiple of kPanel entries, so that SIMD loops
// along it need no remainder. The padding holds zeros. A block that starts and ends at a multiple of kPanel
// columns, or ends with the row, is padded too.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "core/integer.h"
#include "core/matrix.h"
#include "core/memory/buffer.h"
#include "core/memory/scratch.h"

namespace sheaf::blocked {

// Factorisations take this many columns at a time. A row of them fits a few registers.
constexpr int64_t kPanel = 8;

// A matrix that is only read. It takes no part in deducing T, so a Matrix<T> converts to it.
template <class T>
using Input = std::type_identity_t<Matrix<const T>>;

// A stride of an odd number of cache lines spreads a column over all the sets of a cache.
template <class T>
constexpr int64_t padded_stride(int64_t columns) {
  constexpr int64_t kLine = Buffer::kAlignment / sizeof(T);
  const int64_t stride = round_up(columns, kPanel);
  return stride % (2 * kLine) == 0 ? stride + kLine : stride;
}

// The entries and the padding are not initialised.
template <class T>
Matrix<T> take_padded(Scratch& scratch, int64_t rows, int64_t columns) {
  const int64_t stride = padded_stride<T>(columns);
  return {scratch.take<T>(rows * stride), rows, columns, stride, 1};
}

template <class T>
Matrix<T> row_range(const Matrix<T>& a, int64_t begin, int64_t end) {
  return a.block(begin, 0, std::min(end, a.rows) - begin, a.columns);
}

template <class T>
Matrix<T> column_range(const Matrix<T>& a, int64_t begin, int64_t end) {
  return a.block(0, begin, a.rows, std::min(end, a.columns) - begin);
}

template <class T>
Matrix<T> rows_from(const Matrix<T>& a, int64_t begin) {
  return row_range(a, begin, a.rows);
}

template <class T>
Matrix<T> columns_from(const Matrix<T>& a, int64_t begin) {
  return column_range(a, begin, a.columns);
}

// `a` with its padding as entries.
template <class T>
Matrix<T> with_padding(const Matrix<T>& a) {
  return a.block(0, 0, a.rows, round_up(a.columns, kPanel));
}

}  // namespace sheaf::blocked
