#include "handles.h"

using sheaf::Context;
using sheaf::fail;
using namespace sheaf::capi;

namespace {

Context& changeable(sheaf_context* context) { return required("context", "a context", unwrap(context)); }

}  // namespace

sheaf_status sheaf_context_create(sheaf_context** out) {
  return create(__func__, out, [] { return new Context; });
}

void sheaf_context_free(sheaf_context* context) { delete unwrap(context); }

sheaf_status sheaf_context_set_threads(sheaf_context* context, int32_t threads) {
  return guarded(__func__, [&] {
    if (threads < 0) fail(SHEAF_ERROR_ARGUMENT, "threads: expected 0 or more, got ", threads);
    changeable(context).threads = threads;
  });
}

sheaf_status sheaf_context_set_lapack_threshold(sheaf_context* context, int64_t order) {
  return guarded(__func__, [&] {
    if (order < Context::kFastestKernel)
      fail(SHEAF_ERROR_ARGUMENT, "order: expected -1 or more, got ", order);
    changeable(context).lapack_threshold = order;
  });
}

sheaf_status sheaf_context_set_progress(sheaf_context* context,
                                        int32_t (*report)(void* user, int64_t done, int64_t total),
                                        void* user) {
  return guarded(__func__, [&] {
    changeable(context).report = report;
    changeable(context).report_user = user;
  });
}
