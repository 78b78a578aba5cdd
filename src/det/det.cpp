#include "det/det.h"

#include "batch/fill.h"
#include "det/job.h"

namespace sheaf::det {
namespace {

void compute(const Context& context, const Tensor& tensor, uint32_t flags, Output& det, Output& sign,
             Output& logabsdet) {
  using batch::Fill;
  check_flags(flags, SHEAF_DET_FLUSH_SINGULAR);
  const batch::Matrices a = batch::Matrices::squares(tensor);
  const Extents shape = a.result_shape({});
  prepare_outputs({{"a", &tensor}}, {{"det", det, a.dtype(), shape},
                                     {"sign", sign, a.dtype(), shape},
                                     {"logabsdet", logabsdet, real_dtype(a.dtype()), shape}});
  const batch::Outputs outputs = {det.tensor(), sign.tensor(), logabsdet.tensor()};
  if (a.empty()) return fill(context, a, outputs, {Fill::kIdentity, Fill::kIdentity, Fill::kZeros});
  const Problem problem = {a.problem(), (flags & SHEAF_DET_FLUSH_SINGULAR) != 0};
  a.run(context, outputs, plan(context, problem), problem);
}

}  // namespace

void det(const Context& context, const Tensor& a, uint32_t flags, Output& det) {
  Output unwanted(false);
  compute(context, a, flags, det, unwanted, unwanted);
}

void slogdet(const Context& context, const Tensor& a, uint32_t flags, Output& sign, Output& logabsdet) {
  Output unwanted(false);
  compute(context, a, flags, unwanted, sign, logabsdet);
}

}  // namespace sheaf::det
