#include "quantile/slices.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

namespace sheaf::quantiles {
namespace {

// A broadcast axis counts as the widest: it never leads to the next element in memory.
int64_t distance(int64_t stride) {
  return stride == 0 ? std::numeric_limits<int64_t>::max() : std::abs(stride);
}

struct Axis {
  int number;
  bool reduced;
  int64_t extent;
  BatchIndex<2>::Offsets strides;
};

template <size_t kOperands>
BatchIndex<kOperands> merged(std::span<const Axis> axes) {
  BatchIndex<kOperands> index;
  for (const Axis& axis : axes) {
    typename BatchIndex<kOperands>::Offsets strides;
    std::copy_n(axis.strides.begin(), kOperands, strides.begin());
    index.add_axis(axis.extent, strides);
  }
  return index;
}

template <size_t kOperands>
BatchIndex<kOperands> index_of(std::span<Axis> axes, Slices::Order order) {
  // A run as short as the channels of a pixel costs more to start than to read, so its axes go outside.
  constexpr int64_t kLongestShortRun = 7;
  const bool by_memory = order == Slices::Order::kOfMemory;
  std::ranges::sort(axes, {}, [&](const Axis& axis) {
    return std::pair(by_memory ? -distance(axis.strides[Slices::kInput]) : 0, axis.number);
  });
  const auto index = merged<kOperands>(axes);
  if (!by_memory || index.run_length() > kLongestShortRun || index.run_length() >= index.count())
    return index;
  auto inner = axes.end();
  for (int64_t run = 1; run < index.run_length(); run *= inner->extent) --inner;
  std::rotate(axes.begin(), inner, axes.end());
  return merged<kOperands>(axes);
}

}  // namespace

Slices::Slices(const Tensor& x, AxisSet reduced, const Extents& out_strides, Order order) : x(x) {
  Axis storage[SHEAF_MAX_RANK];
  const std::span<Axis> axes(storage, x.rank());
  for (int i = 0; i < x.rank(); ++i) {
    // A stride that addresses nothing may have any value.
    const int64_t extent = x.shape()[i];
    axes[i] = {i, reduced[i], extent, {x.size() == 0 || extent == 1 ? 0 : x.strides()[i], out_strides[i]}};
    if (order == Order::kOfMemory && axes[i].strides[kInput] < 0) {
      for (const size_t operand : {kInput, kOutput}) {
        origin[operand] += (extent - 1) * axes[i].strides[operand];
        axes[i].strides[operand] *= -1;
      }
    }
  }
  const auto first_reduced =
      std::partition(axes.begin(), axes.end(), [](const Axis& axis) { return !axis.reduced; });
  kept = index_of<2>({axes.begin(), first_reduced}, order);
  within = index_of<1>({first_reduced, axes.end()}, order);
}

bool Slices::side_by_side() const { return distance(kept.steps()[kInput]) < distance(within.steps()[0]); }

Lookahead Slices::lookahead(Interval slices, Interval elements) const {
  if (slices.count == 0 || elements.count == 0) return {};
  const auto outer = kept.locate(slices.first);
  const auto inner = within.locate(elements.first);
  const int64_t slice_count = std::min(slices.count, outer.run);
  const int64_t element_count = std::min(elements.count, inner.run);
  const int64_t bytes = x.element_bytes();
  const std::byte* first = x.data() + (origin[kInput] + outer.offsets[kInput] + inner.offsets[0]) * bytes;
  if (within.steps()[0] == 1)
    return {first, slice_count, element_count * bytes, kept.steps()[kInput] * bytes};
  if (kept.steps()[kInput] == 1)
    return {first, element_count, slice_count * bytes, within.steps()[0] * bytes};
  return {};
}

}  // namespace sheaf::quantiles
