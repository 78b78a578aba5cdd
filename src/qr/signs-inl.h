// SHEAF_QR_POSITIVE, for every kernel: negating row j of R and column j of Q leaves their product as it is.
#if defined(SHEAF_QR_SIGNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_SIGNS_INL_H
#undef SHEAF_QR_SIGNS_INL_H
#else
#define SHEAF_QR_SIGNS_INL_H
#endif

#include <algorithm>

#include "core/matrix.h"
#include "simd/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// `q` may be absent. `r` is read and written on and above its diagonal only.
template <Number V>
HWY_INLINE void make_diagonal_positive(Matrix<V> q, Matrix<V> r) {
  const int64_t order = std::min(r.rows, r.columns);
  SHEAF_FOR (int64_t j = 0; j < order; ++j) {
    const V sign = sign_bit(r(j, j));
    SHEAF_FOR (int64_t k = 0; k < r.columns - j; ++k) r(j, j + k) = bit_xor(r(j, j + k), sign);
    if (!q) continue;
    SHEAF_FOR (int64_t i = 0; i < q.rows; ++i) q(i, j) = bit_xor(q(i, j), sign);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
