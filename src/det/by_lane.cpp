// The lane kernel of det for any order, and the choice between it and the fixed orders.
#include "det/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/by_lane.cpp"
#include <hwy/foreach_target.h>

#include "det/lane_kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

template <class T>
Kernel<DetJob<T>> det_by_lane(const DetProblem& problem) {
  const int64_t n = problem.rows;
  if (const auto fixed = det_by_fixed_lane<T>(n); fixed.run != nullptr && !problem.flush_singular)
    return fixed;
  using V = Pack<T>;
  // The steps shrink the tile, so a visit to each lane pays only from a few more rows than lanes.
  const bool by_lane = n > kLanes<V> + 4;
  return {by_lane ? det_tiles<V, Gather::kByLane> : det_tiles<V, Gather::kByRow>,
          {0.2 * static_cast<double>(n * n * (n + 12)) / kLanes<V>, kLanes<V>}};
}

}  // namespace

SHEAF_NAME_INSTANCES(det_by_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<DetJob<T>>, det_by_lane, (const DetProblem& problem), (problem));
}  // namespace sheaf
#endif
