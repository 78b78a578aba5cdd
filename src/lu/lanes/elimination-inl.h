// Gaussian elimination with partial pivoting and one matrix a lane.
//
// Step k exchanges row k with each lane's own pivot row, and takes a multiple of it from the rows below. The
// multipliers stay where they were at that step, so carrying the steps over to a further column is the same
// for a column of A and of B. It looks left: a few columns stay in L1 while the earlier steps stream past.
#if defined(SHEAF_LU_LANES_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LANES_ELIMINATION_INL_H
#undef SHEAF_LU_LANES_ELIMINATION_INL_H
#else
#define SHEAF_LU_LANES_ELIMINATION_INL_H
#endif

#include <algorithm>

#include "lu/pivot-inl.h"
#include "simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPack V>
class LaneElimination {
  using Real = RealOf<V>;
  static constexpr int kGroup = Tuned<V>::eliminated_together(Traits<V>::kVectors);

 public:
  HWY_INLINE LaneElimination(Engine& engine, int64_t order)
      : tile_(engine.scratch, order, order),
        rows_(engine.scratch, order + 1),
        inverses_(engine.scratch, order) {
    for (int64_t k = 0; k <= order; ++k) rows_[k] = Real(0);
  }

  // Factors `a` with its columns scaled as it tells `scales`. Lanes are too small to need `growth`.
  template <class From>
  HWY_INLINE void factor(const From& a, ColumnScales<V>& scales, Real* /*growth*/) {
    copy(a, tile_.view());
    if constexpr (std::is_same_v<From, Stack<const ElementOf<V>>>) {
      factor_tile(scales, a);
    } else {
      factor_tile(scales, {});
    }
  }

  HWY_INLINE const V& pivot(int64_t k) const { return tile_.view()(k, k); }
  HWY_INLINE MaskOf<V> is_exchange(int64_t k) const { return rows_[k] > number<Real>(k); }

  // Calls `visit(columns, first)` for blocks of L's and U's columns that cover them.
  template <class Visit>
  HWY_INLINE void inspect(const Visit& visit) const {
    visit(tile_.view(), 0);
  }

  HWY_NOINLINE void solve(const Matrix<V>& b) const {
    const Matrix<V> lu = tile_.view();
    for (int64_t j = 0; j < b.columns; j += kGroup) {
      const Matrix<V> x = b.column_range(j, j + kGroup);
      carry_over(lu.rows, x);
      solve_upper(lu, column_major(inverses_.data(), lu.rows, 1), x);
    }
  }

 private:
  // Meanwhile it fetches the tile after `source`, if there is one.
  HWY_NOINLINE void factor_tile(ColumnScales<V>& scales, const Stack<const ElementOf<V>>& source) {
    const Matrix<V> a = tile_.view();
    const FlushSubnormals flush;
    for (int64_t first = 0; first < a.columns; first += kGroup) {
      const int64_t end = std::min<int64_t>(first + kGroup, a.columns);
      scales.take_in(a.column_range(first, end), first, kHeight<V>);
      if (first > 0) carry_over(first, a.column_range(first, end));
      if (source) prefetch_share<V>(source, kLanes<V>, first * a.rows, (end - first) * a.rows);
      with_constant<kGroup>(end - first, [&]<int kWidth>(Constant<kWidth>)
                                             SHEAF_INLINE_LAMBDA { factor_group<kWidth>(a, first); });
    }
  }

  // The candidate for the next pivot row, in kWidth columns.
  template <int kWidth>
  struct Candidate {
    HWY_INLINE explicit Candidate(const Real& first_row) : search(first_row) {
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) entries[c] = V(0);
    }
    HWY_INLINE void offer(const V* row, const Real& number) {
      const MaskOf<V> is_better = search.offer(abs1(row[0]), number);
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) entries[c] = select(is_better, row[c], entries[c]);
    }

    PivotSearch<Real> search;
    V entries[kWidth];
  };

  template <int kWidth>
  HWY_INLINE void factor_group(const Matrix<V>& a, int64_t k) {
    const Real top = number<Real>(k);
    Candidate<kWidth> pivot(top);
    Real row = top;
    for (int64_t i = k; i < a.rows; ++i, row = row + Real(1)) {
      V entries[kWidth];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) entries[c] = a(i, k + c);
      pivot.offer(entries, row);
    }
    take_steps(a, k, top, pivot);
  }

  // Step k and the rest of its group. The pass of one step also finds the next one's pivot row.
  template <int kWidth>
  HWY_INLINE void take_steps(const Matrix<V>& a, int64_t k, const Real& top, const Candidate<kWidth>& pivot) {
    const V inverse = inverses_[k] = pivot_inverse(pivot.entries[0]);
    rows_[k] = pivot.search.row;
    V head[kWidth];
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) {
      head[c] = a(k, k + c);
      a(k, k + c) = pivot.entries[c];
    }
    Real row = top + Real(1);
    Candidate<std::max(kWidth - 1, 1)> next(row);
    for (int64_t i = k + 1; i < a.rows; ++i, row = row + Real(1)) {
      V entries[kWidth];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c)
      entries[c] = select(row == pivot.search.row, head[c], a(i, k + c));
      // A row that equals the pivot row must cancel exactly.
      const V multiplier = a(i, k) = select(entries[0] == pivot.entries[0], V(1), entries[0] * inverse);
      SHEAF_UNROLLED_FOR(int c = 1; c < kWidth; ++c)
      a(i, k + c) = entries[c] = neg_mul_add(multiplier, pivot.entries[c], entries[c]);
      if constexpr (kWidth > 1) next.offer(entries + 1, row);
    }
    if constexpr (kWidth > 1) take_steps(a, k + 1, top + Real(1), next);
  }

  // Applies the steps before `end` to at most kGroup columns. The pass of one step also gathers the next
  // one's pivot row.
  HWY_NOINLINE void carry_over(int64_t end, const Matrix<V>& columns) const {
    with_constant<kGroup>(columns.columns, [&]<int kWidth>(Constant<kWidth>) SHEAF_INLINE_LAMBDA {
      const Matrix<V> lower = tile_.view();
      const Matrix<V> x = {columns.data, lower.rows, kWidth, 1, columns.column_stride};
      V pivot_row[kWidth];
      V next_row[kWidth];
      V head[kWidth];
      Real top(0);
      Real row = top;
      Real next = rows_[0];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) next_row[c] = x(0, c);
      for (int64_t i = 1; i < x.rows; ++i) {
        row = row + Real(1);
        SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c)
        next_row[c] = select(row == next, x(i, c), next_row[c]);
      }
      for (int64_t k = 0; k < end; ++k, top = top + Real(1)) {
        const Real current = next;
        next = rows_[k + 1];
        row = top;
        SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) {
          head[c] = x(k, c);
          x(k, c) = pivot_row[c] = next_row[c];
        }
        for (int64_t i = k + 1; i < x.rows; ++i) {
          row = row + Real(1);
          const V multiplier = lower(i, k);
          SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) {
            const V entry = neg_mul_add(multiplier, pivot_row[c], select(row == current, head[c], x(i, c)));
            x(i, c) = entry;
            next_row[c] = select(row == next, entry, next_row[c]);
          }
        }
      }
    });
  }

  Tile<V> tile_;
  Vector<Real> rows_;  // each step's pivot row
  Vector<V> inverses_;
};

SHEAF_DECLARE_FOR_PACKS(LaneElimination);
SHEAF_DECLARE_FOR_PAIRS(LaneElimination);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
