#include "solve/solve.h"

#include "batch/fill.h"
#include "solve/job.h"

namespace sheaf::solve {

void solve_by(Planner plan, const Context& context, const Tensor& tensor, const Tensor& b, Output& x) {
  batch::Matrices a = batch::Matrices::squares(tensor);
  a.add_right_sides(b);
  const Problem problem = {a.problem(), b.shape().back(), false};
  prepare_outputs({{"a", &tensor}, {"b", &b}},
                  {{"x", x, a.dtype(), a.result_shape({a.rows(), problem.right_sides})}});
  if (x.tensor()->size() == 0) return fill(context, a, {x.tensor()}, {});
  a.run(context, {x.tensor()}, plan(context, problem), problem);
}

void solve(const Context& context, const Tensor& tensor, const Tensor& b, uint32_t flags, Output& x) {
  check_flags(flags, 0);
  solve_by(plan, context, tensor, b, x);
}

void inverse(const Context& context, const Tensor& tensor, uint32_t flags, Output& inverse, Output& det) {
  check_flags(flags, 0);
  const batch::Matrices a = batch::Matrices::squares(tensor);
  prepare_outputs({{"a", &tensor}}, {{"inverse", inverse, a.dtype(), a.result_shape({a.rows(), a.rows()})},
                                     {"det", det, a.dtype(), a.result_shape({})}});
  const batch::Outputs outputs = {inverse.tensor(), det.tensor()};
  if (a.empty()) return fill(context, a, outputs, {batch::Fill::kIdentity, batch::Fill::kIdentity});
  const Problem problem = {a.problem(), inverse.wanted() ? a.rows() : 0, true};
  a.run(context, outputs, plan(context, problem), problem);
}

}  // namespace sheaf::solve
