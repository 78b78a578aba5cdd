// The choice of kernels for lstsq and pinv.
#include "lstsq/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lstsq/plan.cpp"
#include <hwy/foreach_target.h>

#include "dense/blocked/strips-inl.h"
#include "lstsq/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lstsq::HWY_NAMESPACE {
namespace {

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  const Family family =
      with_right_sides(choose_family<T>(context, problem, Tuned<T>::kQrLaneEntries), problem);
  Plan plan = family == Family::kLanes ? lane_plan<T>()
                                       : Plan{kernel_of<T>(run_triangle<Substitution<T>>, family),
                                              kernel_of<T>(run_triangle<Truncation<T>>, family)};
  plan.last_resort = kernel_of<T>(run_triangle<Truncation<T>>, Family::kLastResort);
  plan.reuses_factors = !problem.inverts && !problem.skips_nan;

  Work work =
      qr::HWY_NAMESPACE::qr_work<T>({problem.rows, problem.columns, problem.inverts ? problem.columns : 0});
  work.flops += static_cast<double>(problem.rows) * static_cast<double>(problem.right_sides) *
                static_cast<double>(4 * problem.columns + 16);
  work.most_threads = std::max(work.most_threads, threads_for_strips<T>(problem.right_sides));
  return scheduled<T>(plan, context, problem, work);
}

}  // namespace

SHEAF_DEFINE_PLAN(plan, Problem)

}  // namespace sheaf::lstsq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::lstsq {
SHEAF_DISPATCH_PLAN(plan, Problem)
}  // namespace sheaf::lstsq
#endif
