// The factors of an elimination with one matrix a lane, and how its steps are carried over to further
// columns.
//
// Step k exchanges row k with each lane's own pivot row, and takes a multiple of it from the rows below. That
// is the same for a column of A and of B. There are three ways, which give the same bits.
//
//   By step   The multipliers stay where they were at their step, and a blend before each multiply-add makes
//             the exchange.
//   By block  They follow the exchanges of a few steps, which are made in memory before a plain product.
//             The first steps of a large tile go so, on targets whose blends are dear.
//   Whole     They follow all the exchanges, as in LAPACK. Many right-hand sides repay that.
#if defined(SHEAF_LU_LANES_FACTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LANES_FACTORS_INL_H
#undef SHEAF_LU_LANES_FACTORS_INL_H
#else
#define SHEAF_LU_LANES_FACTORS_INL_H
#endif

#include <algorithm>

#include "lu/lanes/pivot_rows-inl.h"
#include "simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPack V>
class LaneFactors {
  using Real = RealOf<V>;
  static constexpr int kCarried = Tuned<V>::carried_together(Traits<V>::kVectors);

 public:
  HWY_INLINE LaneFactors(Scratch& scratch, int64_t order)
      : tile_(scratch, order, order),
        rows_(scratch, order),
        inverses_(scratch, order),
        crossings_(scratch, order / 2) {}

  HWY_INLINE const V& pivot(int64_t k) const { return tile_.view()(k, k); }
  HWY_INLINE MaskOf<V> is_exchange(int64_t k) const { return rows_[k] > rows_.number(k); }

  // Calls `visit(columns, first)` for blocks of L's and U's columns that cover them.
  template <class Visit>
  HWY_INLINE void inspect(const Visit& visit) const {
    visit(tile_.view(), 0);
  }

  // x = height A⁻¹, in a whole RowMajorTile.
  HWY_NOINLINE void invert(const Matrix<V>& x, ScalarOf<V> height) const {
    finish_exchanges();
    if constexpr (kHasFixedOrders) {
      if (is_unrolled()) return invert_unrolled(x, height);
    }
    for (int64_t i = 0; i < order(); ++i) {
      const Real origin = rows_.origin(i);
      V* row = &x(i, 0);
      for (int64_t j = 0, n = order(); j < n; ++j) row[j] = permuted_identity(origin, j, height);
    }
    solve_lower<V>(tile_.view(), {}, x);
    substitute_back(tile_.view(), x);
  }

  // x = height U⁻¹ L⁻¹, whose column k belongs to the pivot row of step k, and is zero above row k in L⁻¹.
  // Those zeros are a quarter of the work of an inverse. Row `lane` of `steps` lists the columns in their own
  // order.
  HWY_NOINLINE void invert_in_pivot_order(const Matrix<V>& x, ScalarOf<V> height,
                                          const Matrix<int32_t>& steps) const {
    constexpr int kWidth = Tuned<V>::kSummedColumns;
    const Matrix<V> lu = tile_.view();
    finish_exchanges();
    for (int64_t left = 0; left < order(); left += kWidth) {
      const Matrix<V> columns = x.column_range(left, left + kWidth);
      fill(columns, V(0));
      for (int64_t j = 0; j < columns.columns; ++j) columns(left + j, j) = V(height);
      solve_lower<V>(lu.rows_from(left).columns_from(left), {}, columns.rows_from(left));
      substitute_back(lu, columns);
    }
    rows_.list_steps(steps);
  }

 protected:
  // Loops would be half of the work on the smallest orders, which two vectors in flight take if they are
  // real.
  static constexpr int kLeastUnrolled =
      IsReal<V> && Traits<V>::kVectors == 1 ? Tuned<V>::kLargestUnrolledLu + 1 : 5;
  static constexpr int kMostUnrolled =
      Traits<V>::kVectors == 1 ? Tuned<V>::kLargestUnrolledInverse : Tuned<V>::kLargestUnrolledLu;
  static constexpr int kBlock = Tuned<V>::kBlockSteps;
  static constexpr bool kHasBlocks = Traits<V>::kVectors == 1 && Tuned<V>::kExchangesInBlocks;

