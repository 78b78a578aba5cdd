#include "batch/walk.h"

#include <algorithm>
#include <numeric>

#include "core/tuning.h"

namespace sheaf::batch {
namespace {

constexpr int64_t kTableSize = 4 * tuning::kShortestRun;

// Whether a step along `outer` is one more along `inner`.
bool continues(const Walk::Axis& inner, const Walk::Axis& outer, int operand) {
  return outer.strides[operand] - inner.strides[operand] == inner.strides[operand] * (inner.extent - 1);
}

}  // namespace

void Walk::arrange(std::span<const Axis> axes) {
  given_ = axes;
  rank_ = 1;
  count_ = 1;
  const int rank = static_cast<int>(axes.size());
  for (int axis = rank - 1, sorted = 0; axis >= 0; --axis, ++sorted) {
    int* slot = order_ + sorted;
    for (; slot != order_ && axes[slot[-1]].cost > axes[axis].cost; --slot) *slot = slot[-1];
    *slot = axis;
  }
  axes_[0] = {1, {}, 0};
  for (int k = 0; k < rank; ++k) {
    const Axis& axis = axes[order_[k]];
    if (axis.extent == 1) continue;
    Axis& last = axes_[rank_ - 1];
    bool merges = true;
    for (int operand = 0; operand < kMostOperands; ++operand)
      merges = merges && continues(last, axis, operand);
    if (count_ == 1) {
      last = axis;
    } else if (merges) {
      last.extent *= axis.extent;
    } else {
      axes_[rank_++] = axis;
    }
    count_ *= axis.extent;
  }
}

bool Walk::has_short_runs() const { return rank_ > 1 && axes_[0].extent < tuning::kShortestRun; }

// An axis that would make too many neighbours is split in two, if it divides evenly.
void Walk::lead_with_neighbours(Scratch& scratch, int64_t entries) {
  Axis* const begin = scratch.take<Axis>(kMostAxes);
  Axis* end = std::ranges::copy(given_, begin).out;
  // A lower cost takes an axis inside the other operands' densest.
  const auto lead = [](Axis& axis) { axis.cost /= tuning::kNeighboursTogether; };
  for (int64_t span = 1; span <= tuning::kNeighboursTogether / 2;) {
    Axis* axis = std::find_if(begin, end, [&](const Axis& a) { return a.strides[0] == span * entries; });
    if (axis == end) break;
    const int64_t room = tuning::kNeighboursTogether / span;
    if (axis->extent <= room) {
      lead(*axis);
      span *= axis->extent;
      continue;
    }
    if (const int64_t inner = std::gcd(axis->extent, room); inner > 1) {
      std::copy_backward(axis, end, end + 1);
      ++end;
      axis[1].extent = inner;
      lead(axis[1]);
      axis->extent /= inner;
      for (int64_t& stride : axis->strides) stride *= inner;
      axis->cost *= static_cast<double>(inner);
    }
    break;
  }
  arrange({begin, end});
}

void Walk::tabulate(Scratch& scratch, int64_t entries) {
  lead_with_neighbours(scratch, entries);
  for (; tabulated_ + 1 < rank_ && axes_[tabulated_].extent <= kTableSize / 2 / period_; ++tabulated_) {
    period_ *= axes_[tabulated_].extent;
  }
  table_size_ = period_ * std::min(axes_[tabulated_].extent, kTableSize / period_);
  for (int operand = 0; operand < kMostOperands; ++operand) {
    int even = 0;
    spans_[operand] = axes_[0].extent;
    while (even < tabulated_ && continues(axes_[even], axes_[even + 1], operand))
      spans_[operand] *= axes_[++even].extent;
    if (even == tabulated_) continue;
    auto* table = scratch.take<int64_t>(table_size_);
    table[0] = 0;
    for (int64_t k = 0, filled = 1; filled < table_size_; ++k) {
      const int64_t end = k < tabulated_ ? filled * axes_[k].extent : table_size_;
      for (int64_t i = filled; i < end; ++i) table[i] = table[i - filled] + axes_[k].strides[operand];
      filled = end;
    }
    tables_[operand] = table;
  }
}

Walk::Position Walk::locate(int64_t item) const {
  Position position = {{}, 0, 0};
  if (tabulated_ > 0) {
    position.in_table = item % period_;
    item /= period_;
    for (int k = 0; k < kMostOperands; ++k)
      position.offsets[k] = tables_[k] != nullptr ? 0 : position.in_table * step(k);
  }
  for (int axis = tabulated_; axis < rank_; ++axis) {
    const int64_t extent = axes_[axis].extent;
    const int64_t index = item < extent ? item : item % extent;
    item = item < extent ? 0 : item / extent;
    if (axis == tabulated_)
      position.run = std::min((extent - index) * period_, table_size_) - position.in_table;
    for (int k = 0; k < kMostOperands; ++k) position.offsets[k] += index * axes_[axis].strides[k];
  }
  return position;
}

int64_t Walk::row_major_index(int64_t item) const {
  int64_t indices[kMostAxes];
  for (size_t k = 0; k < given_.size(); ++k) {
    indices[order_[k]] = item % given_[order_[k]].extent;
    item /= given_[order_[k]].extent;
  }
  int64_t index = 0;
  for (size_t axis = 0; axis < given_.size(); ++axis) index = index * given_[axis].extent + indices[axis];
  return index;
}

}  // namespace sheaf::batch
