// Walks the batch axes of several strided operands, in the order that suits their memory.
#pragma once

#include <sheaf/sheaf.h>

#include <array>
#include <cstdint>
#include <span>

#include "batch/kernel.h"
#include "core/memory/scratch.h"

namespace sheaf::batch {

// An item is a place in this walk. Axes that every operand steps through evenly are merged, so a dense batch
// of any rank and in any order of axes is one run.
class Walk {
 public:
  using Offsets = std::array<int64_t, kMostOperands>;

  struct Axis {
    int64_t extent;
    Offsets strides;
    double cost;  // of a step; the cheapest axis goes innermost
  };

  struct Position {
    Offsets offsets;  // in the units of the strides
    int64_t run;      // how many items, this one included, follow each other by `step` or by `table`
    int64_t in_table;
  };

  // `axes` are in the caller's order, and none is empty.
  explicit Walk(std::span<const Axis> axes) { arrange(axes); }

  // Joins short inner axes into longer runs, with tables of offsets that last as long as `scratch`. A few
  // neighbouring matrices of the first operand, of so many `entries` each, come first.
  bool has_short_runs() const;
  void tabulate(Scratch& scratch, int64_t entries);

  int64_t count() const { return count_; }
  Position locate(int64_t item) const;
  // Item i of a run lies at its position's offset plus i steps; or, for an operand that has a table, plus
  // table[in_table + i].
  int64_t step(int operand) const { return axes_[0].strides[operand]; }
  const int64_t* table(int operand) const { return tables_[operand]; }
  // A table falls into spans of this many items, within which it rises by `step`.
  int64_t span(int operand) const { return spans_[operand]; }

  // Where the item stands if the caller's axes are counted in row-major order.
  int64_t row_major_index(int64_t item) const;

 private:
  static constexpr int kMostAxes = SHEAF_MAX_RANK + 1;  // one may be split

  void arrange(std::span<const Axis> axes);
  void lead_with_neighbours(Scratch& scratch, int64_t entries);

  std::span<const Axis> given_;
  int order_[kMostAxes];  // the given axes, from the innermost
  Axis axes_[kMostAxes];  // merged, from the innermost
  int rank_;
  int64_t count_;

  // The tables cover `tabulated_` axes of `period_` items in all, and some steps of the next axis.
  int tabulated_ = 0;
  int64_t period_ = 1, table_size_ = INT64_MAX;
  std::array<const int64_t*, kMostOperands> tables_{};
  Offsets spans_;
};

}  // namespace sheaf::batch
