#include "quantile/request.h"

#include <iomanip>
#include <limits>
#include <span>
#include <utility>

#include "core/dtype.h"
#include "core/error.h"

namespace sheaf::quantile {
namespace {

void check_q(const Request& request) {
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

sheaf_dtype checked_out_dtype(sheaf_dtype x_dtype, const Tensor* given) {
  if (is_float(x_dtype)) return x_dtype;
  if (given == nullptr) return SHEAF_F64;
  const sheaf_dtype dtype = given->dtype();
  if (dtype == SHEAF_F64 || dtype == SHEAF_F32 || dtype == x_dtype) return dtype;
  fail(SHEAF_ERROR_DTYPE, "out: expected dtype F64, F32 or ", dtype_name(x_dtype), ", got ",
       dtype_name(dtype));
}

}  // namespace

Definition checked_definition(const Request& request, sheaf_dtype dtype, uint32_t defined_flags) {
  require_real("x", dtype);
  check_flags(request.flags, defined_flags);
  if (request.method < SHEAF_METHOD_INVERTED_CDF || request.method > SHEAF_METHOD_MIDPOINT) {
    fail(SHEAF_ERROR_ARGUMENT, "method: expected a value from 1 to ", SHEAF_METHOD_MIDPOINT, ", got ",
         request.method);
  }
  check_q(request);
  return {std::span(request.q, request.q_count), request.method,
          (request.flags & SHEAF_QUANTILE_SKIP_NAN) != 0};
}

int checked_axis(const char* name, int32_t axis, int rank) {
  if (rank == 0) fail(SHEAF_ERROR_ARGUMENT, name, ": expected an axis of x, got ", axis, " for a rank of 0");
  if (axis < -rank || axis >= rank) {
    fail(SHEAF_ERROR_ARGUMENT, name, ": expected values from ", -rank, " to ", rank - 1, ", got ", axis);
  }
  return axis < 0 ? axis + rank : axis;
}

AxisSet checked_axes(const Axes& axes, int rank) {
  AxisSet reduced;
  if (axes.count == SHEAF_ALL_AXES) return reduced.set();
  if (axes.count < 1 || axes.count > rank) {
    fail(SHEAF_ERROR_ARGUMENT, "axis_count: expected SHEAF_ALL_AXES or from 1 to x's rank of ", rank,
         ", got ", axes.count);
  }
  if (axes.numbers == nullptr) fail(SHEAF_ERROR_ARGUMENT, "axes: expected ", axes.count, " values, got NULL");
  for (const int32_t given : std::span(axes.numbers, axes.count)) {
    const int axis = checked_axis("axes", given, rank);
    if (reduced[axis]) fail(SHEAF_ERROR_ARGUMENT, "axes: expected each axis once, got axis ", axis, " twice");
    reduced.set(axis);
  }
  return reduced;
}

OutputLayout::OutputLayout(const Request& request, sheaf_dtype x_dtype, const Extents& extents,
                           AxisSet dropped, const Output& out)
    : has_q_axis_((request.flags & SHEAF_QUANTILE_DROP_Q_AXIS) == 0),
      x_rank_(extents.size()),
      dropped_(dropped),
      dtype_(checked_out_dtype(x_dtype, out.tensor())) {
  if (has_q_axis_) shape_.push_back(request.q_count);
  for (int axis = 0; axis < x_rank_; ++axis) {
    if (!dropped[axis]) shape_.push_back(extents[axis]);
  }
}

OutputLayout OutputLayout::over(AxisSet reduced, const Request& request, sheaf_dtype x_dtype,
                                const Extents& x_shape, const Output& out) {
  Extents extents = x_shape;
  bool is_empty = false;
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (reduced[axis]) is_empty |= std::exchange(extents[axis], 1) == 0;
  }
  const bool keeps_dims = (request.flags & SHEAF_QUANTILE_KEEP_DIMS) != 0;
  const OutputLayout layout(request, x_dtype, extents, keeps_dims ? AxisSet() : reduced, out);
  if (is_empty && layout.holds_integers()) {
    fail(SHEAF_ERROR_SHAPE, "x: expected slices with elements for an integer output, got shape ", x_shape);
  }
  return layout;
}

bool OutputLayout::holds_integers() const { return !is_float(dtype_); }

Destination OutputLayout::prepare(std::initializer_list<NamedInput> inputs, Output& out) const {
  prepare_outputs(inputs, {{"out", out, dtype_, shape_}});
  return {out.tensor()->data(), dtype_, has_q_axis_ ? effective_strides(*out.tensor())[0] : 0};
}

Extents OutputLayout::strides(const Output& out) const {
  const Extents of_output = effective_strides(*out.tensor());
  Extents strides;
  int next = has_q_axis_ ? 1 : 0;
  for (int axis = 0; axis < x_rank_; ++axis) strides.push_back(dropped_[axis] ? 0 : of_output[next++]);
  return strides;
}

}  // namespace sheaf::quantile