  HWY_INLINE int64_t order() const { return tile_.view().rows; }
  HWY_INLINE bool is_unrolled() const { return order() >= kLeastUnrolled && order() <= kMostUnrolled; }
  // Calls `work(tile, order)`, for a tile whose shape the compiler knows, and a Constant.
  template <class Work>
  HWY_INLINE void with_unrolled_tile(const Work& work) const {
    with_constant<kMostUnrolled - kLeastUnrolled + 1>(
        order() - kLeastUnrolled + 1, [&]<int kCount>(Constant<kCount>) SHEAF_INLINE_LAMBDA {
          constexpr int kOrder = kLeastUnrolled + kCount - 1;
          work(Matrix<V>{tile_.view().data, kOrder, kOrder, tile_stride(kOrder), 1}, Constant<kOrder>());
        });
  }
  // The last steps have too few rows to repay a visit to each lane. A small order makes this negative.
  HWY_INLINE int64_t steps_in_blocks() const {
    return kHasBlocks ? round_down(order() - Tuned<V>::kLeastRowsUnderBlock, kBlock) : 0;
  }

  // Lets the multipliers of the block at `first` follow its exchanges.
  HWY_NOINLINE void exchange_block(int64_t first) const {
    SHEAF_UNROLLED_FOR(int s = 1; s < kBlock; ++s)
    rows_.exchange(first + s, tile_.view().block(0, first, order(), s));
  }

  HWY_NOINLINE void finish_exchanges() const {
    for (int64_t k = 1; !is_whole_ && k < order() - 1; ++k)
      rows_.exchange(k, tile_.view().column_range(0, k < steps_in_blocks() ? round_down(k, kBlock) : k));
    is_whole_ = true;
  }

  HWY_INLINE void substitute_back(const Matrix<V>& lu, const Matrix<V>& x) const {
    solve_upper(lu, column_major(inverses_.data(), lu.rows, 1), x);
  }

  // x = L⁻¹ P x
  HWY_INLINE void substitute_forward(const Matrix<V>& x) const {
    if (!is_whole_) return carry_over(tile_.view(), 0, order(), x);
    for (int64_t k = 0; k < order() - 1; ++k) rows_.exchange(k, {x.data, x.rows, x.columns, x.row_stride, 1});
    solve_lower<V>(tile_.view(), {}, x);
  }

  // Applies the steps from `begin` to `end`, which are whole blocks unless they are the last.
  HWY_INLINE void carry_over(const Matrix<V>& lower, int64_t begin, int64_t end,
                             const Matrix<V>& columns) const {
    if constexpr (kHasBlocks) {
      for (; begin < std::min(end, steps_in_blocks()); begin += kBlock) carry_block(begin, columns);
    }
    if (begin < end) carry_by_step(lower, begin, std::min(end, lower.rows - 1), columns);
  }

  // Applies the steps from `begin`, which is even, to `end`. Neighbouring groups hide each other's latency.
  SHEAF_INLINE_IF_FIXED void carry_by_step(const Matrix<V>& factors, int64_t begin, int64_t end,
                                           const Matrix<V>& columns) const {
    const Matrix<V> lower = {factors.data, factors.rows, end, factors.row_stride, 1};
    const Matrix<V> all = {columns.data, lower.rows, columns.columns, columns.row_stride, 1};
    const auto take = [&]<int kSteps>(int64_t k, Constant<kSteps>) SHEAF_INLINE_LAMBDA {
      for_each_group<kCarried>(
          all, [&]<int kColumns>(const Matrix<V>& x, Constant<kColumns>)
                   SHEAF_INLINE_LAMBDA { carry_steps<kSteps, kColumns>(lower, opaque_in_loops(k), x); });
    };
    SHEAF_FOR (int64_t k = begin; k < end - 1; k += 2) take(k, Constant<2>());
    if (end % 2 == 1) take(end - 1, Constant<1>());
  }

  RowMajorTile<V> tile_;
  PivotRows<V> rows_;
  Vector<V> inverses_;
  Vector<V> crossings_;  // each even step's multiplier in the next one's pivot row
  mutable bool is_whole_ = false;

