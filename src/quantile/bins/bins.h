#pragma once

#include "quantile/selection/selection.h"

namespace sheaf::quantile {

// The most scratch: a bin for each key, and one key in four.
constexpr int64_t kBinBytesPerKey = 3;

// Picks the bundle's results, unless its keys crowd into a few bins.
template <WideKey Key>
bool try_bins(const Search<Key>& search);

}  // namespace sheaf::quantile
