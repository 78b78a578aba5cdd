// The choice of polar's kernels.
#include "polar/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "polar/plan.cpp"
#include <hwy/foreach_target.h>

#include "polar/kernel-inl.h"
#include "svd/factorization-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::polar::HWY_NAMESPACE {
namespace {

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  using V = PackOf<T>;
  const Family family = svd_family<T>(context, problem, problem.shape());
  const Plan plan = {.usual = family == Family::kLanes
                                  ? either(fixed_kernel<T>(problem), kernel_of<V>(run_method<Svd<V>>))
                                  : kernel_of<T>(run_method<Svd<T>>, family),
                     .last_resort = kernel_of<T>(run_method<Svd<T>>, Family::kLastResort)};
  return scheduled<T>(plan, context, problem, svd_work<T>(problem.shape()));
}

}  // namespace

SHEAF_DEFINE_PLAN(plan, Problem)

}  // namespace sheaf::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::polar {
SHEAF_DISPATCH_PLAN(plan, Problem)
}  // namespace sheaf::polar
#endif
