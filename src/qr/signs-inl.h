// SHEAF_QR_POSITIVE, for both families: negating row j of R and column j of Q leaves their product as it is.
#if defined(SHEAF_QR_SIGNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_SIGNS_INL_H
#undef SHEAF_QR_SIGNS_INL_H
#else
#define SHEAF_QR_SIGNS_INL_H
#endif

#include <algorithm>

#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Sets signs[j] to the 1 or -1 that it has multiplied row j by, for Q's column j.
template <Number V>
HWY_INLINE void make_diagonal_positive(const Matrix<V>& r, RealOf<V>* signs) {
  const int64_t order = std::min(r.rows, r.columns);
  SHEAF_FOR (int64_t j = 0; j < order; ++j) {
    const RealOf<V> sign = signs[j] = copy_sign(RealOf<V>(1), real(r(j, j)));
    SHEAF_FOR (int64_t k = 0; k < r.columns - j; ++k) r(j, j + k) = times_sign(r(j, j + k), sign);
  }
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
