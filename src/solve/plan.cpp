// solve and inverse by LU, and the choice of kernel.
#include "simd/dispatch.h"
#include "solve/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solve/plan.cpp"
#include <hwy/foreach_target.h>

#include "dense/right_sides-inl.h"
#include "lu/lu-inl.h"
#include "solve/adjugate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {
namespace {

template <Number V>
struct Room : Lu<V>::Room {
  Room(Scratch& scratch, const Problem& problem, int64_t columns)
      : Lu<V>::Room(scratch, problem.rows, columns), x(scratch, problem.rows, columns) {}
  Tile<V> x;
};

template <Number V>
void run_lu(const Run& run, const batch::Problem& given) {
  const auto& problem = static_cast<const Problem&>(given);
  const auto a = run.input<ElementOf<V>>(0);
  const auto b = run.input<ElementOf<V>>(1);
  const auto x = run.output<ElementOf<V>>(0);
  const auto det = run.output<ElementOf<V>>(1);
  Engine engine(run);
  Lu<V> lu(engine, problem.rows);
  RightSides<V, Room<V>, Problem> sides(engine, run, problem, b && a.step == 0);
  for (int64_t index = 0; index < run.count; index += sides.together()) {
    if (index == 0 || a.step != 0) lu.factor(a.from(index));
    MaskOf<V> is_singular = no_lanes<V>();
    // An inverse agrees with its determinant on whether the matrix is singular.
    if (det || (problem.inverts && problem.rows <= kLargestClosedForm)) {
      Determinant<V> determinant = best_determinant(lu.determinant(), a.from(index));
      determinant.mantissa = keep_if(!lu.is_singular(), determinant.mantissa);
      store_scalar(determinant.value(), det.from(index));
      is_singular = determinant.is_zero();
    }
    sides.for_each_block(index, [&](const Room<V>& room, const auto& block) SHEAF_INLINE_LAMBDA {
      const auto load = [&]() HWY_ATTR {
        b ? copy(block.of(b), room.x.view()) : set_identity(room.x.view(), RealOf<V>(0), block.begin);
      };
      lu.solve(room.x.view(), load, room, is_singular);
      copy(room.x.view(), block.of(x));
    });
  }
}

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  Family family = lu_family<T>(context, problem);
  if (family == Family::kLanes && !fits_lanes(problem.rows, problem.right_sides)) family = Family::kBlocked;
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
