#include "quantile/quantile.h"

#include "operation.h"

using sheaf::Output;
using namespace sheaf::capi;
using namespace sheaf::quantile;

namespace {

auto unweighted(const sheaf_context* context, const sheaf_tensor* x, const Request& request,
                const Axes& axes) {
  return [=](Output& out) { reduce(settings(context), input("x", x), request, axes, out); };
}

auto weighted(const sheaf_context* context, const sheaf_tensor* x, const sheaf_tensor* weights,
              const Request& request, const Axes& axes) {
  return [=](Output& out) {
    reduce_weighted(settings(context), input("x", x), input("weights", weights), request, axes, out);
  };
}

}  // namespace

sheaf_status sheaf_quantile(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                            int64_t q_count, const int32_t* axes, int32_t axis_count, sheaf_method method,
                            uint32_t flags, sheaf_tensor** out) {
  return run(__func__, unweighted(context, x, {q, q_count, method, flags}, {axes, axis_count}), out);
}

sheaf_status sheaf_quantile_into(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                 int64_t q_count, const int32_t* axes, int32_t axis_count,
                                 sheaf_method method, uint32_t flags, sheaf_tensor* out) {
  return run(__func__, unweighted(context, x, {q, q_count, method, flags}, {axes, axis_count}), out);
}

sheaf_status sheaf_quantile_weighted(const sheaf_context* context, const sheaf_tensor* x,
                                     const sheaf_tensor* weights, const double* q, int64_t q_count,
                                     const int32_t* axes, int32_t axis_count, uint32_t flags,
                                     sheaf_tensor** out) {
  return run(
      __func__,
      weighted(context, x, weights, {q, q_count, SHEAF_METHOD_INVERTED_CDF, flags}, {axes, axis_count}), out);
}

sheaf_status sheaf_quantile_weighted_into(const sheaf_context* context, const sheaf_tensor* x,
                                          const sheaf_tensor* weights, const double* q, int64_t q_count,
                                          const int32_t* axes, int32_t axis_count, uint32_t flags,
                                          sheaf_tensor* out) {
  return run(
      __func__,
      weighted(context, x, weights, {q, q_count, SHEAF_METHOD_INVERTED_CDF, flags}, {axes, axis_count}), out);
}
