// The offsets of the items that some axes span, in row-major order.
#pragma once

#include <sheaf/sheaf.h>

#include <algorithm>
#include <cstdint>
#include <span>

#include "quantile/slices/grid.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Axes that step evenly are merged, so dense axes of any number are one run. Where the innermost run is short
// all the same, a table of offsets stands for several axes. The rest are counted through like an odometer.
class Index {
 public:
  struct Axis {
    int64_t extent, stride;
  };

  // The outermost axis comes first.
  Index(std::span<const Axis> axes, int64_t origin);
  Index(Axis axis, int64_t origin) : Index({&axis, 1}, origin) {}
  // Borrows a list of offsets, which are multiples of `step`.
  Index(std::span<const int64_t> list, int64_t step);

  int64_t count() const { return count_; }
  // The innermost axis, after merging.
  int64_t step() const { return innermost_.stride; }
  int64_t run_length() const { return innermost_.extent; }
  bool has_short_runs() const { return table_length_ != 0; }

  bool is_list() const { return borrowed_ != nullptr; }

  // Some of the items of one axis, or of a list.
  Index part(Interval items) const;

  struct Place {
    int64_t offset;
    Run run;  // the item and those after it, from `offset`
  };

  // The item is the first of at most `most`.
  Place locate(int64_t item, int64_t most) const { return Cursor(*this, item).place(most); }
  int64_t offset_of(int64_t item) const {
    const Place place = locate(item, 1);
    return place.offset + place.run[0];
  }

  // Calls `visit(done, offset, run)` for each run of the items, after `done` others.
  template <class Visit>
  void for_each_run(Interval items, const Visit& visit) const {
    if (items.count == 0) return;
    Cursor cursor(*this, items.first);
    for (int64_t done = 0;; cursor.next_run()) {
      const Place place = cursor.place(items.count - done);
      visit(done, place.offset, place.run);
      done += place.run.count;
      if (done == items.count) return;
    }
  }

 private:
  class Cursor {
   public:
    Cursor(const Index& index, int64_t item) : index_(index), offset_(index.origin_) {
      if (index.tabled_items_ > 1) {
        in_table_ = item % index.tabled_items_;
        item /= index.tabled_items_;
      }
      for (int axis = index.last_; axis >= 0; --axis) {
        const Axis& its = index.axes_[axis];
        digits_[axis] = item < its.extent ? item : item % its.extent;
        item = item < its.extent ? 0 : item / its.extent;
        offset_ += digits_[axis] * its.stride;
      }
    }

    Place place(int64_t most) const {
      const int64_t left = index_.axes_[index_.last_].extent - digits_[index_.last_];
      if (!index_.has_short_runs()) return {offset_, {std::min(most, left), index_.step()}};
      const int64_t* list = index_.table() + in_table_;
      if (most <= index_.run_length() && in_table_ % index_.run_length() + most <= index_.run_length()) {
        return {offset_ + *list, {most, index_.step()}};
      }
      const int64_t listed = std::min(index_.table_length_, left * index_.tabled_items_) - in_table_;
      return {offset_, {std::min(most, listed), 0, list}};
    }

    // There must be one.
    void next_run() {
      in_table_ = 0;
      int axis = index_.last_;
      int64_t steps = index_.steps_per_run_;
      for (; steps >= index_.axes_[axis].extent - digits_[axis]; --axis, steps = 1) {
        offset_ -= digits_[axis] * index_.axes_[axis].stride;
        digits_[axis] = 0;
      }
      digits_[axis] += steps;
      offset_ += steps * index_.axes_[axis].stride;
    }

   private:
    const Index& index_;
    int64_t offset_;
    int64_t in_table_ = 0;
    int64_t digits_[SHEAF_MAX_RANK];
  };

  void tabulate();
  const int64_t* table() const { return borrowed_ != nullptr ? borrowed_ : table_; }

  int64_t origin_ = 0;
  int64_t count_ = 1;
  Axis innermost_;
  int last_ = 0;               // of the odometer's axes
  int64_t steps_per_run_ = 1;  // along that axis
  int64_t tabled_items_ = 1;   // in each of those steps
  int64_t table_length_ = 0;
  const int64_t* borrowed_ = nullptr;
  Axis axes_[SHEAF_MAX_RANK];
  int64_t table_[kLongestTable];
};

// The offsets of single items, asked for in ascending order.
class AscendingOffsets {
 public:
  explicit AscendingOffsets(const Index& index) : index_(index) {}

  int64_t operator()(int64_t item) {
    if (item >= first_ + place_.run.count) {
      first_ = item;
      place_ = index_.locate(item, index_.count() - item);
    }
    return place_.offset + place_.run[item - first_];
  }

 private:
  const Index& index_;
  int64_t first_ = 0;
  Index::Place place_ = {0, {0}};
};

}  // namespace sheaf::quantile
