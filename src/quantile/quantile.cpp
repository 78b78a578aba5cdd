// Checks a request, states the output, and chooses the method.
#include "quantile/quantile.h"

#include <iomanip>
#include <limits>
#include <span>

#include "core/dtype.h"
#include "core/error.h"
#include "quantile/job.h"
#include "quantile/positions.h"
#include "quantile/slices.h"

namespace sheaf {
namespace {

using quantiles::AxisSet;
using quantiles::Job;
using quantiles::Slices;

void check_q(const QuantileRequest& request) {
  constexpr int64_t kMostQ = std::numeric_limits<int64_t>::max() / sizeof(double);
  if (request.q_count < 1) fail(SHEAF_ERROR_ARGUMENT, "q_count: expected at least 1, got ", request.q_count);
  if (request.q_count > kMostQ) {
    fail(SHEAF_ERROR_TOO_LARGE, "q_count: expected at most ", kMostQ, ", got ", request.q_count);
  }
  if (request.q == nullptr) fail(SHEAF_ERROR_ARGUMENT, "q: expected ", request.q_count, " values, got NULL");
  for (const double q : std::span(request.q, request.q_count)) {
    if (!(q >= 0 && q <= 1)) {
      fail(SHEAF_ERROR_ARGUMENT, "q: expected values from 0 to 1, got ", std::setprecision(17), q);
    }
  }
  if ((request.flags & SHEAF_QUANTILE_DROP_Q_AXIS) != 0 && request.q_count != 1) {
    fail(SHEAF_ERROR_ARGUMENT, "q_count: expected 1 with SHEAF_QUANTILE_DROP_Q_AXIS, got ", request.q_count);
  }
}

AxisSet checked_axes(const QuantileRequest& request, int rank) {
  AxisSet reduced;
  if (request.axis_count == SHEAF_ALL_AXES) return reduced.set();
  if (request.axis_count < 1 || request.axis_count > rank) {
    fail(SHEAF_ERROR_ARGUMENT, "axis_count: expected SHEAF_ALL_AXES or from 1 to x's rank of ", rank,
         ", got ", request.axis_count);
  }
  if (request.axes == nullptr) {
    fail(SHEAF_ERROR_ARGUMENT, "axes: expected ", request.axis_count, " values, got NULL");
  }
  for (const int32_t given : std::span(request.axes, request.axis_count)) {
    if (given < -rank || given >= rank) {
      fail(SHEAF_ERROR_ARGUMENT, "axes: expected values from ", -rank, " to ", rank - 1, ", got ", given);
    }
    const int axis = given < 0 ? given + rank : given;
    if (reduced[axis]) fail(SHEAF_ERROR_ARGUMENT, "axes: expected each axis once, got axis ", axis, " twice");
    reduced.set(axis);
  }
  return reduced;
}

// The tensor with each broadcast axis cut to one element.
Tensor without_repeats(const Tensor& tensor) {
  Extents shape = tensor.shape();
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.strides()[axis] == 0) shape[axis] = 1;
  }
  return {tensor.data(), tensor.dtype(), shape, tensor.strides().begin(), Tensor::Access::kRead};
}

