#include "svd/svd.h"

#include "operation.h"

using sheaf::capi::run_on_matrices;

sheaf_status sheaf_svd(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags, sheaf_tensor** u,
                       sheaf_tensor** s, sheaf_tensor** vt) {
  return run_on_matrices(__func__, sheaf::svd::svd, context, a, flags, u, s, vt);
}

sheaf_status sheaf_svd_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                            sheaf_tensor* u, sheaf_tensor* s, sheaf_tensor* vt) {
  return run_on_matrices(__func__, sheaf::svd::svd, context, a, flags, u, s, vt);
}
