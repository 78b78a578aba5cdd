// Where one matrix a SIMD lane beats one matrix at a time. The choice never looks at threads or strides, nor
// at the size of the batch for small matrices, so it cannot change the bits that sheaf.h promises.
#pragma once

#include <algorithm>
#include <cstdint>

#include "batch/kernel.h"
#include "core/context.h"

namespace sheaf {

// Up to this side, the bits may not depend on the size of the batch.
constexpr int64_t kAlwaysLaneSide = 16;
// A longer side fills the vectors of one matrix at a time, which then needs no transposition.
constexpr int64_t kLongestLaneSide = 128;
// A smaller batch leaves too many lanes and threads idle.
constexpr int64_t kLeastLaneCount = 8;

// The entries of the largest tile at which the two families tie. A tile of floats does twice the work.
struct LaneLimit {
  int64_t floats, doubles;
};

constexpr LaneLimit kQrLanes = {60 * 60, 52 * 52};
constexpr LaneLimit kPivotedQrLanes = {60 * 60, 44 * 44};
constexpr LaneLimit kDetLanes = {40 * 40, 40 * 40};  // not a tie: the lanes have room for 40 doublings
constexpr LaneLimit kSvdLanes = {44 * 44, 32 * 32};
constexpr LaneLimit kSvdValuesLanes = {80 * 80, 64 * 64};

// `factor_columns` is the width of the orthogonal factor on the left, which may exceed the matrix's.
template <class T>
bool takes_lanes(const Context& context, const BatchShape& shape, int64_t factor_columns, LaneLimit limit) {
  const int64_t width = std::max(shape.columns, factor_columns);
  const int64_t side = std::max(shape.rows, width);
  if (context.demands_lapack(std::min(shape.rows, shape.columns)) || side > kLongestLaneSide) return false;
  if (side <= kAlwaysLaneSide) return true;
  return shape.count >= kLeastLaneCount &&
         shape.rows * width <= (sizeof(T) == 4 ? limit.floats : limit.doubles);
}

}  // namespace sheaf
