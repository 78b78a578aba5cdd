#include "quantile/quantile.h"

#include "operation.h"

using sheaf::Output;
using sheaf::QuantileRequest;
using namespace sheaf::capi;

namespace {

auto unweighted(const sheaf_context* context, const sheaf_tensor* x, const QuantileRequest& request,
                sheaf_method method) {
  return [=](Output& out) { sheaf::quantile(settings(context), input("x", x), request, method, out); };
}

auto weighted(const sheaf_context* context, const sheaf_tensor* x, const sheaf_tensor* weights,
              const QuantileRequest& request) {
  return [=](Output& out) {
    sheaf::quantile_weighted(settings(context), input("x", x), input("weights", weights), request, out);
  };
}

}  // namespace

sheaf_status sheaf_quantile(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                            int64_t q_count, const int32_t* axes, int32_t axis_count, sheaf_method method,
                            uint32_t flags, sheaf_tensor** out) {
  return run(__func__, unweighted(context, x, {q, q_count, axes, axis_count, flags}, method), out);
}

sheaf_status sheaf_quantile_into(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                 int64_t q_count, const int32_t* axes, int32_t axis_count,
                                 sheaf_method method, uint32_t flags, sheaf_tensor* out) {
  return run(__func__, unweighted(context, x, {q, q_count, axes, axis_count, flags}, method), out);
}

sheaf_status sheaf_quantile_weighted(const sheaf_context* context, const sheaf_tensor* x,
                                     const sheaf_tensor* weights, const double* q, int64_t q_count,
                                     const int32_t* axes, int32_t axis_count, uint32_t flags,
                                     sheaf_tensor** out) {
  return run(__func__, weighted(context, x, weights, {q, q_count, axes, axis_count, flags}), out);
}

sheaf_status sheaf_quantile_weighted_into(const sheaf_context* context, const sheaf_tensor* x,
                                          const sheaf_tensor* weights, const double* q, int64_t q_count,
                                          const int32_t* axes, int32_t axis_count, uint32_t flags,
                                          sheaf_tensor* out) {
  return run(__func__, weighted(context, x, weights, {q, q_count, axes, axis_count, flags}), out);
}
