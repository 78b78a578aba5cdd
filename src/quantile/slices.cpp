#include "quantile/slices.h"

#include <cstdlib>
#include <limits>
#include <numeric>

namespace sheaf::quantiles {
namespace {

// A broadcast axis counts as the widest: it never leads to the next element in memory.
int64_t distance(int64_t stride) {
  return stride == 0 ? std::numeric_limits<int64_t>::max() : std::abs(stride);
}

}  // namespace

Slices::Slices(const Tensor& x, AxisSet reduced, const Extents& out_strides, Order order) : x(x) {
  // The strides that address nothing may have any value.
  const auto stride_of = [&](int axis) {
    return x.size() == 0 || x.shape()[axis] == 1 ? 0 : x.strides()[axis];
  };
  int all_axes[SHEAF_MAX_RANK];
  const std::span<int> axes(all_axes, x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  if (order == Order::kOfMemory) {
    std::sort(axes.begin(), axes.end(), [&](int a, int b) {
      return std::pair(distance(stride_of(a)), b) > std::pair(distance(stride_of(b)), a);
    });
  }
  for (const int axis : axes) {
    const int64_t extent = x.shape()[axis];
    BatchIndex<2>::Offsets strides = {stride_of(axis), out_strides[axis]};
    if (order == Order::kOfMemory && strides[kInput] < 0) {
      for (const size_t operand : {kInput, kOutput}) {
        origin[operand] += (extent - 1) * strides[operand];
        strides[operand] = -strides[operand];
      }
    }
    if (reduced[axis]) {
      within.add_axis(extent, {strides[kInput]});
    } else {
      kept.add_axis(extent, strides);
    }
  }
}

bool Slices::side_by_side() const { return distance(kept.steps()[kInput]) < distance(within.steps()[0]); }

std::span<const std::byte> Slices::dense_memory(Interval slices, Interval elements) const {
  const auto outer = kept.locate(slices.first);
  const bool adjacent = slices.count == 1 || (kept.steps()[kInput] == 1 && outer.run >= slices.count);
  if (elements.count == 0 || !adjacent || within.steps()[0] != slices.count) return {};
  const auto inner = within.locate(elements.first);
  const std::byte* first =
      x.data() + (origin[kInput] + outer.offsets[kInput] + inner.offsets[0]) * x.element_bytes();
  return {first, first + std::min(elements.count, inner.run) * slices.count * x.element_bytes()};
}

}  // namespace sheaf::quantiles
