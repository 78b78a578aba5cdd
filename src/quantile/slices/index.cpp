#include "quantile/slices/index.h"

namespace sheaf::quantile {

Index::Index(std::span<const Axis> axes, int64_t origin) : origin_(origin) {
  axes_[0] = {1, 0};
  for (const Axis& axis : axes) {
    count_ *= axis.extent;
    if (axis.extent == 1 || count_ == 0) continue;
    Axis& last = axes_[last_];
    if (last.extent == 1 || last.stride - axis.stride == axis.stride * (axis.extent - 1)) {
      last = {last.extent * axis.extent, axis.stride};
    } else {
      axes_[++last_] = axis;
    }
  }
  innermost_ = axes_[last_];
  steps_per_run_ = innermost_.extent;
  if (last_ > 0 && innermost_.extent < kShortestRun) tabulate();
}

Index::Index(std::span<const int64_t> list, int64_t step)
    : count_(std::ssize(list)),
      innermost_{1, step},
      tabled_items_(count_),
      table_length_(count_),
      borrowed_(list.data()) {
  axes_[0] = {1, 0};
}

Index Index::part(Interval items) const {
  if (is_list()) return Index({borrowed_ + items.first, borrowed_ + items.end()}, step());
  return {{items.count, step()}, items.count == 0 ? 0 : origin_ + items.first * step()};
}

// The table takes the inner axes that fit whole, and as many steps along the next as there is room for.
void Index::tabulate() {
  table_[0] = 0;
  for (;; --last_) {
    const Axis& axis = axes_[last_];
    steps_per_run_ = std::min(axis.extent, kLongestTable / tabled_items_);
    table_length_ = steps_per_run_ * tabled_items_;
    for (int64_t i = tabled_items_; i < table_length_; ++i)
      table_[i] = table_[i - tabled_items_] + axis.stride;
    if (steps_per_run_ < axis.extent || last_ == 0) return;
    tabled_items_ = table_length_;
  }
}

}  // namespace sheaf::quantile
