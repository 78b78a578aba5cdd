#pragma once

#include "quantile/group.h"

namespace sheaf::quantiles {

// Enough keys to find the range of the quantiles, and a bin that holds a tenth of the slice.
constexpr int64_t kBinSample = 96;

// Whether bins beat the other methods on the job's slices, if their keys are wide.
bool suits_bins(const Job& job);

// Picks the group's results, unless its keys crowd into a few bins. It takes a byte of scratch for each key.
template <WideKey Key>
bool try_bins(const Group<Key>& group);

}  // namespace sheaf::quantiles
