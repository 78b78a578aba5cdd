// Exact quantiles over shards: the sieve's steps, taken apart so that the caller can carry their state.
// sheaf/shards.h states the behaviour, docs/shards.md the method.
#pragma once

#include <cstdint>

#include "core/function_ref.h"
#include "quantile/quantile.h"

namespace sheaf::quantile::shards {

void begin(sheaf_dtype dtype, const Extents& shape, const Request& request, const Axes& axes, Output& plan);

void scan(const Context& context, const Tensor& plan_state, const Tensor& shard, int64_t seed, Output& out);

void merge(int64_t count, FunctionRef<const Tensor&(int64_t)> summaries, Output& merged);

// Returns whether the next plan is finished.
bool advance(const Context& context, const Tensor& plan_state, const Tensor& summary_state, Output& next);

void result(const Tensor& plan_state, Output& out);

}  // namespace sheaf::quantile::shards
