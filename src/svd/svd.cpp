#include "svd/svd.h"

#include "batch/fill.h"
#include "lapack/routines.h"
#include "svd/job.h"

namespace sheaf::svd {
namespace {

// The caller's U is the kernel's W if the matrix is wide.
Signs signs_for(const batch::Matrices& a, uint32_t flags) {
  const bool fixed = (flags & SHEAF_SVD_FIX_SIGNS) != 0;
  if ((flags & SHEAF_SVD_ROTATIONS) != 0) {
    if (fixed) fail(SHEAF_ERROR_ARGUMENT, "flags: expected FIX_SIGNS or ROTATIONS, got both");
    a.require_real_square(" for SHEAF_SVD_ROTATIONS");
    return Signs::kRotations;
  }
  if (!fixed) return Signs::kAny;
  return a.rows() < a.columns() ? Signs::kFixedByW : Signs::kFixedByU;
}

// A sign rule may need a factor that the caller does not want.
Shape shape_for(const batch::Problem& tall, Signs signs, bool wants_u, bool wants_w, bool full) {
  const bool needs_u = wants_u || signs == Signs::kRotations || (wants_w && signs == Signs::kFixedByU);
  const bool needs_w = wants_w || signs == Signs::kRotations || (wants_u && signs == Signs::kFixedByW);
  return {tall.rows, tall.columns, wants_u && full ? tall.rows : needs_u ? tall.columns : 0, needs_w};
}

}  // namespace

void check_size(sheaf_dtype dtype, const Shape& shape) {
  using lapack::Vectors;
  lapack::check_svd_size(dtype, shape.rows, shape.columns,
                         shape.u_columns > 0 || shape.needs_w ? Vectors::kThin : Vectors::kNone);
}

void svd(const Context& context, const Tensor& tensor, uint32_t flags, Output& u, Output& s, Output& vt) {
  using batch::Fill;
  check_flags(flags, SHEAF_SVD_FULL | SHEAF_SVD_V | SHEAF_SVD_FIX_SIGNS | SHEAF_SVD_ROTATIONS);
  const batch::Matrices a(tensor);
  const bool full = (flags & SHEAF_SVD_FULL) != 0;
  const bool is_wide = a.rows() < a.columns();
  const Signs signs = signs_for(a, flags);
  const Problem problem = {
      a.tall_problem(),
      shape_for(a.tall_problem(), signs, (is_wide ? vt : u).wanted(), (is_wide ? u : vt).wanted(), full),
      is_wide, (flags & SHEAF_SVD_V) != 0, signs};
  if (!a.empty()) check_size(a.dtype(), problem.shape);
  const int64_t v_columns = full ? a.columns() : a.order();
  const Extents v_shape =
      problem.outputs_v ? a.result_shape({a.columns(), v_columns}) : a.result_shape({v_columns, a.columns()});
  prepare_outputs({{"a", &tensor}},
                  {{"u", u, a.dtype(), a.result_shape({a.rows(), full ? a.rows() : a.order()})},
                   {"s", s, real_dtype(a.dtype()), a.result_shape({a.order()})},
                   {"vt", vt, a.dtype(), v_shape}});
  const batch::Outputs outputs = {u.tensor(), s.tensor(), vt.tensor()};
  if (a.empty()) return fill(context, a, outputs, {Fill::kIdentity, Fill::kZeros, Fill::kIdentity});
  a.run(context, outputs, plan(context, problem), problem);
}

}  // namespace sheaf::svd
