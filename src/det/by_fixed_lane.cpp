// The closed forms, for the orders that have one.
#define SHEAF_FIXED_ORDERS

#include "det/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/by_fixed_lane.cpp"
#include <hwy/foreach_target.h>

#include "det/lane_closed_form-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

// Past this, an accurate closed form costs more than elimination.
constexpr int kLargestOrder = 4;

template <IsPack V, int kOrder>
void run(const DetJob<ScalarOf<V>>& job) {
  closed_form_tiles<V, kOrder>(job);
}

template <class T, int kOrder = kLargestOrder>
Kernel<DetJob<T>> det_by_fixed_lane(int64_t order) {
  if constexpr (kHasFixedOrders && HWY_NATIVE_FMA && kOrder >= 2) {
    using V = Pack<T>;
    if (order != kOrder) return det_by_fixed_lane<T, kOrder - 1>(order);
    return {run<V, kOrder>, {0.4 * kOrder * kOrder * (kOrder + 2) / kLanes<V>, kLanes<V>}};
  }
  return {};
}

}  // namespace

SHEAF_NAME_INSTANCES(det_by_fixed_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<DetJob<T>>, det_by_fixed_lane, (int64_t order), (order));
}  // namespace sheaf
#endif
