// Walks the same axes of several strided operands in row-major order.
#pragma once

#include <sheaf/sheaf.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace sheaf {

// Axes that every operand steps through evenly are merged, so a dense batch of any rank is one run.
template <size_t kOperands>
class BatchIndex {
 public:
  using Offsets = std::array<int64_t, kOperands>;

  struct Position {
    Offsets offsets;  // of the item, in the units of the strides
    int64_t run;      // how many items, this one included, follow each other at `steps()`
  };

  BatchIndex() { axes_[0] = {1, {}}; }

  // Appends an axis inside those added so far.
  void add_axis(int64_t extent, const Offsets& strides) {
    count_ *= extent;
    if (extent == 1 || count_ == 0) return;
    Axis& last = axes_[innermost_];
    bool merges = true;
    for (size_t k = 0; k < kOperands; ++k) {
      merges = merges && last.strides[k] - strides[k] == strides[k] * (extent - 1);
    }
    if (merges || last.extent == 1) {
      last = {last.extent * extent, strides};
    } else {
      axes_[++innermost_] = {extent, strides};
    }
  }

  int64_t count() const { return count_; }
  const Offsets& steps() const { return axes_[innermost_].strides; }
  int64_t run_length() const { return axes_[innermost_].extent; }

  Position locate(int64_t item) const {
    Position position = {{}, run_length() - (innermost_ == 0 ? item : item % run_length())};
    for (int axis = innermost_; axis >= 0; --axis) {
      const int64_t index = axis == 0 ? item : item % axes_[axis].extent;
      for (size_t k = 0; k < kOperands; ++k) position.offsets[k] += index * axes_[axis].strides[k];
      if (axis > 0) item /= axes_[axis].extent;
    }
    return position;
  }

 private:
  struct Axis {
    int64_t extent;
    Offsets strides;
  };

  Axis axes_[SHEAF_MAX_RANK];
  int innermost_ = 0;
  int64_t count_ = 1;
};

}  // namespace sheaf
