#include "call.h"

#include <stdio.h>

int32_t sheafGoReport(uintptr_t reporter, int64_t done, int64_t total);

static int32_t report(void* call, int64_t done, int64_t total) {
  return sheafGoReport(((go_call*)call)->reporter, done, total);
}

static sheaf_status make_context(go_call* call, sheaf_context** context) {
  if (call->threads == 0 && call->lapack_threshold == -1 && call->reporter == 0) return SHEAF_OK;
  sheaf_status status = sheaf_context_create(context);
  if (!status) status = sheaf_context_set_threads(*context, call->threads);
  if (!status) status = sheaf_context_set_lapack_threshold(*context, call->lapack_threshold);
  if (!status && call->reporter) status = sheaf_context_set_progress(*context, report, call);
  return status;
}

static sheaf_status operate(const sheaf_context* context, const go_call* call, const double* q,
                            sheaf_tensor** t) {
  switch (call->operation) {
    case GO_QR:
      return sheaf_qr_into(context, t[0], call->flags, t[1], t[2]);
    case GO_QR_PIVOTED:
      return sheaf_qr_pivoted_into(context, t[0], call->flags, t[1], t[2], t[3]);
    case GO_DET:
      return sheaf_det_into(context, t[0], call->flags, t[1]);
    case GO_SLOGDET:
      return sheaf_slogdet_into(context, t[0], call->flags, t[1], t[2]);
    case GO_SVD:
      return sheaf_svd_into(context, t[0], call->flags, t[1], t[2], t[3]);
    case GO_SOLVE:
      return sheaf_solve_into(context, t[0], t[1], call->flags, t[2]);
    case GO_INVERSE:
      return sheaf_inverse_into(context, t[0], call->flags, t[1], t[2]);
    case GO_LSTSQ:
      return sheaf_lstsq_into(context, t[0], t[1], t[2], call->rtol, call->flags, t[3], t[4], t[5]);
    case GO_PINV:
      return sheaf_pinv_into(context, t[0], call->rtol, call->flags, t[1], t[2]);
    case GO_POLAR:
      return sheaf_polar_into(context, t[0], call->flags, t[1], t[2]);
    case GO_QUANTILE:
      return sheaf_quantile_into(context, t[0], q, call->q_count, call->axes, call->axis_count, call->method,
                                 call->flags, t[1]);
    case GO_QUANTILE_WEIGHTED:
      return sheaf_quantile_weighted_into(context, t[0], t[1], q, call->q_count, call->axes, call->axis_count,
                                          call->flags, t[2]);
    case GO_QUANTILE_ROLLING:
      return sheaf_quantile_rolling_into(context, t[0], q, call->q_count, call->axes[0], call->before,
                                         call->after, call->min_count, call->method, call->flags, t[1]);
    case GO_QUANTILE_GROUPED:
      return sheaf_quantile_grouped_into(context, t[0], t[1], call->group_count, q, call->q_count,
                                         call->axes[0], call->method, call->flags, t[2]);
  }
  return SHEAF_ERROR_INTERNAL;
}

sheaf_status sheaf_go_run(go_call* call, const double* q, char* data0, char* data1, char* data2, char* data3,
                          char* data4, char* data5) {
  char* const data[GO_MOST_TENSORS] = {data0, data1, data2, data3, data4, data5};
  sheaf_tensor* tensors[GO_MOST_TENSORS] = {NULL};
  sheaf_context* context = NULL;

  sheaf_status status = make_context(call, &context);
  for (int i = 0; i < GO_MOST_TENSORS && !status; ++i) {
    const go_layout* layout = &call->layouts[i];
    if (layout->dtype == 0) continue;
    status = sheaf_tensor_wrap(data[i], layout->dtype, layout->rank, layout->shape,
                               layout->strided ? layout->strides : NULL, &tensors[i]);
  }
  if (!status) status = operate(context, call, q, tensors);
  if (status) snprintf(call->message, sizeof call->message, "%s", sheaf_last_error());

  for (int i = 0; i < GO_MOST_TENSORS; ++i) sheaf_tensor_free(tensors[i]);
  sheaf_context_free(context);
  return status;
}
