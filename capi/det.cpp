#include "det/det.h"

#include "operation.h"

using sheaf::capi::run_on_matrices;

sheaf_status sheaf_det(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                       sheaf_tensor** det) {
  return run_on_matrices(__func__, sheaf::det::det, context, a, flags, det);
}

sheaf_status sheaf_det_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                            sheaf_tensor* det) {
  return run_on_matrices(__func__, sheaf::det::det, context, a, flags, det);
}

sheaf_status sheaf_slogdet(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor** sign, sheaf_tensor** logabsdet) {
  return run_on_matrices(__func__, sheaf::det::slogdet, context, a, flags, sign, logabsdet);
}

sheaf_status sheaf_slogdet_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                sheaf_tensor* sign, sheaf_tensor* logabsdet) {
  return run_on_matrices(__func__, sheaf::det::slogdet, context, a, flags, sign, logabsdet);
}
