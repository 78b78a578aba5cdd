#include "core/tensor/overlap.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace sheaf {
namespace {

struct Axis {
  uint64_t stride;  // in bytes, without its sign
  uint64_t extent;
};

// The axes that hold more than one element, from the longest stride to the shortest.
class SortedAxes {
 public:
  explicit SortedAxes(const Tensor& tensor) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      if (tensor.shape()[axis] <= 1) continue;
      const uint64_t stride = std::abs(tensor.strides()[axis]) * tensor.element_bytes();
      Axis* slot = axes_ + count_++;
      for (; slot != axes_ && slot[-1].stride < stride; --slot) *slot = slot[-1];
      *slot = {stride, static_cast<uint64_t>(tensor.shape()[axis])};
    }
  }

  const Axis* begin() const { return axes_; }
  const Axis* end() const { return axes_ + count_; }

 private:
  Axis axes_[SHEAF_MAX_RANK];
  int count_ = 0;
};

// Whether a greedy choice of indices, longest stride first, reaches the element that holds `address`.
bool holds_byte(const Tensor& tensor, uintptr_t address) {
  if (address < tensor.lowest_address()) return false;
  uint64_t offset = address - tensor.lowest_address();
  for (const Axis& axis : SortedAxes(tensor)) {
    if (axis.stride != 0) offset -= std::min(offset / axis.stride, axis.extent - 1) * axis.stride;
  }
  return offset < static_cast<uint64_t>(tensor.element_bytes());
}

bool holds_a_corner(const Tensor& tensor, const Tensor& other) {
  return holds_byte(tensor, other.lowest_address()) || holds_byte(tensor, other.highest_address()) ||
         holds_byte(tensor, reinterpret_cast<uintptr_t>(other.data()));
}

// i steps along one axis equal j steps along the other, first at the strides' least common multiple.
bool axes_collide(const Axis& longer, const Axis& shorter) {
  if (shorter.stride * (shorter.extent - 1) < longer.stride) return false;
  const uint64_t common = std::gcd(longer.stride, shorter.stride);
  return longer.stride / common < shorter.extent && shorter.stride / common < longer.extent;
}

}  // namespace

bool visibly_overlaps_itself(const Tensor& tensor) {
  if (tensor.size() <= 1) return false;
  const uint64_t span = tensor.highest_address() - tensor.lowest_address();
  if (span < static_cast<uint64_t>((tensor.size() - 1) * tensor.element_bytes())) return true;
  const SortedAxes axes(tensor);
  if (axes.end()[-1].stride == 0) return true;
  for (const Axis* longer = axes.begin(); longer != axes.end(); ++longer) {
    for (const Axis* shorter = longer + 1; shorter != axes.end(); ++shorter) {
      if (axes_collide(*longer, *shorter)) return true;
    }
  }
  return false;
}

bool visibly_overlap(const Tensor& a, const Tensor& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  if (a.highest_address() + a.element_bytes() <= b.lowest_address()) return false;
  if (b.highest_address() + b.element_bytes() <= a.lowest_address()) return false;
  return holds_a_corner(a, b) || holds_a_corner(b, a);
}

}  // namespace sheaf
