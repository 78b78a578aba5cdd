// What the lane kernels of det do with a tile once they have its pivots.
#if defined(SHEAF_DET_LANE_RESULTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_RESULTS_INL_H
#undef SHEAF_DET_LANE_RESULTS_INL_H
#else
#define SHEAF_DET_LANE_RESULTS_INL_H
#endif

#include "det/job.h"
#include "det/pivots-inl.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <IsPack V>
HWY_INLINE void store_sign_and_log(const PivotProduct<V>& product, const DetJob<ScalarOf<V>>& job,
                                   int64_t index) {
  if (job.sign) store_scalars(product.sign(), job.sign, index);
  if (job.logabsdet) store_scalars(product.logabsdet(), job.logabsdet, index);
}

// For the lanes that det/pivots-inl.h does not trust.
template <IsPack V>
HWY_INLINE void redo_in_wide_range(const DetJob<ScalarOf<V>>& job, int64_t index, const MaskOf<V>& lanes) {
  if (any(lanes)) for_each_lane(lanes, [&](int lane) { det_in_wide_range(job, index + lane); });
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
