// The right-hand sides of a run, in blocks of columns that are solved together.
#if defined(SHEAF_DENSE_RIGHT_SIDES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_RIGHT_SIDES_INL_H
#undef SHEAF_DENSE_RIGHT_SIDES_INL_H
#else
#define SHEAF_DENSE_RIGHT_SIDES_INL_H
#endif

#include <algorithm>

#include "dense/dense-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

// The family for a problem with `right_sides`, given that for its matrices. Lanes take all the columns at
// once.
template <class Problem>
Family with_right_sides(Family family, const Problem& problem) {
  const bool fits_lanes = problem.right_sides <= std::max(problem.rows, tuning::kMostLaneRightSides);
  return family == Family::kLanes && !fits_lanes ? Family::kBlocked : family;
}

struct ColumnBlock {
  int64_t index;  // in the run
  int64_t begin, end;
  bool is_side_by_side;
  int threads;  // that it has to itself

  // Its columns of an operand that has one for each right-hand side.
  template <class T>
  HWY_INLINE Stack<T> of(const Stack<T>& stack) const {
    Stack<T> block = stack.from(index);
    if (!block) return block;
    if (is_side_by_side) block.column_stride = block.step;
    block.data += begin * block.column_stride;
    block.columns = end - begin;
    return block;
  }
};

// `Room` is what one block needs, made from a Scratch, the problem and a count of columns.
template <Number V, class Room, class Problem>
class RightSides {
 public:
  // One matrix at a time, the single columns of a run that shares its matrix count as one B, side by side.
  RightSides(Engine& engine, const Run& run, const Problem& problem, bool shares_matrix)
      : threads_(engine.threads),
        problem_(problem),
        together_(IsPlain<V> && shares_matrix && problem.right_sides == 1 ? run.count : kLanes<V>),
        columns_(IsPlain<V> ? together_ * problem.right_sides : problem.right_sides),
        room_(engine.scratch, problem, columns_ <= kWidth ? columns_ : 0) {}

  // How many matrices of the run each call of `for_each_block` covers.
  int64_t together() const { return together_; }

  // Calls `solve(room, block)` for each ColumnBlock.
  template <class Solve>
  HWY_INLINE void for_each_block(int64_t index, const Solve& solve) {
    const bool is_side_by_side = IsPlain<V> && together_ > 1;
    if (columns_ == 0) return;
    if (columns_ <= kWidth) return solve(room_, ColumnBlock{index, 0, columns_, is_side_by_side, threads_});
    if constexpr (IsPlain<V>) {
      for_each_range(threads_, columns_, kWidth, [&](int64_t begin, int64_t end) HWY_ATTR {
        Scratch scratch;
        Room room(scratch, problem_, end - begin);
        solve(room, ColumnBlock{index, begin, end, is_side_by_side, 1});
      });
    }
  }

 private:
  static constexpr int64_t kWidth = IsPack<V> ? INT64_MAX : 2 * Tuned<V>::kNarrowStrip;

  int threads_;
  const Problem& problem_;
  int64_t together_, columns_;
  Room room_;
};

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
