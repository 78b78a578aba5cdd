// Quantiles of the slices of a tensor, of windows and of groups. sheaf.h states the behaviour, and
// docs/quantile.md and docs/windows.md the methods.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>

#include "core/context.h"
#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::quantile {

// The caller's arguments, not yet checked.
struct Request {
  const double* q;
  int64_t q_count;
  sheaf_method method;
  uint32_t flags;
};

struct Axes {
  const int32_t* numbers;
  int32_t count;
};

void reduce(const Context& context, const Tensor& x, const Request& request, const Axes& axes, Output& out);

void reduce_weighted(const Context& context, const Tensor& x, const Tensor& weights, const Request& request,
                     const Axes& axes, Output& out);

struct Window {
  int64_t before, after, min_count;

  int64_t length() const { return before + 1 + after; }
};

void roll(const Context& context, const Tensor& x, const Request& request, int32_t axis, const Window& reach,
          Output& out);

void group(const Context& context, const Tensor& x, const Tensor& labels, int64_t group_count,
           const Request& request, int32_t axis, Output& out);

}  // namespace sheaf::quantile
