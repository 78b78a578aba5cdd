// The lane kernel of the SVD for any shape, and the choice between it and the fixed orders.
#include "simd/dispatch.h"
#include "svd/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/by_lane.cpp"
#include <hwy/foreach_target.h>

#include "svd/lane_kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

template <IsPack V>
void run(const SvdJob<ScalarOf<V>>& job) {
  svd_tiles<V, kAnyOrder>(job);
}

// Two vectors in flight hide the latency of the sweeps, until their tiles crowd L1. The bits are the same.
constexpr int64_t kMostPairedEntries = 400;

template <class T, int kWays>
Kernel<SvdJob<T>> with_ways(double nanoseconds) {
  return {run<Pack<T, kWays>>, {nanoseconds, kLanes<Pack<T, kWays>>}};
}

template <class T>
Kernel<SvdJob<T>> svd_by_lane(const SvdProblem& problem) {
  constexpr int kWidth = kLanes<Pack<T>>;
  const int64_t m = problem.rows;
  const int64_t n = problem.columns;
  if (m == n) {
    if (const auto fixed = svd_by_fixed_lane<T>(n); fixed.run != nullptr) return fixed;
  }
  const double nanoseconds =
      0.5 * static_cast<double>(n * (50 * n + m * (n + 4) * (problem.vectors ? 3 : 1))) / kWidth;
  const bool small = n * (problem.vectors ? m + n : m / 2) <= kMostPairedEntries &&
                     m * (problem.full ? m : n) <= kMostPairedEntries;
  if (small && problem.count > 2 * kWidth) return with_ways<T, 2>(nanoseconds);
  return with_ways<T, 1>(nanoseconds);
}

}  // namespace

SHEAF_NAME_INSTANCES(svd_by_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<SvdJob<T>>, svd_by_lane, (const SvdProblem& problem), (problem));
}  // namespace sheaf
#endif
