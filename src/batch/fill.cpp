#include "batch/fill.h"

#include "core/number.h"

namespace sheaf::batch {
namespace {

struct FillProblem : Problem {
  const Outputs& outputs;
  const std::array<Fill, kMostOutputs>& fills;
};

template <class T>
void fill_output(const Run& run, int output, Fill fill) {
  for (int64_t index = 0; index < run.count; ++index) {
    const Matrix<T> a = run.output<T>(output).from(index);
    for (int64_t i = 0; i < a.rows; ++i) {
      for (int64_t j = 0; j < a.columns; ++j) {
        a(i, j) = T(fill == Fill::kIndices ? i : fill == Fill::kIdentity && i == j ? 1 : 0);
      }
    }
  }
}

void fill_run(const Run& run, const Problem& given) {
  const auto& problem = static_cast<const FillProblem&>(given);
  for (int k = 0; k < kMostOutputs; ++k) {
    if (!run.output<void>(k)) continue;
    const auto fill = [&]<class T>(std::type_identity<T>) { fill_output<T>(run, k, problem.fills[k]); };
    const sheaf_dtype dtype = problem.outputs[k]->dtype();
    dtype == SHEAF_I64 ? fill(std::type_identity<int64_t>()) : visit_element(dtype, fill);
  }
}

}  // namespace

void fill(const Context& context, const Matrices& a, const Outputs& outputs,
          const std::array<Fill, kMostOutputs>& fills) {
  // Filling runs at the speed of memory; the figure only keeps the chunks of a long batch short.
  a.run(context, outputs, {.usual = {fill_run}, .nanoseconds_per_matrix = 10},
        FillProblem{a.problem(), outputs, fills});
}

}  // namespace sheaf::batch
