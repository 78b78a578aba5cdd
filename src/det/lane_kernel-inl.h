// Determinants by elimination, one matrix a lane.
#if defined(SHEAF_DET_LANE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_KERNEL_INL_H
#undef SHEAF_DET_LANE_KERNEL_INL_H
#else
#define SHEAF_DET_LANE_KERNEL_INL_H
#endif

#include "batch/lane_limits.h"
#include "det/job.h"
#include "det/lane_elimination-inl.h"
#include "det/lane_results-inl.h"
#include "simd/prefetch.h"
#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Singular matrices are suspect too, so the tests run across lanes, and the cheaper one first.
template <IsPack V>
HWY_INLINE void redo_untrusted(const DetJob<ScalarOf<V>>& job, int64_t index, const MaskOf<V>& suspect,
                               Matrix<V> lu, const Scale<V>& unit) {
  const V least = scan<LeastPower, V>(job.a, index);
  const MaskOf<V> chained = suspect && can_chain_to_underflow(least, unit, lu.rows);
  LeastFactors<V> factors;
  if (any(chained)) factors.include(lu, 0);
  redo_in_wide_range<V>(job, index,
                        (suspect && has_tiny_entries(least, unit)) || (chained && factors.are_tiny(unit)));
}

template <IsPack V, Gather kGather>
void det_tiles(const DetJob<ScalarOf<V>>& job) {
  Scratch scratch;
  const int64_t n = job.a.rows;
  // Row-major, like most input, which then loads in one sweep.
  const Matrix<V> a = column_major(scratch.take<V>(n * n), n, n).transposed();
  // With column 0 beside them, more columns at a time would not fit 16 registers.
  constexpr int kGroup = 3;
  MaskOf<V> is_pivot[kSafeDoublings];
  static_assert(kDetLanes.floats <= int64_t{kSafeDoublings} * kSafeDoublings &&
                kDetLanes.doubles <= kDetLanes.floats);

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    const Scale<V> unit(scan<LargestPower, V>(job.a, index));
    const Scale<V> scale = lifted(unit);
    load_tile(job.a, index, a, scale.down);
    PivotProduct<V> product(n, scale);
    Elimination<V, kGather, kGroup> elimination(a, is_pivot);
    for (int64_t k = 0; k < n - 1; ++k) {
      // The next tile's matrices arrive a share at each step.
      const auto share = static_cast<int64_t>((n + 1) * sizeof(V));
      prefetch(job.a.data + index * job.a.step, kLanes<V> * job.a.step * sizeof(ScalarOf<V>) + k * share,
               share);
      product.multiply(elimination.step(a.block(k, k, n - k, n - k)));
    }
    product.multiply(a(n - 1, n - 1));

    const MaskOf<V> suspect = product.is_suspect(unit);
    if (job.flush_singular) product.flush_singular();
    if (job.det) store_scalars(product.det(), job.det, index);
    store_sign_and_log(product, job, index);
    if (any(suspect)) redo_untrusted(job, index, suspect, a, unit);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
