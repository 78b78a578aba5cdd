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

auto rolling(const sheaf_context* context, const sheaf_tensor* x, const Request& request, int32_t axis,
             const Window& window) {
  return [=](Output& out) { roll(settings(context), input("x", x), request, axis, window, out); };
}

auto grouped(const sheaf_context* context, const sheaf_tensor* x, const sheaf_tensor* labels,
             int64_t group_count, const Request& request, int32_t axis) {
  return [=](Output& out) {
    group(settings(context), input("x", x), input("labels", labels), group_count, request, axis, out);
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

sheaf_status sheaf_quantile_rolling(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                    int64_t q_count, int32_t axis, int64_t before, int64_t after,
                                    int64_t min_count, sheaf_method method, uint32_t flags,
                                    sheaf_tensor** out) {
  return run(__func__, rolling(context, x, {q, q_count, method, flags}, axis, {before, after, min_count}),
             out);
}

sheaf_status sheaf_quantile_rolling_into(const sheaf_context* context, const sheaf_tensor* x, const double* q,
                                         int64_t q_count, int32_t axis, int64_t before, int64_t after,
                                         int64_t min_count, sheaf_method method, uint32_t flags,
                                         sheaf_tensor* out) {
  return run(__func__, rolling(context, x, {q, q_count, method, flags}, axis, {before, after, min_count}),
             out);
}

sheaf_status sheaf_quantile_grouped(const sheaf_context* context, const sheaf_tensor* x,
                                    const sheaf_tensor* labels, int64_t group_count, const double* q,
                                    int64_t q_count, int32_t axis, sheaf_method method, uint32_t flags,
                                    sheaf_tensor** out) {
  return run(__func__, grouped(context, x, labels, group_count, {q, q_count, method, flags}, axis), out);
}

sheaf_status sheaf_quantile_grouped_into(const sheaf_context* context, const sheaf_tensor* x,
                                         const sheaf_tensor* labels, int64_t group_count, const double* q,
                                         int64_t q_count, int32_t axis, sheaf_method method, uint32_t flags,
                                         sheaf_tensor* out) {
  return run(__func__, grouped(context, x, labels, group_count, {q, q_count, method, flags}, axis), out);
}
