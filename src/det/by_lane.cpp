// Gaussian elimination with partial pivoting and one matrix a lane. Each lane has its own pivot row, so rows
// are exchanged by blends, fused with the update. Only the pivots are kept.
#include <algorithm>

#include "batch/lane_limits.h"
#include "det/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/by_lane.cpp"
#include <hwy/foreach_target.h>

#include "det/pivots-inl.h"
#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

// Marks the first row of largest magnitude in column 0, and puts the multipliers below its head.
template <IsPack V>
HWY_INLINE void choose_pivot(Matrix<V> a, MaskOf<V>* is_pivot, PivotProduct<V>& product) {
  const V head = a(0, 0);
  V largest = abs(head);
  for (int64_t i = 1; i < a.rows; ++i) largest = max(largest, abs(a(i, 0)));
  MaskOf<V> searching = abs(head) < largest;
  product.negate_if(searching);
  V pivot = head;
  for (int64_t i = 1; i < a.rows; ++i) {
    is_pivot[i] = searching && abs(a(i, 0)) == largest;
    searching = searching && abs(a(i, 0)) < largest;
    pivot = select(is_pivot[i], a(i, 0), pivot);
  }
  product.multiply(pivot);
  const V inverse = pivot_inverse(pivot);
  for (int64_t i = 1; i < a.rows; ++i) a(i, 0) = select(is_pivot[i], head, a(i, 0)) * inverse;
}

// Exchanges and eliminates in kColumns columns from j on.
template <int kColumns, IsPack V>
HWY_INLINE void update_columns(Matrix<V> a, const MaskOf<V>* is_pivot, int64_t j) {
  V head[kColumns];
  V pivot_row[kColumns];
  for (int c = 0; c < kColumns; ++c) head[c] = pivot_row[c] = a(0, j + c);
  for (int64_t i = 1; i < a.rows; ++i) {
    for (int c = 0; c < kColumns; ++c) pivot_row[c] = select(is_pivot[i], a(i, j + c), pivot_row[c]);
  }
  for (int64_t i = 1; i < a.rows; ++i) {
    const V multiplier = a(i, 0);
    const MaskOf<V> exchanged = is_pivot[i];
    for (int c = 0; c < kColumns; ++c) {
      a(i, j + c) = neg_mul_add(multiplier, pivot_row[c], select(exchanged, head[c], a(i, j + c)));
    }
  }
}

template <int kGroup, IsPack V>
HWY_INLINE void eliminate(Matrix<V> a, MaskOf<V>* is_pivot, PivotProduct<V>& product) {
  const int64_t last = a.rows - 1;
  SHEAF_UNROLL_IF_FIXED
  for (int64_t k = 0; k < last; ++k) {
    const Matrix<V> rest = a.block(k, k, a.rows - k, a.rows - k);
    choose_pivot(rest, is_pivot, product);
    const int64_t singles = (last - k) % kGroup;
    for (int64_t j = 1; j <= singles; ++j) update_columns<1>(rest, is_pivot, j);
    SHEAF_UNROLL_IF_FIXED
    for (int64_t j = 1 + singles; j < rest.columns; j += kGroup) update_columns<kGroup>(rest, is_pivot, j);
  }
  product.multiply(a(last, last));
}

// Singular matrices come here, so the test runs across lanes before any lane is redone.
template <IsPack V>
HWY_NOINLINE void redo_untrusted(const DetJob<ScalarOf<V>>& job, int64_t index, const MaskOf<V>& tiny_pivot,
                                 Matrix<V> room) {
  load_tile(job.a, index, room);
  const MaskOf<V> untrusted = tiny_pivot && has_tiny_entries(room, Scale<V>(largest_power(room)));
  if (any(untrusted)) for_each_lane(untrusted, [&](int lane) { det_in_wide_range(job, index + lane); });
}

template <IsPack V, int kOrder>
HWY_INLINE void run_tiles(const DetJob<ScalarOf<V>>& shared_job) {
  constexpr bool kFixed = kOrder != kAnyOrder;
  const auto job = shared_job;  // a copy that no store can alias
  Scratch scratch;
  Tile<V, kOrder> tile(scratch, job.a.rows, job.a.rows);
  Tile<V, kOrder> spare(scratch, kFixed ? kOrder : 0, kOrder);
  MaskOf<V> is_pivot[kFixed ? kOrder : kMostLaneOrder];

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    const Matrix<V> a = tile.view();
    load_tile(job.a, index, a);
    const Scale<V> scale(largest_power(a));
    multiply(a, scale.down);
    PivotProduct<V> product(a.rows, scale);
    eliminate<kFixed ? 1 : 4>(a, is_pivot, product);

    const MaskOf<V> tiny_pivot = product.has_tiny_pivot();
    if (job.flush_singular) product.flush_singular();
    if (job.det) store_scalars(product.det(), job.det, index);
    if (job.sign) store_scalars(product.sign(), job.sign, index);
    if (job.logabsdet) store_scalars(product.logabsdet(), job.logabsdet, index);
    if (any(tiny_pivot)) redo_untrusted(shared_job, index, tiny_pivot, kFixed ? spare.view() : a);
  }
}

template <IsPack V>
void run_any(const DetJob<ScalarOf<V>>& job) {
  run_tiles<V, kAnyOrder>(job);
}

template <IsPack V, int kOrder>
HWY_FLATTEN void run_fixed(const DetJob<ScalarOf<V>>& job) {
  run_tiles<V, kOrder>(job);
}

template <class T>
Kernel<DetJob<T>> det_by_lane(const BatchShape& problem) {
  using V = Pack<T>;
  const int64_t n = problem.rows;
  const Schedule schedule = {0.2 * static_cast<double>(n * n * (n + 8)) / kLanes<V>, kLanes<V>};
  if (n == 2) return {run_fixed<V, 2>, schedule};
  if (n == 3) return {run_fixed<V, 3>, schedule};
  if (n == 4) return {run_fixed<V, 4>, schedule};
  return {run_any<V>, schedule};
}

}  // namespace

SHEAF_NAME_INSTANCES(det_by_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<DetJob<T>>, det_by_lane, (const BatchShape& problem), (problem));
}  // namespace sheaf
#endif
