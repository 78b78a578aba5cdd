// The pivot rows of an elimination in lanes, where each lane has its own, and the ways to them.
#if defined(SHEAF_LU_LANES_PIVOT_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LANES_PIVOT_ROWS_INL_H
#undef SHEAF_LU_LANES_PIVOT_ROWS_INL_H
#else
#define SHEAF_LU_LANES_PIVOT_ROWS_INL_H
#endif

#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "lu/pivot-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

// Puts the head row's entry in the place of the pivot row's. Only AVX-512 blends as cheaply as it flips bits.
template <IsPack V>
class Displacement {
 public:
  Displacement() = default;
  HWY_INLINE Displacement(const V& head, const V& pivot) : bits_(kIsAvx512 ? head : flipped(head, pivot)) {}

  // `entry` holds the pivot row's in the lanes `is_pivot`.
  HWY_INLINE V applied(const MaskOf<V>& is_pivot, const V& entry) const {
    return kIsAvx512 ? select(is_pivot, bits_, entry) : flipped(entry, keep_if(is_pivot, bits_));
  }

 private:
  HWY_INLINE static V flipped(const V& x, const V& bits) {
    return from_parts<V>(bit_xor(real(x), real(bits)), bit_xor(imag(x), imag(bits)));
  }

  V bits_;
};

// Loops are lighter for not seeing through their addresses, but unrolled code must.
template <class T>
HWY_INLINE T opaque_in_loops(T value) {
#ifdef SHEAF_FIXED_ORDERS
  return value;
#else
  return opaque(value);
#endif
}

// Row i of a row-major tile.
template <IsPack V>
HWY_INLINE V* row_at(const Matrix<V>& x, int64_t i) {
  return opaque_in_loops(x.data + i * x.row_stride);
}

template <IsPack V>
class PivotRows {
  using Real = RealOf<V>;
  static constexpr int kLaneBits = std::countr_zero(unsigned{HWY_LANES(ScalarOf<V>)});

 public:
  HWY_INLINE PivotRows(Scratch& scratch, int64_t order)
      : numbers_(scratch, order + 1),
        rows_(scratch, order),
        by_lane_(scratch, goes_by_lane(order) ? order * kLanes<V> : 0) {
    for (int64_t i = 0; i <= order; ++i) numbers_[i] = static_cast<ScalarOf<V>>(i);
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
      const int32_t* own = opaque(&by_lane_[k * kLanes<V>]);
      SHEAF_UNROLLED_FOR(int s = 0; s < kSteps; ++s)
      gather_lanes<kLaneBits>(own + s * kLanes<V>, x, entries[s]);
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
        entries[s][c] = select(has_same_bits(row, rows_[k + s]), entry, entries[s][c]);
      }
    }
  }

  // Makes step k's exchange in kColumns columns. The pivot row goes to `top`, and not yet to its place.
  template <int kColumns>
  HWY_INLINE void exchange_by_lane(int64_t k, const Matrix<V>& x, V (&top)[kColumns]) const {
    const V* head = row_at(x, k);
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) top[c] = head[c];
    exchange_lanes<0>(opaque(&by_lane_[k * kLanes<V>]), x, top);
  }

  // Makes step k's exchange in all columns.
  HWY_INLINE void exchange(int64_t k, const Matrix<V> all) const {
    for_each_group<Tuned<V>::kChainsTogether / Traits<V>::kVectors>(
        all, [&]<int kColumns>(const Matrix<V> x, Constant<kColumns>) SHEAF_INLINE_LAMBDA {
          V top[kColumns];
          V* head = row_at(x, k);
          if (goes_by_lane(x.rows - k - 1)) {
            exchange_by_lane(k, x, top);
          } else {
            const Real place = rows_[k];
            SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) top[c] = head[c];
            V* row = head;
            for (int64_t i = k + 1; i < x.rows; ++i) {
              row += x.row_stride;
              SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c)
              swap_if(has_same_bits(number(i), place), top[c], row[c]);
            }
          }
          SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) head[c] = top[c];
        });
  }

  // Where the pivot row of step k stood at first.
  HWY_INLINE Real origin(int64_t k) const {
    Real place = rows_[k];
    SHEAF_FOR (int64_t i = k - 1; i >= 0; --i)
      place = select(has_same_bits(place, rows_[i]), number(i), place);
    return place;
  }

  // A few rows are each visited. Among many, only each lane's own is.
  static constexpr bool goes_by_lane(int64_t rows) {
    return Traits<V>::kVectors == 1 && rows >= Tuned<V>::kLeastRowsByLane;
  }

 private:
  // For the lanes from kLane on.
  template <int kLane, int kColumns>
  HWY_INLINE void exchange_lanes(const int32_t* rows, const Matrix<V>& x, V (&top)[kColumns]) const {
    V* row = row_at(x, rows[kLane]);
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
      const V entry = row[c];
      row[c] = select_lanes<1U << kLane>(top[c], entry);
      top[c] = select_lanes<1U << kLane>(entry, top[c]);
    }
    if constexpr (kLane + 1 < HWY_LANES(ScalarOf<V>)) exchange_lanes<kLane + 1>(rows, x, top);
  }

  // For 2^kBits neighbouring lanes.
  template <int kBits, int kColumns>
  HWY_INLINE void gather_lanes(const int32_t* rows, const Matrix<V>& x, V (&entries)[kColumns]) const {
    if constexpr (kBits == 0) {
      const V* row = row_at(x, *rows);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) entries[c] = row[c];
    } else {
      constexpr uint32_t kUpper = std::array{0xaaaa, 0xcccc, 0xf0f0, 0xff00}[kBits - 1];
      V upper[kColumns];
      gather_lanes<kBits - 1>(rows, x, entries);
      gather_lanes<kBits - 1>(rows + (1 << (kBits - 1)), x, upper);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c)
      entries[c] = select_lanes<kUpper>(upper[c], entries[c]);
    }
  }

  Vector<ScalarOf<V>> numbers_;
  Vector<Real> rows_;
  Vector<int32_t> by_lane_;  // the same
};

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
