// Column pivoting (Businger and Golub, 1965), for both families: each step takes the longest column that is
// left. The norms are summed afresh at each step, so they cannot drift as updated ones do.
#if defined(SHEAF_QR_PIVOT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_PIVOT_INL_H
#undef SHEAF_QR_PIVOT_INL_H
#else
#define SHEAF_QR_PIVOT_INL_H
#endif

#include <algorithm>

#include "dense/permutation-inl.h"
#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Multiplies a column's `up` into a weight that compares it with the others. A weighted norm is in range.
template <Number V, int kOrder>
HWY_INLINE RealOf<V> weight_per_up(const ColumnScales<V, kOrder>& scales, ScalarOf<V> height) {
  return Scale<RealOf<V>>(Scale<RealOf<V>>(scales.largest, height).up, height).down;
}

// Among the norms that agree with the greatest to the rounding of `rows` terms, the least place in A.
template <IsReal V>
HWY_INLINE IndexOf<V> choose_pivot(const V* norms, const IndexOf<V>* places, int64_t count, int64_t rows) {
  using Scalar = ScalarOf<V>;
  constexpr Scalar kLoosest = 0x1p-12;
  const Scalar tolerance =
      std::min(static_cast<Scalar>(std::max<int64_t>(rows, 16)) * Limits<V>::epsilon(), kLoosest);
  V greatest(0);
  for (int64_t j = 0; j < count; ++j) greatest = max(greatest, norms[j]);
  const V least_tied = greatest * V(1 - tolerance);
  IndexOf<V> first = index_of<IndexOf<V>>(INT32_MAX);
  for (int64_t j = 0; j < count; ++j)
    first = select_index(!(norms[j] < least_tied) && places[j] < first, places[j], first);
  return first;
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
