// The first look at a matrix: is it finite, and which power of two brings it near 1?
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>

#include "blocked/copy.h"
#include "core/threads/threads.h"
#include "simd/exponent-inl.h"

namespace sheaf::blocked {

// The templates that are shared with the lane kernels, for use on plain numbers.
namespace scalar = sheaf::HWY_NAMESPACE;

// `a` is dense. The scale's poison is NaN if an entry is not finite.
template <class T>
scalar::Scale<T> screen(const Matrix<const T>& a, int threads) {
  constexpr int64_t kPiece = 1 << 17;  // entries that are worth a thread's visit
  const int64_t size = a.rows * a.columns;
  if (threads == 1 || size <= kPiece) return scalar::Scale<T>(largest_power(a.data, size));
  const int64_t pieces = ceil_div(size, kPiece);
  Scratch scratch;
  T* largest = scratch.take<T>(pieces);
  parallel_for(threads, pieces, [&](int64_t i) {
    largest[i] = largest_power(a.data + i * kPiece, std::min(kPiece, size - i * kPiece));
  });
  return scalar::Scale<T>(largest_power(largest, pieces));
}

// Marks the results that are wanted as not computed.
template <class T>
void fill_with_nan(std::initializer_list<Matrix<T>> results) {
  for (const Matrix<T>& result : results) {
    if (result) fill(result, std::numeric_limits<T>::quiet_NaN());
  }
}

}  // namespace sheaf::blocked
