// Moves between the caller's layouts and the blocked kernels'. One stride of each matrix is 1.
#if defined(SHEAF_DENSE_BLOCKED_COPY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_BLOCKED_COPY_INL_H
#undef SHEAF_DENSE_BLOCKED_COPY_INL_H
#else
#define SHEAF_DENSE_BLOCKED_COPY_INL_H
#endif

#include "dense/entrywise-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

// to = from diag(factors). They do not overlap.
template <IsPlain T>
void copy_scaled(const Input<T>& from, const Matrix<T>& to, FactorsOf<T> factors);

template <IsPlain T>
HWY_INLINE void copy(const Input<T>& from, const Matrix<T>& to, FactorsOf<T> factors = unit_factors<T>()) {
  copy_scaled<T>(from, to, factors);
}

// `copy` into a padded matrix, which also clears the padding.
template <IsPlain T>
void copy_to_padded(const Input<T>& from, const Matrix<T>& to, FactorsOf<T> factors = unit_factors<T>()) {
  clear_padding(to);
  copy(from, to, factors);
}

// The same for a matrix whose transpose is padded, so that vectors run down its columns.
template <IsPlain T>
void copy_to_columns(const Input<T>& from, const Matrix<T>& to, FactorsOf<T> factors = unit_factors<T>()) {
  clear_padding(to.transposed());
  copy(from, to, factors);
}

template <IsPlain T>
void scan_columns(const Matrix<const T>& a, RealOf<T>* maxima, int threads);

// The `larger` of the magnitudes in each column.
template <class T>
requires IsPlain<std::remove_const_t<T>> HWY_INLINE void column_maxima(const Matrix<T>& a,
                                                                       RealOf<std::remove_const_t<T>>* maxima,
                                                                       int threads = 1) {
  scan_columns<std::remove_const_t<T>>(a, maxima, threads);
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
