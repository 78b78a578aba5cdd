// Where one matrix a SIMD lane beats one matrix at a time. The choice never looks at threads or strides, nor
// at the size of the batch for small matrices, so it cannot change the bits that sheaf.h promises.
#pragma once

#include <algorithm>
#include <cstdint>

#include "batch/stack.h"
#include "core/context.h"

namespace sheaf {

// Up to this side, the bits may not depend on the size of the batch.
constexpr int64_t kAlwaysLaneSide = 16;

// A tile holds 32 or 64 bytes an entry. Past this many entries it has long left L2.
constexpr int64_t kMostLaneOrder = 128;
constexpr int64_t kMostLaneEntries = kMostLaneOrder * kMostLaneOrder;

struct LaneLimits {
  int64_t most_order;    // min(m, n)
  int64_t most_entries;  // in the largest tile
  int64_t least_count;   // a smaller batch leaves too many lanes idle
};

constexpr LaneLimits kQrLanes = {64, 64 * 64, 4};
constexpr LaneLimits kPivotedQrLanes = {32, 64 * 32, 4};
constexpr LaneLimits kDetLanes = {28, 28 * 28, 4};
constexpr LaneLimits kSvdLanes = {64, 64 * 64, 3};

// `factor_columns` is the width of the orthogonal factor on the left, which may exceed the matrix's.
inline bool takes_lanes(const Context& context, const BatchShape& shape, int64_t factor_columns,
                        const LaneLimits& limits) {
  const int64_t order = std::min(shape.rows, shape.columns);
  const int64_t width = std::max(shape.columns, factor_columns);
  if (context.demands_lapack(order) || std::max(shape.rows, width) > kMostLaneEntries) return false;
  if (std::max(shape.rows, width) <= kAlwaysLaneSide) return true;
  if (context.demands_own_kernel(order)) return shape.rows * width <= kMostLaneEntries;
  return order <= limits.most_order && shape.rows * width <= limits.most_entries &&
         shape.count >= limits.least_count;
}

}  // namespace sheaf
