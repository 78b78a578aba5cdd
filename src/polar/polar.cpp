#include "polar/polar.h"

#include "batch/fill.h"
#include "polar/job.h"

namespace sheaf::polar {

void polar(const Context& context, const Tensor& tensor, uint32_t flags, Output& u, Output& p) {
  check_flags(flags, SHEAF_POLAR_ROTATION);
  const batch::Matrices a(tensor);
  const Problem problem = {a.tall_problem(), a.rows() < a.columns(), (flags & SHEAF_POLAR_ROTATION) != 0};
  if (problem.rotates) a.require_real_square(" for SHEAF_POLAR_ROTATION");
  if (!a.empty()) svd::check_size(a.dtype(), problem.shape());
  prepare_outputs({{"a", &tensor}}, {{"u", u, a.dtype(), a.result_shape({a.rows(), a.columns()})},
                                     {"p", p, a.dtype(), a.result_shape({a.columns(), a.columns()})}});
  if (a.empty()) return fill(context, a, {u.tensor(), p.tensor()}, {});
  a.run(context, {u.tensor(), p.tensor()}, plan(context, problem), problem);
}

}  // namespace sheaf::polar
