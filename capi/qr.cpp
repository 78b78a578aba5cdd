#include "qr/qr.h"

#include "operation.h"

using sheaf::capi::run_on_matrices;

sheaf_status sheaf_qr(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags, sheaf_tensor** q,
                      sheaf_tensor** r) {
  return run_on_matrices(__func__, sheaf::qr::qr, context, a, flags, q, r);
}

sheaf_status sheaf_qr_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor* q, sheaf_tensor* r) {
  return run_on_matrices(__func__, sheaf::qr::qr, context, a, flags, q, r);
}

sheaf_status sheaf_qr_pivoted(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                              sheaf_tensor** q, sheaf_tensor** r, sheaf_tensor** perm) {
  return run_on_matrices(__func__, sheaf::qr::qr_pivoted, context, a, flags, q, r, perm);
}

sheaf_status sheaf_qr_pivoted_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                   sheaf_tensor* q, sheaf_tensor* r, sheaf_tensor* perm) {
  return run_on_matrices(__func__, sheaf::qr::qr_pivoted, context, a, flags, q, r, perm);
}
