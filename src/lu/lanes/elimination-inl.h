// Gaussian elimination with partial pivoting and one matrix a lane.
//
// Step k exchanges row k with each lane's own pivot row, and takes a multiple of it from the rows below. The
// multipliers stay where they were at that step, so carrying the steps over to a further column is the same
// for a column of A and of B. A tile that outgrows L1 is cut into strips, each of which stays there while the
// earlier steps stream past.
#if defined(SHEAF_LU_LANES_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LANES_ELIMINATION_INL_H
#undef SHEAF_LU_LANES_ELIMINATION_INL_H
#else
#define SHEAF_LU_LANES_ELIMINATION_INL_H
#endif

#include <algorithm>

#include "lu/lanes/pivot_rows-inl.h"
#include "simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPack V>
class LaneElimination {
  using Real = RealOf<V>;
  using Source = Stack<const ElementOf<V>>;
  static constexpr int kGroup = Tuned<V>::eliminated_together(Traits<V>::kVectors);
  static constexpr int kCarried = Tuned<V>::carried_together(Traits<V>::kVectors);

 public:
  HWY_INLINE LaneElimination(Engine& engine, int64_t order)
      : tile_(engine.scratch, order, order),
        rows_(engine.scratch, order),
        inverses_(engine.scratch, order),
        crossings_(engine.scratch, order / 2) {}

  // Factors `a` with its columns scaled as it tells `scales`. Lanes are too small to need `growth`.
  template <class From>
  HWY_INLINE void factor(const From& a, ColumnScales<V>& scales, Real* /*growth*/) {
    copy(a, tile_.view());
    if constexpr (std::is_same_v<From, Source>) {
      factor_tile(scales, a);
    } else {
      factor_tile(scales, {});
    }
  }

  HWY_INLINE const V& pivot(int64_t k) const { return tile_.view()(k, k); }
  HWY_INLINE MaskOf<V> is_exchange(int64_t k) const { return rows_[k] > rows_.number(k); }

  // Calls `visit(columns, first)` for blocks of L's and U's columns that cover them.
  template <class Visit>
  HWY_INLINE void inspect(const Visit& visit) const {
    visit(tile_.view(), 0);
  }

  HWY_NOINLINE void solve(const Matrix<V>& b) const {
    if constexpr (kUnrolls) {
      if (is_unrolled()) return solve_unrolled(b);
    }
    const int64_t width = strip_width(order());
    for (int64_t j = 0; j < b.columns; j += width) solve_strip(tile_.view(), b.column_range(j, j + width));
  }

