// Determinants by LU, and the choice of kernel.
#include <cmath>

#include "det/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/plan.cpp"
#include <hwy/foreach_target.h>

#include "det/lanes/cofactors-inl.h"
#include "det/results-inl.h"
#include "lu/lu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {
namespace {

template <Number V>
void run_lu(const Run& run, const batch::Problem& problem) {
  const auto a = run.input<ElementOf<V>>(0);
  const Results<V> results(run);
  const bool flushes = static_cast<const Problem&>(problem).flushes_singular;
  const auto flush_ratio = static_cast<ScalarOf<V>>(std::sqrt(a.rows)) * Limits<V>::epsilon();
  Engine engine(run);
  Lu<V> lu(engine, a.rows);
  for (int64_t index = 0; index < run.count; index += kLanes<V>) {
    lu.eliminate(a.from(index));
    const MaskOf<V> is_flushed = flushes ? lu.has_pivot_below(flush_ratio) : no_lanes<V>();
    lu.keep_range(a.from(index));
    Determinant<V> determinant = best_determinant(lu.determinant(), a.from(index));
    determinant.mantissa = keep_if(!is_flushed, determinant.mantissa);
    results.store(determinant, index);
  }
}

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  const Family family = lu_family<T>(context, problem);
  const bool has_closed_form = family == Family::kLanes && !problem.flushes_singular && problem.rows >= 2 &&
                               problem.rows <= kLargestClosedForm;
  const Plan plan =
      has_closed_form
          ? closed_form_plan<T>(problem.rows)
          : Plan{lu_kernel<T>(family, problem, 0, []<class V>(std::type_identity<V>) { return run_lu<V>; })};
  return scheduled<T>(plan, context, problem, lu_work<T>(problem.rows));
}

}  // namespace

SHEAF_DEFINE_PLAN(plan, Problem)

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::det {
SHEAF_DISPATCH_PLAN(plan, Problem)
}  // namespace sheaf::det
#endif
