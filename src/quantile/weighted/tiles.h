// Weighted quantiles of short slices, several at a time.
#pragma once

#include <cstdint>
#include <span>

#include "core/context.h"
#include "quantile/job.h"

namespace sheaf::quantile {

// `order` lists the indices of q, from the smallest q up.
template <class Key>
void find_in_weighted_tiles(const Context& context, const Job& job, const Slices& weights,
                            std::span<const int64_t> order);

}  // namespace sheaf::quantile
