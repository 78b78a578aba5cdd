// SHEAF_SVD_FIX_SIGNS and SHEAF_SVD_ROTATIONS, for every kernel. Negating any two of u_j, s_j and v_j leaves
// U diag(s) V^T as it is. A factor that is not needed may be absent.
#if defined(SHEAF_SVD_SIGNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_SIGNS_INL_H
#undef SHEAF_SVD_SIGNS_INL_H
#else
#define SHEAF_SVD_SIGNS_INL_H
#endif

#include <algorithm>

#include "core/matrix.h"
#include "simd/exponent-inl.h"
#include "svd/job.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Negates column `first + j` in the lanes where signs[j] is negative, for j below `count`.
template <Number V>
HWY_INLINE void pass_signs_to_columns(const V* signs, Matrix<V> factor, int64_t first, int64_t count) {
  if (!factor) return;
  SHEAF_FOR (int64_t i = 0; i < factor.rows; ++i) {
    for (int64_t j = 0; j < count; ++j)
      factor(i, first + j) = bit_xor(factor(i, first + j), sign_bit(signs[j]));
  }
}

template <Number V>
HWY_INLINE void pass_sign_to_column(const V& sign, Matrix<V> factor, int64_t j) {
  pass_signs_to_columns(&sign, factor, j, 1);
}

// Plain numbers may lie by rows in a matrix far larger than the cache, so a pass takes a few cache lines of
// each row. A matrix that lies by columns, as a tile of packs does, goes a column at a time.
template <Number V>
constexpr int64_t kSignsAtOnce = IsPack<V> ? 1 : 32;

// For each of `count` columns from `first`: its first entry of largest magnitude, once rounded to `digits`
// bits. Adding a larger power of two and taking it away again rounds to nearest at the place that it sets.
template <Number V>
HWY_INLINE void find_dominant_entries(Matrix<V> factor, int64_t first, int64_t count, int digits,
                                      V* entries) {
  const bool rounds = digits < Limits<V>::digits;
  const V shift(static_cast<ScalarOf<V>>(int64_t{1} << (Limits<V>::digits - digits)));
  V largest[kSignsAtOnce<V>];
  for (int64_t j = 0; j < count; ++j) {
    largest[j] = V(-1);
    entries[j] = V(0);
  }
  SHEAF_FOR (int64_t i = 0; i < factor.rows; ++i) {
    for (int64_t j = 0; j < count; ++j) {
      V size = abs(factor(i, first + j));
      if (rounds) size = (size + leading_power(size) * shift) - leading_power(size) * shift;
      const MaskOf<V> is_larger = size > largest[j];
      if constexpr (!IsPack<V>) {
        if (!is_larger) continue;  // nearly always, and it spares two stores
      }
      entries[j] = select(is_larger, factor(i, first + j), entries[j]);
      largest[j] = max(largest[j], size);
    }
  }
}

// Applies the rules kFixedByU and kFixedByV to the first `order` columns.
template <Number V>
HWY_INLINE void fix_signs(SvdSigns signs, int64_t order, Matrix<V> u, Matrix<V> v) {
  const bool by_u = signs.rule == SvdSigns::Rule::kFixedByU && u;
  if (!by_u && !(signs.rule == SvdSigns::Rule::kFixedByV && v)) return;
  const int64_t width = (u ? u.row_stride : v.row_stride) == 1 ? 1 : kSignsAtOnce<V>;
  SHEAF_FOR (int64_t first = 0; first < order; first += width) {
    const int64_t count = IsPack<V> ? 1 : std::min(width, order - first);
    V entries[kSignsAtOnce<V>];
    by_u ? find_dominant_entries(u, first, count, signs.output_digits, entries)
         : find_dominant_entries(v, first, count, signs.output_digits, entries);
    pass_signs_to_columns(entries, u, first, count);
    pass_signs_to_columns(entries, v, first, count);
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
