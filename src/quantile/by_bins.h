#pragma once

#include "quantile/group.h"

namespace sheaf::quantiles {

// Enough keys to find the range of the quantiles, and to notice a crowded bin.
constexpr int64_t kBinSample = 96;

// The most scratch: a bin for each key, and one key in four.
constexpr int64_t kBinBytesPerKey = 3;

// Whether bins beat the other methods on the job's slices, if their keys are wide.
bool suits_bins(const Job& job);

// Picks the group's results, unless its keys crowd into a few bins.
template <WideKey Key>
bool try_bins(const Group<Key>& group);

}  // namespace sheaf::quantiles
