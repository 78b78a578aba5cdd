// A tensor seen as a list of slices, each a list of elements.
#pragma once

#include <bitset>
#include <cstdint>

#include "core/tensor/tensor.h"
#include "quantile/slices/index.h"
#include "quantile/slices/lookahead.h"

namespace sheaf::quantile {

using AxisSet = std::bitset<SHEAF_MAX_RANK>;

enum class Order {
  kOfMemory,   // axes are reordered and reversed to suit the strides
  kOfIndices,  // row-major, so tensors of one shape agree
};

// With 0 for each stride that addresses nothing, and so may have any value.
Extents effective_strides(const Tensor& tensor);

// Indexes some axes of `x`, in that order. The offsets are those of `strides`: x's own, or an output's.
Index index_axes(const Tensor& x, AxisSet axes, Order order, const Extents& strides);

// For a slice that is about to be copied. Only a broadcast is so long that the bytes would overflow.
void require_countable_bytes(int64_t length);

struct Slices {
  Slices(const Tensor& x, AxisSet reduced, Order of_slices, Order of_elements);
  Slices(void* data, sheaf_dtype dtype, const Index& kept, const Index& within);

  int64_t count() const { return kept.count(); }
  int64_t length() const { return within.count(); }

  // Whether neighbouring slices share their cache lines, as along a leading axis.
  bool side_by_side() const;

  // For these elements, as far as their first runs go. It does nothing if no two of them are neighbours.
  Lookahead lookahead(Interval slices, Interval elements) const;

  void* data;
  sheaf_dtype dtype;
  int64_t element_bytes;
  Index kept;    // from slice to slice
  Index within;  // from element to element
};

}  // namespace sheaf::quantile