 private:
  // Entry (i, j) of height P, where row i of L was row `origin` of A.
  HWY_INLINE V permuted_identity(const Real& origin, int64_t j, ScalarOf<V> height) const {
    return keep_if(has_same_bits(origin, rows_.number(j)), V(height));
  }
  void invert_unrolled(const Matrix<V>& x, ScalarOf<V> height) const;

  // Applies steps k and k + 1 to kColumns columns, in one pass. A lone step is the last, which has one row
  // below.
  template <int kSteps, int kColumns>
  HWY_INLINE void carry_steps(const Matrix<V>& lower, int64_t k, const Matrix<V>& x) const {
    V pivot_rows[kSteps][kColumns];
    Displacement<V> heads[kSteps][kColumns];
    Real places[kSteps];
    SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) places[s] = rows_[k + s];
    const auto step = [&](int s, int c, const Real& row, const V& multiplier, const V& entry)
                          SHEAF_INLINE_LAMBDA {
                            return neg_mul_add(multiplier, pivot_rows[s][c],
                                               heads[s][c].applied(has_same_bits(row, places[s]), entry));
                          };
    rows_.gather(k, x, pivot_rows);
    V* entries = row_at(x, k);
    const V* multipliers = row_at(lower, k + 1) + k;
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
      heads[0][c] = {entries[c], pivot_rows[0][c]};
      if constexpr (kSteps == 2) {
        pivot_rows[1][c] = step(0, c, places[1], crossings_[k / 2], pivot_rows[1][c]);
        heads[1][c] = {step(0, c, rows_.number(k + 1), *multipliers, entries[x.row_stride + c]),
                       pivot_rows[1][c]};
      }
      SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) entries[s * x.row_stride + c] = pivot_rows[s][c];
    }
    entries += kSteps * x.row_stride;
    multipliers += (kSteps - 1) * lower.row_stride;
    SHEAF_FOR (int64_t i = k + kSteps; i < x.rows;
               ++i, entries += x.row_stride, multipliers += lower.row_stride) {
      const Real row = rows_.number(i);
      V own[kSteps];
      SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) own[s] = multipliers[s];
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
        V entry = entries[c];
        SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) entry = step(s, c, row, own[s], entry);
        entries[c] = entry;
      }
    }
  }

  // Applies the block of steps at k.
  HWY_NOINLINE void carry_block(int64_t k, const Matrix<V>& columns) const requires kHasBlocks {
    const Matrix<V> lower = tile_.view().columns_from(k);
    for_each_group<Tuned<V>::kBlockColumns>(
        Matrix<V>{columns.data, lower.rows, columns.columns, columns.row_stride, 1},
        [&]<int kColumns>(const Matrix<V> x, Constant<kColumns>) SHEAF_INLINE_LAMBDA {
          V pivot_rows[kBlock][kColumns];
          const int64_t top = opaque(k);
          SHEAF_UNROLLED_FOR(int s = 0; s < kBlock; ++s) rows_.exchange_by_lane(top + s, x, pivot_rows[s]);
          const V* multipliers = row_at(lower, top);
          V* row = row_at(x, top);
          const auto subtract = [&](int steps, V* entries) SHEAF_INLINE_LAMBDA {
            SHEAF_UNROLLED_FOR(int s = 0; s < steps; ++s) {
              const V multiplier = multipliers[s];
              SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c)
              entries[c] = neg_mul_add(multiplier, pivot_rows[s][c], entries[c]);
            }
            SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) row[c] = entries[c];
            multipliers = opaque(multipliers + lower.row_stride);
            row = opaque(row + x.row_stride);
          };
          SHEAF_UNROLLED_FOR(int s = 0; s < kBlock; ++s) subtract(s, pivot_rows[s]);
          for (int64_t i = top + kBlock; i < x.rows; ++i) {
            V entries[kColumns];
            SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) entries[c] = row[c];
            subtract(kBlock, entries);
          }
        });
  }
};

SHEAF_DECLARE_FOR_PACKS(LaneFactors);
SHEAF_DECLARE_FOR_PAIRS(LaneFactors);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
