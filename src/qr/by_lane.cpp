// The lane kernel of QR for any shape, and the choice between it and the fixed orders.
#include <algorithm>

#include "qr/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/by_lane.cpp"
#include <hwy/foreach_target.h>

#include "qr/lane_kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

template <IsPack V>
void run(const QrJob<ScalarOf<V>>& job) {
  Scratch scratch;
  LaneQr<V, kAnyOrder> tiles[] = {{scratch, job}};
  qr_tiles(job, tiles);
}

template <class T>
Kernel<QrJob<T>> qr_by_lane(const QrProblem& problem) {
  if (problem.rows == problem.columns && !problem.pivoted) {
    if (const auto fixed = qr_by_fixed_lane<T>(problem.rows); fixed.run != nullptr) return fixed;
  }
  using V = Pack<T>;
  const int64_t entries = problem.rows * (problem.columns + problem.q_columns);
  const int64_t work = entries * (20 + std::min(problem.rows, problem.columns));
  return {run<V>, {0.2 * static_cast<double>(work) / kLanes<V>, kLanes<V>}};
}

}  // namespace

SHEAF_NAME_INSTANCES(qr_by_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<QrJob<T>>, qr_by_lane, (const QrProblem& problem), (problem));
}  // namespace sheaf
#endif
