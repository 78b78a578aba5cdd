// Narrows a long slice down to the few keys that can be its quantiles, after Floyd and Rivest (1975).
//
// A sample brackets each quantile between two keys. These cut the key range into regions, and one pass over
// the slice counts the keys of every region and keeps those inside the brackets. The counts are exact, so
// they show whether each wanted rank was caught: an unlucky sample costs time and nothing else.
#pragma once

#include "quantile/selection/selection.h"

namespace sheaf::quantile {

// For at most kMostSievedQ quantiles.
template <class Key>
void pick_by_sieve(const Search<Key>& search);

}  // namespace sheaf::quantile
