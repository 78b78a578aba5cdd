// Chooses the regions of a slice's next pass.
#pragma once

#include <cstdint>
#include <span>

#include "quantile/shards/state.h"

namespace sheaf::quantile::shards {

// Brackets each quantile. The pass keeps the keys in the brackets if they are few, and otherwise takes their
// histogram. The sample, of this many shards, gets overwritten.
void plan_from_sample(const Plan& plan, std::span<int64_t> sample, int64_t shards, SlicePlan& slice);

// The keys from `least` to `greatest`, among which lies a rank that is not yet known.
struct OpenRange {
  int64_t least, greatest;
  int64_t keys_below, keys_within;
};

// Keeps the keys of the ranges that have few, and divides the others. The ranges ascend.
void plan_from_counts(const Plan& plan, std::span<const OpenRange> ranges, SlicePlan& slice);

}  // namespace sheaf::quantile::shards
