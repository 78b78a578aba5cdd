#include "quantile/slices/slices.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <utility>

#include "core/dtype.h"
#include "core/error.h"

namespace sheaf::quantile {
namespace {

// A broadcast axis counts as the widest: it never leads to the next element in memory.
int64_t distance(int64_t stride) {
  return stride == 0 ? std::numeric_limits<int64_t>::max() : std::abs(stride);
}

}  // namespace

Index index_axes(const Tensor& x, AxisSet axes, Order order, const Extents& strides) {
  const bool by_memory = order == Order::kOfMemory && x.size() != 0;
  int numbers[SHEAF_MAX_RANK];
  size_t count = 0;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axes[axis] && x.shape()[axis] != 1) numbers[count++] = axis;
  }
  if (by_memory) {
    std::ranges::sort(numbers, numbers + count, {},
                      [&](int axis) { return std::pair(-distance(x.strides()[axis]), axis); });
  }
  Index::Axis ordered[SHEAF_MAX_RANK];
  int64_t origin = 0;
  for (size_t i = 0; i < count; ++i) {
    Index::Axis& axis = ordered[i] = {x.shape()[numbers[i]], strides[numbers[i]]};
    if (by_memory && x.strides()[numbers[i]] < 0) {
      origin += (axis.extent - 1) * axis.stride;
      axis.stride = -axis.stride;
    }
  }
  return {{ordered, count}, origin};
}

void require_countable_bytes(int64_t length) {
  constexpr int64_t kMostElements = std::numeric_limits<int64_t>::max() / 16;
  if (length > kMostElements) {
    fail(SHEAF_ERROR_TOO_LARGE, "x: expected slices of at most ", kMostElements, " elements, got ", length);
  }
}

Slices::Slices(const Tensor& x, AxisSet reduced, Order of_slices, Order of_elements)
    : data(x.data()),
      dtype(x.dtype()),
      element_bytes(x.element_bytes()),
      kept(index_axes(x, ~reduced, of_slices, effective_strides(x))),
      within(index_axes(x, reduced, of_elements, effective_strides(x))) {}

Slices::Slices(void* data, sheaf_dtype dtype, const Index& kept, const Index& within)
    : data(data), dtype(dtype), element_bytes(sheaf::element_bytes(dtype)), kept(kept), within(within) {}

Extents effective_strides(const Tensor& tensor) {
  Extents strides;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    strides.push_back(tensor.size() == 0 || tensor.shape()[axis] == 1 ? 0 : tensor.strides()[axis]);
  }
  return strides;
}

bool Slices::side_by_side() const {
  if (within.has_short_runs() && !within.is_list()) return distance(kept.step()) < kLineBytes / element_bytes;
  return distance(kept.step()) < distance(within.step());
}

Lookahead Slices::lookahead(Interval slices, Interval elements) const {
  if (slices.count == 0 || elements.count == 0) return {};
  const auto [outer, rows] = kept.locate(slices.first, slices.count);
  const auto [inner, columns] = within.locate(elements.first, elements.count);
  const std::byte* first = static_cast<const std::byte*>(data) + (outer + inner) * element_bytes;
  if (columns.is_dense()) return {first, rows, columns.count, element_bytes};
  if (rows.is_dense()) return {first, columns, rows.count, element_bytes};
  return {};
}

}  // namespace sheaf::quantile
