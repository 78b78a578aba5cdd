// SHEAF_SVD_FIX_SIGNS, for every method.
#if defined(SHEAF_SVD_SIGNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_SIGNS_INL_H
#undef SHEAF_SVD_SIGNS_INL_H
#else
#define SHEAF_SVD_SIGNS_INL_H
#endif

#include <algorithm>

#include "dense/permutation-inl.h"
#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// Plain numbers may lie by rows in a matrix far larger than the cache, so a pass takes a few cache lines of
// each row. A matrix that lies by columns, as a tile of packs does, goes a column at a time.
template <Number V>
constexpr int64_t kSignsAtOnce = IsPack<V> ? 1 : 32;

// For each column: its first entry of largest modulus, once rounded to `digits` bits, and that entry's row.
// Adding a larger power of two and taking it away again rounds to nearest at the place that it sets.
template <Number V>
HWY_INLINE void find_dominant_entries(const Matrix<V>& factor, int digits, V* entries, IndexOf<V>* rows) {
  using Real = RealOf<V>;
  const bool rounds = digits < Limits<V>::digits;
  const Real shift = number<Real>(int64_t{1} << (Limits<V>::digits - digits));
  Real largest[kSignsAtOnce<V>];
  for (int64_t j = 0; j < factor.columns; ++j) {
    largest[j] = Real(-1);
    entries[j] = V(0);
    rows[j] = index_of<IndexOf<V>>(0);
  }
  SHEAF_FOR (int64_t i = 0; i < factor.rows; ++i) {
    for (int64_t j = 0; j < factor.columns; ++j) {
      Real size = IsReal<V> ? magnitude(factor(i, j)) : abs2(factor(i, j));
      if (rounds) size = (size + leading_power(size) * shift) - leading_power(size) * shift;
      const MaskOf<V> is_larger = size > largest[j];
      if (IsPlain<V> && !any(is_larger)) continue;  // nearly always, and it spares the stores
      entries[j] = select(is_larger, factor(i, j), entries[j]);
      rows[j] = select_index(is_larger, index_of<IndexOf<V>>(i), rows[j]);
      largest[j] = max(largest[j], size);
    }
  }
}

// Makes the dominant entry of each of the first `order` columns of `leader` real and positive. `follower`,
// which may be absent, takes the opposite turn. `digits` are those of the caller's dtype, in which this must
// hold.
template <Number V>
HWY_INLINE void fix_signs(int64_t order, int digits, const Matrix<V>& leader, const Matrix<V>& follower) {
  const int64_t width = leader.row_stride == 1 ? 1 : kSignsAtOnce<V>;
  SHEAF_FOR (int64_t first = 0; first < order; first += IsPack<V> ? 1 : width) {
    const int64_t count = IsPack<V> ? 1 : std::min(width, order - first);
    const Matrix<V> columns = leader.block(0, first, leader.rows, count);
    V turns[kSignsAtOnce<V>];
    IndexOf<V> rows[kSignsAtOnce<V>];
    find_dominant_entries(columns, digits, turns, rows);
    for (int64_t j = 0; j < count; ++j) turns[j] = phase(turns[j]);
    for_each_entry(columns, [&](V& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
      x = x * conj(turns[j]);
      if constexpr (IsComplex<V>)
        x.im = select(rows[j] == index_of<IndexOf<V>>(i), nan_unless_finite(x.im), x.im);
    });
    if (!follower) continue;
    for_each_entry(follower.block(0, first, follower.rows, count),
                   [&](V& x, int64_t /*i*/, int64_t j) SHEAF_INLINE_LAMBDA { x = x * turns[j]; });
  }
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
