// Moving matrices between the caller's layouts and the kernels'. One stride of each matrix is 1.
#pragma once

#include <cstdint>

#include "blocked/padded.h"

namespace sheaf::blocked {

// to = factor * from
template <class T>
void copy(const Input<T>& from, std::type_identity_t<T> factor, const Matrix<T>& to);

template <class T>
void fill(const Matrix<T>& to, std::type_identity_t<T> value);

// The maximum of leading_power (simd/exponent-inl.h) over the entries: infinity if one is not finite.
template <class T>
T largest_power(const T* entries, int64_t count);

// `copy` into a padded matrix, which also clears the padding.
template <class T>
void load(const Input<T>& from, std::type_identity_t<T> factor, const Matrix<T>& padded) {
  if (padded.columns % kPanel != 0) {
    fill(columns_from(with_padding(padded), round_down(padded.columns, kPanel)), 0);
  }
  copy(from, factor, padded);
}

template <class T>
void set_identity(const Matrix<T>& to) {
  fill(to, 0);
  for (int64_t i = 0; i < std::min(to.rows, to.columns); ++i) to(i, i) = 1;
}

}  // namespace sheaf::blocked
