// Gaussian elimination with partial pivoting and one matrix a lane. Each lane has its own pivot row, so rows
// are exchanged by blends, fused with the update. Only the pivots are kept.
#if defined(SHEAF_DET_LANE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_KERNEL_INL_H
#undef SHEAF_DET_LANE_KERNEL_INL_H
#else
#define SHEAF_DET_LANE_KERNEL_INL_H
#endif

#include "batch/lane_limits.h"
#include "core/integer.h"
#include "det/job.h"
#include "det/pivots-inl.h"
#include "simd/prefetch.h"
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
HWY_INLINE void redo_untrusted(const DetJob<ScalarOf<V>>& job, int64_t index, const MaskOf<V>& suspect,
                               Matrix<V> a, const Scale<V>& unit) {
  const MaskOf<V> untrusted = suspect && has_tiny_entries(a, unit);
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
  const int64_t n = job.a.rows;
  // Scanning and scaling ignore the shape, and short loops are mostly overhead. So they see the tiles as
  // columns of a fixed height, padded with zeros.
  constexpr int kHeight = 8;
  const int64_t width = ceil_div(n * n, kHeight);
  const Matrix<V> loaded_flat = column_major(scratch.take<V>(kHeight * width), kHeight, width);
  const Matrix<V> scaled_flat = column_major(scratch.take<V>(kHeight * width), kHeight, width);
  // Row-major, like most input, which then loads in one sweep.
  const Matrix<V> loaded = column_major(loaded_flat.data, n, n).transposed();
  const Matrix<V> a = column_major(scaled_flat.data, n, n).transposed();
  for (int i = 0; i < kHeight; ++i) loaded_flat(i, width - 1) = V(0);
  MaskOf<V> is_pivot[kSafeDoublings];
  static_assert(kDetLanes.floats <= int64_t{kSafeDoublings} * kSafeDoublings &&
                kDetLanes.doubles <= kDetLanes.floats);

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    load_tile(job.a, index, loaded);
    const Scale<V> unit(largest_power(loaded_flat));
    const Scale<V> scale = lifted(unit);
    multiply(loaded_flat, scale.down, scaled_flat);
    PivotProduct<V> product(n, scale);
    for (int64_t k = 0; k < n - 1; ++k) {
      // The next tile's matrices arrive a share at each step.
      const auto share = static_cast<int64_t>((n + 1) * sizeof(V));
      prefetch(job.a.data + index * job.a.step, kLanes<V> * job.a.step * sizeof(ScalarOf<V>) + k * share,
               share);
      product.multiply(eliminate_first<kLinesAtOnce<V>>(a.block(k, k, n - k, n - k), is_pivot));
    }
    product.multiply(a(n - 1, n - 1));

    const MaskOf<V> suspect = product.is_suspect(unit);
    if (job.flush_singular) product.flush_singular();
    if (job.det) store_scalars(product.det(), job.det, index);
    store_sign_and_log(product, job, index);
    if (any(suspect)) redo_untrusted(job, index, suspect, loaded_flat, unit);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
