// A long weighted slice, which threads can share.
#pragma once

#include "quantile/weighted/selector.h"
#include "quantile/weighted/weights.h"

namespace sheaf::quantile {

// `order` lists the indices of the q from the smallest up.
template <class Key>
void pick_by_buckets(const WeightedSlice<Key>& slice, const Definition& definition,
                     std::span<const int64_t> order, const Picks<Key>& picks, int threads);

}  // namespace sheaf::quantile
