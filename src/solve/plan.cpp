// solve and inverse by LU, and the choice of kernel.
#include "simd/dispatch.h"
#include "solve/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solve/plan.cpp"
#include <hwy/foreach_target.h>

#include "lu/lu-inl.h"
#include "solve/adjugate-inl.h"
#include "solve/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {
namespace {

template <Number V>
void run_lu(const Run& run, const batch::Problem& given) {
  const auto& problem = static_cast<const Problem&>(given);
  const auto a = run.input<ElementOf<V>>(0);
  const auto det = run.output<ElementOf<V>>(1);
  // An inverse agrees with its determinant on whether the matrix is singular.
  run_systems<V, Lu<V>>(run, problem, [&](const Lu<V>& lu, int64_t index) SHEAF_INLINE_LAMBDA {
    if (!det && !(problem.inverts && problem.rows <= kLargestClosedForm)) return no_lanes<V>();
    Determinant<V> determinant = best_determinant(lu.determinant(), a.from(index));
    determinant.mantissa = keep_if(!lu.is_singular(), determinant.mantissa);
    store_scalar(determinant.value(), det.from(index));
    return determinant.is_zero();
  });
}

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  const Family family = with_right_sides(lu_family<T>(context, problem), problem);
  const Kernel by_lu = lu_kernel<T>(family, problem, problem.right_sides,
                                    []<class V>(std::type_identity<V>) { return run_lu<V>; });
  const Kernel closed_form = family == Family::kLanes ? adjugate_kernel<T>(problem) : Kernel{};
  const Plan plan = {.usual = either(closed_form, by_lu),
                     .careful = closed_form.run != nullptr ? by_lu : Kernel{},
                     .reuses_factors = !problem.inverts};
  return scheduled<T>(plan, context, problem, lu_work<T>(problem.rows, problem.right_sides));
}

}  // namespace

SHEAF_DEFINE_PLAN(plan, Problem)

}  // namespace sheaf::solve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::solve {
SHEAF_DISPATCH_PLAN(plan, Problem)
}  // namespace sheaf::solve
#endif
