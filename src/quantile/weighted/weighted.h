// Weighted quantiles: the smallest key at which the cumulative weight reaches q times the total.
#pragma once

#include "core/context.h"
#include "core/tensor/tensor.h"
#include "quantile/job.h"

namespace sheaf::quantile {

void check_weights(const Context& context, const Job& job, const Tensor& weights, AxisSet reduced);

// The slices of both tensors are in the order of their indices.
void find_by_weight(const Context& context, const Job& job, const Slices& weights);

}  // namespace sheaf::quantile
