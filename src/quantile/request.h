// The arguments that every operation has.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>

#include "core/tensor/output.h"
#include "core/tensor/tensor.h"
#include "quantile/job.h"
#include "quantile/quantile.h"

namespace sheaf::quantile {

constexpr uint32_t kFlagsAlongAxis = SHEAF_QUANTILE_SKIP_NAN | SHEAF_QUANTILE_DROP_Q_AXIS;
constexpr uint32_t kFlagsOverAxes = kFlagsAlongAxis | SHEAF_QUANTILE_KEEP_DIMS;

// Checks a request for an input of this dtype.
Definition checked_definition(const Request& request, sheaf_dtype dtype, uint32_t defined_flags);
// From 0.
int checked_axis(const char* name, int32_t axis, int rank);
AxisSet checked_axes(const Axes& axes, int rank);

// An output: the axis of q, unless it is dropped, then one for each axis of x that is not `dropped`.
class OutputLayout {
 public:
  // `extents` has an entry for each axis of x. Checks the dtype of an output that the caller gave.
  OutputLayout(const Request& request, sheaf_dtype x_dtype, const Extents& extents, AxisSet dropped,
               const Output& out);

  // The output of a reduction. Refuses empty slices if it holds integers.
  static OutputLayout over(AxisSet reduced, const Request& request, sheaf_dtype x_dtype,
                           const Extents& x_shape, const Output& out);

  // Then no result may be NaN.
  bool holds_integers() const;

  // Checks or allocates the output.
  Destination prepare(std::initializer_list<NamedInput> inputs, Output& out) const;

  // The output's stride for each axis of x.
  Extents strides(const Output& out) const;

 private:
  bool has_q_axis_;
  int x_rank_;
  AxisSet dropped_;
  sheaf_dtype dtype_;
  Extents shape_;
};

}  // namespace sheaf::quantile
