// Gaussian elimination with partial pivoting and one matrix a lane. Each lane has its own pivot row, so rows
// are exchanged by blends, fused with the update. Only the pivots are kept.
#if defined(SHEAF_DET_LANE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_KERNEL_INL_H
#undef SHEAF_DET_LANE_KERNEL_INL_H
#else
#define SHEAF_DET_LANE_KERNEL_INL_H
#endif

#include "batch/lane_limits.h"
#include "det/job.h"
#include "det/pivots-inl.h"
#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Marks the first row of largest magnitude in column 0, and puts the multipliers below its head.
// The pivot is returned negated after an exchange.
template <IsPack V>
HWY_INLINE V choose_pivot(Matrix<V> a, MaskOf<V>* is_pivot) {
  const V head = a(0, 0);
  V largest = abs(head);
  SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) largest = max(largest, abs(a(i, 0)));
  const V inverse_magnitude = pivot_inverse(largest);  // under way while the row is sought
  const MaskOf<V> exchanges = abs(head) < largest;
  MaskOf<V> searching = exchanges;
  V pivot = head;
  SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) {
    is_pivot[i] = searching && abs(a(i, 0)) == largest;
    searching = searching && abs(a(i, 0)) < largest;
    pivot = select(is_pivot[i], a(i, 0), pivot);
  }
  const V inverse = copy_sign(inverse_magnitude, pivot);
  SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) a(i, 0) = select(is_pivot[i], head, a(i, 0)) * inverse;
  return bit_xor(pivot, keep_if(exchanges, V(-0.0)));
}

// Exchanges and eliminates in kColumns columns from j on.
template <int kColumns, IsPack V>
HWY_INLINE void update_columns(Matrix<V> a, const MaskOf<V>* is_pivot, int64_t j) {
  V head[kColumns];
  V pivot_row[kColumns];
  SHEAF_FOR (int c = 0; c < kColumns; ++c) head[c] = pivot_row[c] = a(0, j + c);
  SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) {
    SHEAF_FOR (int c = 0; c < kColumns; ++c) pivot_row[c] = select(is_pivot[i], a(i, j + c), pivot_row[c]);
  }
  SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) {
    const V multiplier = a(i, 0);
    const MaskOf<V> exchanged = is_pivot[i];
    SHEAF_FOR (int c = 0; c < kColumns; ++c) {
      a(i, j + c) = neg_mul_add(multiplier, pivot_row[c], select(exchanged, head[c], a(i, j + c)));
    }
  }
}

// The same in the `count` columns after the first, which are at most kMost.
template <int kMost, IsPack V>
HWY_INLINE void update_few(Matrix<V> a, const MaskOf<V>* is_pivot, int64_t count) {
  if constexpr (kMost > 0) {
    count == kMost ? update_columns<kMost>(a, is_pivot, 1) : update_few<kMost - 1>(a, is_pivot, count);
  }
}

// Returns p such that det A is p times the determinant of what is left beyond row and column 0.
template <int kGroup, IsPack V>
HWY_INLINE V eliminate_first(Matrix<V> a, MaskOf<V>* is_pivot) {
  const V pivot = choose_pivot(a, is_pivot);
  const int64_t few = (a.columns - 1) % kGroup;
  update_few<kGroup - 1>(a, is_pivot, few);
  SHEAF_FOR (int64_t j = 1 + few; j < a.columns; j += kGroup) update_columns<kGroup>(a, is_pivot, j);
  return pivot;
}

// Redoes the lanes that det/pivots-inl.h does not trust. `a` is the tile as loaded. Singular matrices come
// here too, so the test runs across lanes.
template <IsPack V>
HWY_INLINE void redo_untrusted(const DetJob<ScalarOf<V>>& job, int64_t index, const MaskOf<V>& tiny_pivot,
                               Matrix<V> a, const Scale<V>& scale) {
  const MaskOf<V> untrusted = tiny_pivot && has_tiny_entries(a, scale);
  if (any(untrusted)) for_each_lane(untrusted, [&](int lane) { det_in_wide_range(job, index + lane); });
}

template <IsPack V>
HWY_INLINE void store_sign_and_log(const PivotProduct<V>& product, const DetJob<ScalarOf<V>>& job,
                                   int64_t index) {
  if (job.sign) store_scalars(product.sign(), job.sign, index);
  if (job.logabsdet) store_scalars(product.logabsdet(), job.logabsdet, index);
}

template <IsPack V>
void det_tiles(const DetJob<ScalarOf<V>>& job) {
  Scratch scratch;
  Tile<V, kAnyOrder> loaded(scratch, job.a.rows, job.a.rows);
  Tile<V, kAnyOrder> scaled(scratch, job.a.rows, job.a.rows);
  MaskOf<V> is_pivot[kLongestLaneSide];

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    Matrix<V> a = scaled.view();
    const int64_t n = a.rows;
    load_tile(job.a, index, loaded.view());
    const Scale<V> scale(largest_power(loaded.view()));
    multiply(loaded.view(), scale.down, a);
    PivotProduct<V> product(n, scale);
    for (int64_t k = 0; k < n - 1; ++k) {
      product.multiply(eliminate_first<kLinesAtOnce<V>>(a.block(k, k, n - k, n - k), is_pivot));
    }
    product.multiply(a(n - 1, n - 1));

    const MaskOf<V> tiny_pivot = product.has_tiny_pivot();
    if (job.flush_singular) product.flush_singular();
    if (job.det) store_scalars(product.det(), job.det, index);
    store_sign_and_log(product, job, index);
    if (any(tiny_pivot)) redo_untrusted(job, index, tiny_pivot, loaded.view(), scale);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
