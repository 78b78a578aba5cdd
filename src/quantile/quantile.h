// Quantiles of the slices of a tensor. sheaf.h states the behaviour, docs/quantile.md the methods.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf {

// The caller's arguments, not yet checked.
struct QuantileRequest {
  const double* q;
  int64_t q_count;
  const int32_t* axes;
  int32_t axis_count;
  uint32_t flags;
};

void quantile(const Context& context, const Tensor& x, const QuantileRequest& request, sheaf_method method,
              Output& out);

void quantile_weighted(const Context& context, const Tensor& x, const Tensor& weights,
                       const QuantileRequest& request, Output& out);

}  // namespace sheaf
