// solve and inverse, in either family and over any factorisation that solve/range-inl.h can use.
#if defined(SHEAF_SOLVE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SOLVE_KERNEL_INL_H
#undef SHEAF_SOLVE_KERNEL_INL_H
#else
#define SHEAF_SOLVE_KERNEL_INL_H
#endif

#include "dense/right_sides-inl.h"
#include "solve/job.h"
#include "solve/range-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {

// The factorisation is made from an Engine and an order, and has the verb `factor`. `inspect(factors, index)`
// may store more results of each tile, and returns further lanes that have no solution.
template <Number V, class Factorization, class Inspect>
HWY_INLINE void run_systems(const Run& run, const Problem& problem, const Inspect& inspect) {
  const auto a = run.input<ElementOf<V>>(0);
  const auto b = run.input<ElementOf<V>>(1);
  const auto x = run.output<ElementOf<V>>(0);
  Engine engine(run);
  Factorization factors(engine, problem.rows);
  RightSides<V, Solution<V>, Problem> sides(engine, run, problem, b && a.step == 0);
  for (int64_t index = 0; index < run.count; index += sides.together()) {
    if (index == 0 || a.step != 0) factors.factor(a.from(index));
    const MaskOf<V> spoiled = inspect(factors, index);
    sides.for_each_block(
        index, [&](const Solution<V>& solution, const ColumnBlock& block) SHEAF_INLINE_LAMBDA {
          if (!b && solution.store_inverse_if_quicker(factors, spoiled, block.of(x))) return;
          b ? solution.solve(factors, block.of(b), spoiled) : solution.invert(factors, block.begin, spoiled);
          copy(solution.view(), block.of(x));
        });
    if constexpr (ReordersInverse<Factorization>) {
      if (!b && x) factors.elimination().restore_columns(x.from(index));
    }
  }
}

}  // namespace sheaf::solve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