  // x = height U⁻¹ L⁻¹, whose column k belongs to the pivot row of step k, and is zero until that step. Those
  // zeros are a quarter of the work of an inverse. Row `lane` of `steps` lists the columns in their own
  // order.
  HWY_NOINLINE void invert_in_pivot_order(const Matrix<V>& x, ScalarOf<V> height,
                                          const Matrix<int32_t>& steps) const
      requires(Traits<V>::kVectors == 1) {
    const Matrix<V> lu = tile_.view();
    const int64_t width = strip_width(order());
    for (int64_t left = 0; left < order(); left += width) {
      const Matrix<V> strip = x.column_range(left, left + width);
      const int64_t right = left + strip.columns;
      for (int64_t first = left; first < right; first += kGroup) {
        const int64_t end = std::min<int64_t>(first + kGroup, right);
        Real places[kGroup];
        for (int64_t k = first; k < end; ++k) places[k - first] = rows_.place_before(first, k);
        for_each_group<kGroup>(x.column_range(first, end),
                               [&]<int kWidth>(const Matrix<V> columns, Constant<kWidth>)
                                   SHEAF_INLINE_LAMBDA {
                                     for (int64_t i = 0; i < columns.rows; ++i) {
                                       const Real row = rows_.number(i);
                                       SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c)
                                       columns(i, c) = keep_if(row == places[c], V(height));
                                     }
                                   });
        carry_over(lu, first, std::min(end < right ? end : order(), order() - 1), x.column_range(left, end));
      }
      solve_upper(lu, column_major(inverses_.data(), lu.rows, 1), strip);
    }
    rows_.list_steps(steps);
  }

 private:
  // Two vectors in flight take the smallest orders. Loops would be half of their work.
  static constexpr bool kUnrolls = Traits<V>::kVectors == 2 && Tuned<V>::kLargestUnrolledLu > 0;
  static constexpr int kLeastUnrolled = 5;
  static constexpr int kMostUnrolled = Tuned<V>::kLargestUnrolledLu;

  HWY_INLINE int64_t order() const { return tile_.view().rows; }
  HWY_INLINE bool is_unrolled() const { return order() >= kLeastUnrolled && order() <= kMostUnrolled; }
  // Calls `work(tile)`, whose shape the compiler knows.
  template <class Work>
  HWY_INLINE void with_unrolled_tile(const Work& work) const {
    with_constant<kMostUnrolled - kLeastUnrolled + 1>(
        order() - kLeastUnrolled + 1, [&]<int kCount>(Constant<kCount>) SHEAF_INLINE_LAMBDA {
          constexpr int kOrder = kLeastUnrolled + kCount - 1;
          work(Matrix<V>{tile_.view().data, kOrder, kOrder, tile_stride(kOrder), 1});
        });
  }
  void factor_unrolled(ColumnScales<V>& scales, const Source& source);
  void solve_unrolled(const Matrix<V>& b) const;

  static constexpr int64_t strip_width(int64_t n) {
    return n * n * Traits<V>::kVectors <= Tuned<V>::kUncutLuEntries ? n
                                                                    : Tuned<V>::kPanelsPerLuStrip * kGroup;
  }

  // Meanwhile it fetches the tile after `source`, if there is one.
  HWY_NOINLINE void factor_tile(ColumnScales<V>& scales, const Source& source) {
    const FlushSubnormals flush;
    if constexpr (kUnrolls) {
      if (is_unrolled()) return factor_unrolled(scales, source);
    }
    factor_strips(tile_.view(), scales, source);
  }

  HWY_INLINE void factor_strips(const Matrix<V> whole, ColumnScales<V>& scales, const Source& source) {
    const int64_t width = strip_width(whole.rows);
    SHEAF_FOR (int64_t left = 0; left < whole.columns; left += width) {
      const Matrix<V> a = whole.column_range(0, left + width);
      scales.take_in(a.columns_from(left), left, kHeight<V>);
      if (left > 0) carry_over(a, 0, left, a.columns_from(left));
      SHEAF_FOR (int64_t first = left; first < a.columns; first += kGroup) {
        with_constant<kGroup>(a.columns - first, [&]<int kWidth>(Constant<kWidth>) SHEAF_INLINE_LAMBDA {
          factor_group<kWidth>(a, first, source);
        });
        if (first + kGroup < a.columns) carry_over(a, first, first + kGroup, a.columns_from(first + kGroup));
      }
    }
  }

  HWY_INLINE void solve_strip(const Matrix<V>& lu, const Matrix<V>& x) const {
    carry_over(lu, 0, lu.rows - 1, x);
    solve_upper(lu, column_major(inverses_.data(), lu.rows, 1), x);
  }

  // The candidate for the next pivot row, in kWidth columns.
  template <int kWidth>
  struct Candidate {
    HWY_INLINE explicit Candidate(const Real& first_row) : search(first_row) {
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) entries[c] = V(0);
    }
    HWY_INLINE void offer(const V* row, const Real& number, const V& its_multiplier = V(0)) {
      const MaskOf<V> is_better = search.offer(abs1(row[0]), number);
      multiplier = select(is_better, its_multiplier, multiplier);
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) entries[c] = select(is_better, row[c], entries[c]);
    }

    PivotSearch<Real> search;
    V entries[kWidth];
    V multiplier{0};  // of the step before
  };

  template <int kWidth>
  HWY_INLINE void factor_group(const Matrix<V>& a, int64_t k, const Source& source) {
    Candidate<kWidth> pivot(rows_.number(k));
    SHEAF_FOR (int64_t i = k; i < a.rows; ++i) {
      const Real row = rows_.number(i);
      V entries[kWidth];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) entries[c] = a(i, k + c);
      pivot.offer(entries, row);
    }
    take_steps<false>(a, k, pivot, source);
  }

  // Step k and the rest of its group. The pass of one step also finds the next one's pivot row.
  template <bool kIsOdd, int kWidth>
  HWY_INLINE void take_steps(const Matrix<V>& a, int64_t k, const Candidate<kWidth>& pivot,
                             const Source& source) {
    const V inverse = inverses_[k] = pivot_inverse(pivot.entries[0]);
    rows_.set(k, pivot.search.row, a.rows - k);
    if (kIsOdd) crossings_[k / 2] = pivot.multiplier;
    if (source) prefetch_share<V>(source, kLanes<V>, k * a.rows, a.rows);
    V head[kWidth];
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) {
      head[c] = a(k, k + c);
      a(k, k + c) = pivot.entries[c];
    }
    Candidate<std::max(kWidth - 1, 1)> next(rows_.number(k + 1));
    SHEAF_FOR (int64_t i = k + 1; i < a.rows; ++i) {
      const Real row = rows_.number(i);
      V entries[kWidth];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c)
      entries[c] = select(row == pivot.search.row, head[c], a(i, k + c));
      // A row that equals the pivot row must cancel exactly.
      const V multiplier = a(i, k) = select(entries[0] == pivot.entries[0], V(1), entries[0] * inverse);
      SHEAF_UNROLLED_FOR(int c = 1; c < kWidth; ++c)
      a(i, k + c) = entries[c] = neg_mul_add(multiplier, pivot.entries[c], entries[c]);
      if constexpr (kWidth > 1) next.offer(entries + 1, row, multiplier);
    }
    if constexpr (kWidth > 1) take_steps<!kIsOdd>(a, k + 1, next, source);
  }

  // Applies steps k and k + 1 to kColumns columns, in one pass. A lone step is the last, which has one row
  // below.
  template <int kSteps, int kColumns>
  SHEAF_INLINE_IF_FIXED void carry_steps(const Matrix<V>& factors, int64_t k, V* columns,
                                         int64_t row_stride) const {
    const Matrix<V> lower = {factors.data, factors.rows, k + kSteps, factors.row_stride, 1};
    const Matrix<V> x = {columns, lower.rows, kColumns, row_stride, 1};
    V pivot_rows[kSteps][kColumns];
    V heads[kSteps][kColumns];
    Real places[kSteps];
    SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) places[s] = rows_[k + s];
    const auto step = [&](int s, int c, const Real& row, const V& multiplier,
                          const V& entry) SHEAF_INLINE_LAMBDA {
      return neg_mul_add(multiplier, pivot_rows[s][c], select(row == places[s], heads[s][c], entry));
    };
    rows_.gather(k, x, pivot_rows);
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
      heads[0][c] = x(k, c);
      if constexpr (kSteps == 2) {
        heads[1][c] = step(0, c, rows_.number(k + 1), lower(k + 1, k), x(k + 1, c));
        pivot_rows[1][c] = step(0, c, places[1], crossings_[k / 2], pivot_rows[1][c]);
      }
      SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) x(k + s, c) = pivot_rows[s][c];
    }
    SHEAF_FOR (int64_t i = k + kSteps; i < x.rows; ++i) {
      const Real row = rows_.number(i);
      V multipliers[kSteps];
      SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) multipliers[s] = lower(i, k + s);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
        V entry = x(i, c);
        SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) entry = step(s, c, row, multipliers[s], entry);
        x(i, c) = entry;
      }
    }
  }

  // Applies the steps from `begin`, which is even, to `end`. Neighbouring groups hide each other's latency.
  HWY_INLINE void carry_over(const Matrix<V>& lower, int64_t begin, int64_t end,
                             const Matrix<V> columns) const {
    const auto take = [&]<int kSteps>(int64_t k, Constant<kSteps>) SHEAF_INLINE_LAMBDA {
      for_each_group<kCarried>(columns,
                               [&]<int kColumns>(const Matrix<V>& x, Constant<kColumns>) SHEAF_INLINE_LAMBDA {
                                 carry_steps<kSteps, kColumns>(lower, k, x.data, x.row_stride);
                               });
    };
    SHEAF_FOR (int64_t k = begin; k < end - 1; k += 2) take(k, Constant<2>());
    if (end % 2 == 1) take(end - 1, Constant<1>());
  }

  RowMajorTile<V> tile_;
  PivotRows<V> rows_;
  Vector<V> inverses_;
  Vector<V> crossings_;  // each even step's multiplier in the next one's pivot row
};

SHEAF_DECLARE_FOR_PACKS(LaneElimination);
SHEAF_DECLARE_FOR_PAIRS(LaneElimination);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
