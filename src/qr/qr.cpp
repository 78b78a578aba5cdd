#include "qr/qr.h"

#include "batch/fill.h"
#include "lapack/routines.h"
#include "qr/job.h"

namespace sheaf::qr {
namespace {

void factor(const Context& context, const Tensor& tensor, uint32_t flags, bool pivoted, Output& q, Output& r,
            Output& perm) {
  using batch::Fill;
  check_flags(flags, SHEAF_QR_COMPLETE | SHEAF_QR_POSITIVE);
  const batch::Matrices a(tensor);
  if (!a.empty()) lapack::check_size(a.rows(), a.columns());
  const int64_t inner = (flags & SHEAF_QR_COMPLETE) != 0 ? a.rows() : a.order();
  prepare_outputs({{"a", &tensor}}, {{"q", q, a.dtype(), a.result_shape({a.rows(), inner})},
                                     {"r", r, a.dtype(), a.result_shape({inner, a.columns()})},
                                     {"perm", perm, SHEAF_I64, a.result_shape({a.columns()})}});
  const batch::Outputs outputs = {q.tensor(), r.tensor(), perm.tensor()};
  if (a.empty()) return fill(context, a, outputs, {Fill::kIdentity, Fill::kZeros, Fill::kIndices});
  const Problem problem = {a.problem(), q.wanted() ? inner : 0, pivoted, (flags & SHEAF_QR_POSITIVE) != 0};
  a.run(context, outputs, plan(context, problem), problem);
}

}  // namespace

void qr(const Context& context, const Tensor& a, uint32_t flags, Output& q, Output& r) {
  Output no_perm(false);
  factor(context, a, flags, false, q, r, no_perm);
}

void qr_pivoted(const Context& context, const Tensor& a, uint32_t flags, Output& q, Output& r, Output& perm) {
  factor(context, a, flags, true, q, r, perm);
}

}  // namespace sheaf::qr
