// The pivot rows of an elimination in lanes, where each lane has its own, and the reading of them.
#if defined(SHEAF_LU_LANES_PIVOT_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LANES_PIVOT_ROWS_INL_H
#undef SHEAF_LU_LANES_PIVOT_ROWS_INL_H
#else
#define SHEAF_LU_LANES_PIVOT_ROWS_INL_H
#endif

#include <bit>
#include <numeric>
#include <utility>

#include "lu/pivot-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPack V>
class PivotRows {
  using Real = RealOf<V>;
  static constexpr int kLaneBits = std::countr_zero(unsigned{kLanes<V>});

 public:
  HWY_INLINE PivotRows(Scratch& scratch, int64_t order)
      : numbers_(scratch, order + 1),
        rows_(scratch, order),
        by_lane_(scratch, goes_by_lane(order) ? order * kLanes<V> : 0) {
    for (int64_t i = 0; i <= order; ++i) numbers_[i] = static_cast<ScalarOf<V>>(i);
    for (int bit = 0; bit < kLaneBits && goes_by_lane(order); ++bit) {
      ScalarOf<V> bits[kLanes<V>];
      for (int lane = 0; lane < kLanes<V>; ++lane) bits[lane] = static_cast<ScalarOf<V>>(lane >> bit & 1);
      has_bit_[bit] = load<Real>(bits) > Real(0);
    }
  }

  // i in every lane, by a load, which leaves the arithmetic units free.
  HWY_INLINE Real number(int64_t i) const { return Real(numbers_[i]); }
  HWY_INLINE const Real& operator[](int64_t k) const { return rows_[k]; }

  // `left` rows were left to choose from.
  HWY_INLINE void set(int64_t k, const Real& rows, int64_t left) {
    rows_[k] = rows;
    if (!goes_by_lane(left - 1)) return;
    ScalarOf<V> numbers[kLanes<V>];
    store(rows, numbers);
    int32_t* HWY_RESTRICT own = &by_lane_[k * kLanes<V>];
    for (int lane = 0; lane < kLanes<V>; ++lane) own[lane] = static_cast<int32_t>(numbers[lane]);
  }

  // Where the pivot row of step k stood before step `earlier`.
  HWY_INLINE Real place_before(int64_t earlier, int64_t k) const {
    Real place = rows_[k];
    while (--k >= earlier) place = select(place == rows_[k], number(k), place);
    return place;
  }

  // steps(lane, i) is the step whose pivot row was row i at first. Its rows are contiguous.
  HWY_INLINE void list_steps(const Matrix<int32_t> steps) const {
    for (int lane = 0; lane < kLanes<V>; ++lane)
      std::iota(&steps(lane, 0), &steps(lane, 0) + steps.columns, 0);
    for (int64_t k = steps.columns - 1; k >= 0; --k) {
      for (int lane = 0; lane < kLanes<V>; ++lane)
        std::swap(steps(lane, k), steps(lane, static_cast<int64_t>(lane_of(rows_[k], lane))));
    }
  }

  // What the columns of `x` hold in the pivot rows of kSteps steps from k on.
  template <int kSteps, int kColumns>
  HWY_INLINE void gather(int64_t k, const Matrix<V>& x, V (&entries)[kSteps][kColumns]) const {
    if (goes_by_lane(x.rows - k - kSteps)) {
      SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s)
      gather_lanes<kLaneBits>(&by_lane_[(k + s) * kLanes<V>], x, entries[s]);
      return;
    }
    SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s) {
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) entries[s][c] = x(k, c);
    }
    SHEAF_FOR (int64_t i = k + 1; i < x.rows; ++i) {
      const Real row = number(i);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
        const V entry = x(i, c);
        SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s)
        entries[s][c] = select(row == rows_[k + s], entry, entries[s][c]);
      }
    }
  }

 private:
  // A few rows are each visited. Among many, only each lane's own is.
  static constexpr bool goes_by_lane(int64_t rows) {
    return Traits<V>::kVectors == 1 && rows >= Tuned<V>::kLeastRowsByLane;
  }

  // For 2^kBits neighbouring lanes.
  template <int kBits, int kColumns>
  HWY_INLINE void gather_lanes(const int32_t* rows, const Matrix<V>& x, V (&entries)[kColumns]) const {
    if constexpr (kBits == 0) {
      const V* row = opaque(&x(*rows, 0));
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) entries[c] = row[c];
    } else {
      V upper[kColumns];
      gather_lanes<kBits - 1>(rows, x, entries);
      gather_lanes<kBits - 1>(rows + (1 << (kBits - 1)), x, upper);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c)
      entries[c] = select(has_bit_[kBits - 1], upper[c], entries[c]);
    }
  }

  Vector<ScalarOf<V>> numbers_;
  Vector<Real> rows_;
  Vector<int32_t> by_lane_;                         // the same
  MaskOf<V> has_bit_[std::max(kLaneBits, 1)] = {};  // the lanes whose number has that bit
};

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