// What both operations check and derive.
class Reduction {
 public:
  Reduction(const Tensor& x, const QuantileRequest& request, sheaf_method method, const Output& out)
      : x_(x), request_(request), method_(method) {
    check_flags(request.flags,
                SHEAF_QUANTILE_SKIP_NAN | SHEAF_QUANTILE_KEEP_DIMS | SHEAF_QUANTILE_DROP_Q_AXIS);
    if (method < SHEAF_METHOD_INVERTED_CDF || method > SHEAF_METHOD_MIDPOINT) {
      fail(SHEAF_ERROR_ARGUMENT, "method: expected a value from 1 to ", SHEAF_METHOD_MIDPOINT, ", got ",
           method);
    }
    check_q(request);
    reduced_ = checked_axes(request, x.rank());
    out_dtype_ = checked_out_dtype(out.tensor());
    if (has_q_axis()) out_shape_.push_back(request.q_count);
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (in_output(axis)) out_shape_.push_back(reduced_[axis] ? 1 : x.shape()[axis]);
      if (reduced_[axis] && x.shape()[axis] == 0 && !is_float(out_dtype_)) {
        fail(SHEAF_ERROR_SHAPE, "x: expected slices with elements for an integer output, got shape ",
             x.shape());
      }
    }
  }

  void prepare(Output& out, const Tensor* weights = nullptr) const {
    prepare_outputs({{"x", &x_}, {"weights", weights}}, {{"out", out, out_dtype_, out_shape_}});
  }

  // Of x or its weights. Without `out`, they say nothing of the output.
  Slices slices(const Tensor& input, const Tensor* out, Slices::Order order) const {
    Extents out_strides;
    int out_axis = has_q_axis() ? 1 : 0;
    for (int axis = 0; axis < x_.rank(); ++axis) {
      const bool moves = out != nullptr && out->size() != 0 && !reduced_[axis] && x_.shape()[axis] > 1;
      out_strides.push_back(moves ? out->strides()[out_axis] : 0);
      if (in_output(axis)) ++out_axis;
    }
    return {input, reduced_, out_strides, order};
  }

  Job job(const Context& context, const Slices& slices, const Tensor& out) const {
    return {.context = context,
            .slices = slices,
            .q = std::span(request_.q, request_.q_count),
            .method = method_,
            .skip_nan = has(SHEAF_QUANTILE_SKIP_NAN),
            .out = out,
            .q_stride = has_q_axis() ? out.strides()[0] : 0};
  }

 private:
  bool has(uint32_t flag) const { return (request_.flags & flag) != 0; }
  bool has_q_axis() const { return !has(SHEAF_QUANTILE_DROP_Q_AXIS); }
  bool in_output(int axis) const { return !reduced_[axis] || has(SHEAF_QUANTILE_KEEP_DIMS); }

  sheaf_dtype checked_out_dtype(const Tensor* given) const {
    if (is_float(x_.dtype())) return x_.dtype();
    if (given == nullptr) return SHEAF_F64;
    const sheaf_dtype dtype = given->dtype();
    if (dtype == SHEAF_F64 || dtype == SHEAF_F32) return dtype;
    if (dtype == x_.dtype() && quantiles::picks_an_element(method_)) return dtype;
    fail(SHEAF_ERROR_DTYPE, "out: expected dtype F64, F32 or, with a method that picks an element, ",
         dtype_name(x_.dtype()), ", got ", dtype_name(dtype));
  }

  const Tensor& x_;
  const QuantileRequest& request_;
  sheaf_method method_;
  AxisSet reduced_;
  sheaf_dtype out_dtype_;
  Extents out_shape_;
};

}  // namespace

void quantile(const Context& context, const Tensor& x, const QuantileRequest& request, sheaf_method method,
              Output& out) {
  const Reduction reduction(x, request, method, out);
  reduction.prepare(out);
  const Slices slices = reduction.slices(x, out.tensor(), Slices::Order::kOfMemory);
  const Job job = reduction.job(context, slices, *out.tensor());
  if (quantiles::suits_network(job)) {
    quantiles::quantiles_by_network(job);
  } else {
    quantiles::quantiles_by_selection(job);
  }
}

void quantile_weighted(const Context& context, const Tensor& x, const Tensor& weights,
                       const QuantileRequest& request, Output& out) {
  const Reduction reduction(x, request, SHEAF_METHOD_INVERTED_CDF, out);
  if (weights.shape() != x.shape()) {
    fail(SHEAF_ERROR_SHAPE, "weights: expected shape ", x.shape(), ", got ", weights.shape());
  }
  reduction.prepare(out, &weights);
  const Slices slices = reduction.slices(x, out.tensor(), Slices::Order::kOfIndices);
  const Job job = reduction.job(context, slices, *out.tensor());
  if (weights.size() != 0) {
    const Tensor distinct = without_repeats(weights);
    quantiles::check_weights(job, reduction.slices(distinct, nullptr, Slices::Order::kOfMemory));
  }
  quantiles::quantiles_by_weight(job, reduction.slices(weights, nullptr, Slices::Order::kOfIndices));
}

}  // namespace sheaf
