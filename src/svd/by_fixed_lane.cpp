// The lane kernel, unrolled for 3x3, and the closed form for 2x2. From 4x4 on, unrolling gains nothing.
#define SHEAF_FIXED_ORDERS

#include "simd/dispatch.h"
#include "svd/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/by_fixed_lane.cpp"
#include <hwy/foreach_target.h>

#include "svd/lane_2x2-inl.h"
#include "svd/lane_kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

template <IsPack V>
void run_2x2(const SvdJob<ScalarOf<V>>& shared_job) {
  auto job = shared_job;  // a copy that no store can alias
  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    V entries[3][4];
    V values[2];
    const Matrix<V> a = column_major(entries[0], 2, 2);
    const Matrix<V> u = column_major(entries[1], 2, 2);
    const Matrix<V> v = column_major(entries[2], 2, 2);
    load_tile(job.a, index, a);
    const Scale<V> scale(scan<LargestPower>(a));
    multiply(a, scale.down);
    svd_2x2(a, u, values, v);
    if (!job.rotates()) move_sign_to_v(values[1], v, 1);
    store_results(job, index, scale, u, column_major(values, 2, 1), v);
  }
}

template <IsPack V, int kOrder>
void run(const SvdJob<ScalarOf<V>>& job) {
  if (job.needs_u() || job.needs_v()) return svd_tiles<V, kOrder, true>(job);
  svd_tiles<V, kOrder, false>(job);
}

template <class T>
Kernel<SvdJob<T>> svd_by_fixed_lane(int64_t order) {
  using V = Pack<T, 2>;

  constexpr double kWidth = kLanes<Pack<T>>;
  if (order == 2) return {run_2x2<V>, {40 / kWidth, kLanes<V>}};
  if constexpr (kHasFixedOrders) {
    if (order == 3) return {run<V, 3>, {300 / kWidth, kLanes<V>}};
  }
  return {};
}

}  // namespace

SHEAF_NAME_INSTANCES(svd_by_fixed_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<SvdJob<T>>, svd_by_fixed_lane, (int64_t order), (order));
}  // namespace sheaf
#endif
