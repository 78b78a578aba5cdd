// Quantiles over a set of axes, with weights or without.
#include "core/dtype.h"
#include "core/error.h"
#include "quantile/choose.h"
#include "quantile/quantile.h"
#include "quantile/request.h"
#include "quantile/weighted/weighted.h"

namespace sheaf::quantile {

void reduce(const Context& context, const Tensor& x, const Request& request, const Axes& axes, Output& out) {
  const Definition definition = checked_definition(request, x.dtype(), kFlagsOverAxes);
  const AxisSet reduced = checked_axes(axes, x.rank());
  const auto layout = OutputLayout::over(reduced, request, x.dtype(), x.shape(), out);
  const Destination destination = layout.prepare({{"x", &x}}, out);

  const Slices slices(x, reduced, Order::kOfMemory, Order::kOfMemory);
  const Index places = index_axes(x, ~reduced, Order::kOfMemory, layout.strides(out));
  find_quantiles(context, {definition, slices, destination, places});
}

void reduce_weighted(const Context& context, const Tensor& x, const Tensor& weights, const Request& request,
                     const Axes& axes, Output& out) {
  const Definition definition = checked_definition(request, x.dtype(), kFlagsOverAxes);
  require_real("weights", weights.dtype());
  const AxisSet reduced = checked_axes(axes, x.rank());
  const auto layout = OutputLayout::over(reduced, request, x.dtype(), x.shape(), out);
  if (weights.shape() != x.shape()) {
    fail(SHEAF_ERROR_SHAPE, "weights: expected shape ", x.shape(), ", got ", weights.shape());
  }
  const Destination destination = layout.prepare({{"x", &x}, {"weights", &weights}}, out);

  // Sums depend on their order, so the elements are taken in the order of their indices.
  const Slices slices(x, reduced, Order::kOfIndices, Order::kOfIndices);
  const Index places = index_axes(x, ~reduced, Order::kOfIndices, layout.strides(out));
  const Job job = {definition, slices, destination, places};
  check_weights(context, job, weights, reduced);
  find_by_weight(context, job, Slices(weights, reduced, Order::kOfIndices, Order::kOfIndices));
}

}  // namespace sheaf::quantile
