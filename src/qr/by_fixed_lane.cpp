// The lane kernel, unrolled for small square matrices.
#define SHEAF_FIXED_ORDERS

#include "qr/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/by_fixed_lane.cpp"
#include <hwy/foreach_target.h>

#include "qr/lane_2x2-inl.h"
#include "qr/lane_kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

// Past this, loops are long enough to cost little and unrolled code outgrows the instruction cache.
constexpr int kLargestOrder = 8;

template <IsPack V, int kOrder>
void run(const QrJob<ScalarOf<V>>& job) {
  if constexpr (kOrder == 2) {
    qr_2x2_tiles<V>(job);
  } else {
    // Longer columns keep the processor busy by themselves, and two tiles of them fill a third of the L1
    // cache.
    LaneQr<V, kOrder> tiles[kOrder <= 6 ? kSquadTiles : 2];
    qr_tiles(job, tiles);
  }
}

template <class T, int kOrder = kLargestOrder>
Kernel<QrJob<T>> qr_by_fixed_lane(int64_t order) {
  if constexpr (kHasFixedOrders && kOrder >= 2) {
    using V = Pack<T>;
    if (order != kOrder) return qr_by_fixed_lane<T, kOrder - 1>(order);
    return {run<V, kOrder>, {kOrder * kOrder * (kOrder + 2.0) / kLanes<V>, kLanes<V>}};
  }
  return {};
}

}  // namespace

SHEAF_NAME_INSTANCES(qr_by_fixed_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<QrJob<T>>, qr_by_fixed_lane, (int64_t order), (order));
}  // namespace sheaf
#endif
