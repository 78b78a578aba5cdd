// SHEAF_SVD_FIX_SIGNS and SHEAF_SVD_ROTATIONS, for every kernel. Negating any two of u_j, s_j and v_j leaves
// U diag(s) V^T as it is. A factor that is not needed may be absent.
#if defined(SHEAF_SVD_SIGNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_SIGNS_INL_H
#undef SHEAF_SVD_SIGNS_INL_H
#else
#define SHEAF_SVD_SIGNS_INL_H
#endif

#include "core/matrix.h"
#include "simd/exponent-inl.h"
#include "svd/job.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Negates column j in the lanes where `sign` is negative.
template <Number V>
HWY_INLINE void pass_sign_to_column(const V& sign, Matrix<V> factor, int64_t j) {
  if (!factor) return;
  SHEAF_FOR (int64_t i = 0; i < factor.rows; ++i) factor(i, j) = bit_xor(factor(i, j), sign_bit(sign));
}

// The first entry of largest magnitude in column j, once rounded to `digits` bits. Adding a larger power of
// two and taking it away again rounds to nearest at the place that it sets.
template <Number V>
HWY_INLINE V dominant_entry(Matrix<V> factor, int64_t j, int digits) {
  const bool rounds = digits < Limits<V>::digits;
  const V shift(static_cast<ScalarOf<V>>(int64_t{1} << (Limits<V>::digits - digits)));
  V largest(-1);
  V entry(0);
  SHEAF_FOR (int64_t i = 0; i < factor.rows; ++i) {
    V magnitude = abs(factor(i, j));
    if (rounds) magnitude = (magnitude + leading_power(magnitude) * shift) - leading_power(magnitude) * shift;
    entry = select(magnitude > largest, factor(i, j), entry);
    largest = max(largest, magnitude);
  }
  return entry;
}

// Applies the rules kFixedByU and kFixedByV to the first `order` columns.
template <Number V>
HWY_INLINE void fix_signs(SvdSigns signs, int64_t order, Matrix<V> u, Matrix<V> v) {
  const bool by_u = signs.rule == SvdSigns::Rule::kFixedByU && u;
  if (!by_u && !(signs.rule == SvdSigns::Rule::kFixedByV && v)) return;
  SHEAF_FOR (int64_t j = 0; j < order; ++j) {
    const V entry =
        by_u ? dominant_entry(u, j, signs.output_digits) : dominant_entry(v, j, signs.output_digits);
    pass_sign_to_column(entry, u, j);
    pass_sign_to_column(entry, v, j);
  }
}

// Applies the rule kRotations to square factors. Only the signs of `det_u` and `det_v` are read.
template <Number V>
HWY_INLINE void make_rotations(const V& det_u, const V& det_v, Matrix<V> u, V& last_value, Matrix<V> v) {
  pass_sign_to_column(det_u, u, u.columns - 1);
  pass_sign_to_column(det_v, v, v.columns - 1);
  last_value = bit_xor(last_value, sign_bit(bit_xor(det_u, det_v))) + V(0);  // never -0
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
