// The choice of the SVD's kernels.
#include "simd/dispatch.h"
#include "svd/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/plan.cpp"
#include <hwy/foreach_target.h>

#include "svd/factorization-inl.h"
#include "svd/jacobi-inl.h"
#include "svd/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
namespace {

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  const Family family = svd_family<T>(context, problem, problem.shape);
  Plan plan = {.usual = kernel_of<T>(run_method<BlockedSvd<T>>, family),
               .careful = kernel_of<T>(run_method<JacobiSvd<T>>, Family::kBlocked),
               .last_resort = kernel_of<T>(run_method<BlockedSvd<T>>, Family::kLastResort)};
  if (family == Family::kLanes) {
    plan.usual = either(fixed_kernel<T>(problem), lane_kernel<T>(problem));
    plan.careful = kernel_of<PackOf<T>>(run_method<JacobiSvd<PackOf<T>>>);
  }
  return scheduled<T>(plan, context, problem, svd_work<T>(problem.shape));
}

}  // namespace

SHEAF_DEFINE_PLAN(plan, Problem)

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::svd {
SHEAF_DISPATCH_PLAN(plan, Problem)
}  // namespace sheaf::svd
#endif
