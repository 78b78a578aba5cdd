// A checked request, and the three ways to serve it.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <span>

#include "core/context.h"
#include "core/tensor/tensor.h"
#include "quantile/slices.h"

namespace sheaf::quantiles {

// The least work that pays for handing it to another thread.
constexpr int64_t kKeysPerTask = 1 << 15;

struct Job {
  const Context& context;
  const Slices& slices;
  std::span<const double> q;
  sheaf_method method;
  bool skip_nan;
  const Tensor& out;
  int64_t q_stride;  // in the output

  int64_t q_count() const { return std::ssize(q); }
};

// Whether sorting a slice in each lane beats selecting in one slice at a time.
bool suits_network(const Job& job);
void quantiles_by_network(const Job& job);
void quantiles_by_selection(const Job& job);

// `distinct` are the weights without their broadcast repeats.
void check_weights(const Job& job, const Slices& distinct);
// Takes the slices of both tensors in the order of their indices.
void quantiles_by_weight(const Job& job, const Slices& weights);

}  // namespace sheaf::quantiles
