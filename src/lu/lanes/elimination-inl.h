// Gaussian elimination with partial pivoting and one matrix a lane: a few columns are factored, and their
// steps carried over to the rest. A tile that outgrows L1 is cut into strips, each of which stays there while
// the earlier steps stream past.
#if defined(SHEAF_LU_LANES_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LANES_ELIMINATION_INL_H
#undef SHEAF_LU_LANES_ELIMINATION_INL_H
#else
#define SHEAF_LU_LANES_ELIMINATION_INL_H
#endif

#include <algorithm>

#include "lu/lanes/factors-inl.h"
#include "simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPack V>
class LaneElimination : public LaneFactors<V> {
  using Factors = LaneFactors<V>;
  using Factors::order, Factors::tile_, Factors::rows_, Factors::kBlock;
  using Real = RealOf<V>;
  using Source = Stack<const ElementOf<V>>;
  static constexpr int kGroup = Tuned<V>::eliminated_together(Traits<V>::kVectors);
  static_assert(!Factors::kHasBlocks || (kBlock % kGroup == 0 && Tuned<V>::kLuStrip % kBlock == 0),
                "a block is whole groups, and a strip whole blocks");
  static_assert(Tuned<V>::kLeastRowsUnderBlock >= Tuned<V>::kLeastRowsByLane,
                "a block's exchanges go by lane");

 public:
  HWY_INLINE LaneElimination(Engine& engine, int64_t order) : Factors(engine.scratch, order) {}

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

  HWY_NOINLINE void solve(const Matrix<V>& b) const {
    if constexpr (kUnrolls) {
      if (this->is_unrolled() && !this->is_whole_) return solve_unrolled(b);
    }
    if (b.columns >= order()) this->finish_exchanges();
    const int64_t width = strip_width(order());
    for (int64_t j = 0; j < b.columns; j += width) {
      this->substitute_forward(b.column_range(j, j + width));
      this->substitute_back(tile_.view(), b.column_range(j, j + width));
    }
  }

 private:
  static constexpr bool kUnrolls = Traits<V>::kVectors == 2 && Tuned<V>::kUnrollsElimination;

  void factor_unrolled(ColumnScales<V>& scales, const Source& source);
  void solve_unrolled(const Matrix<V>& b) const;

  static constexpr int64_t strip_width(int64_t n) {
    return n * n * Traits<V>::kVectors <= Tuned<V>::kUncutLuEntries ? n : Tuned<V>::kLuStrip;
  }

  // Meanwhile it fetches the tile after `source`, if there is one.
  HWY_NOINLINE void factor_tile(ColumnScales<V>& scales, const Source& source) {
    const FlushSubnormals flush;
    this->is_whole_ = false;
    if constexpr (kUnrolls) {
      if (this->is_unrolled()) return factor_unrolled(scales, source);
    }
    factor_strips(tile_.view(), scales, source);
  }

  HWY_INLINE void factor_strips(const Matrix<V> whole, ColumnScales<V>& scales, const Source& source) {
    const int64_t width = strip_width(whole.rows);
    SHEAF_FOR (int64_t left = 0; left < whole.columns; left += width) {
      const Matrix<V> a = whole.column_range(0, left + width);
      scales.take_in(a.columns_from(left), left, kHeight<V>);
      if (left > 0) this->carry_over(a, 0, left, a.columns_from(left));
      SHEAF_FOR (int64_t first = left; first < a.columns; first += kGroup) {
        with_constant<kGroup>(a.columns - first, [&]<int kWidth>(Constant<kWidth>) SHEAF_INLINE_LAMBDA {
          factor_group<kWidth>(a, first, source);
        });
        carry_group(a, first, first + kGroup);
      }
    }
  }

  // Carries a group's steps over to the later columns of `a`, or of their block until that is complete.
  HWY_INLINE void carry_group(const Matrix<V>& a, int64_t first, int64_t next) const {
    if (!Factors::kHasBlocks || first >= this->steps_in_blocks()) {
      if (next < a.columns) this->carry_by_step(a, first, next, a.columns_from(next));
    } else if (next % kBlock != 0) {
      this->carry_by_step(a, first, next, a.column_range(next, round_up(next, kBlock)));
    } else {
      this->exchange_block(next - kBlock);
      this->carry_over(a, next - kBlock, next, a.columns_from(next));
    }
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
    const V inverse = this->inverses_[k] = pivot_inverse(pivot.entries[0]);
    rows_.set(k, pivot.search.row, a.rows - k);
    if (kIsOdd) this->crossings_[k / 2] = pivot.multiplier;
    if (source) prefetch_share<V>(source, kLanes<V>, k * a.rows, a.rows);
    Displacement<V> heads[kWidth];
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) {
      heads[c] = {a(k, k + c), pivot.entries[c]};
      a(k, k + c) = pivot.entries[c];
    }
    Candidate<std::max(kWidth - 1, 1)> next(rows_.number(k + 1));
    SHEAF_FOR (int64_t i = k + 1; i < a.rows; ++i) {
      const Real row = rows_.number(i);
      V entries[kWidth];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c)
      entries[c] = heads[c].applied(has_same_bits(row, pivot.search.row), a(i, k + c));
      // A row that equals the pivot row must cancel exactly.
      const V multiplier = a(i, k) = select(entries[0] == pivot.entries[0], V(1), entries[0] * inverse);
      SHEAF_UNROLLED_FOR(int c = 1; c < kWidth; ++c)
      a(i, k + c) = entries[c] = neg_mul_add(multiplier, pivot.entries[c], entries[c]);
      if constexpr (kWidth > 1) next.offer(entries + 1, row, multiplier);
    }
    if constexpr (kWidth > 1) take_steps<!kIsOdd>(a, k + 1, next, source);
  }
};

SHEAF_DECLARE_FOR_PACKS(LaneElimination);
SHEAF_DECLARE_FOR_PAIRS(LaneElimination);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
