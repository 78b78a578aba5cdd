// Measures of the exponents of a matrix's entries: of a tile, or of a dense matrix where it lies.
#if defined(SHEAF_SIMD_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_SCAN_INL_H
#undef SHEAF_SIMD_SCAN_INL_H
#else
#define SHEAF_SIMD_SCAN_INL_H
#endif

#include <cstdint>

#include "core/stack.h"
#include "simd/exponent-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// The maximum of leading_power, for Scale: infinity if an entry is not finite.
struct LargestPower {
  template <Number V>
  HWY_INLINE static V of(const V& x) {
    return leading_power(x);
  }
  template <Number V>
  HWY_INLINE static V join(const V& x, const V& y) {
    return max(x, y);
  }
  template <class T>
  HWY_INLINE static T join_lanes(const Pack<T, 2>& x) {
    return hn::GetLane(hn::MaxOfLanes(hn::ScalableTag<T>(), hn::Max(x.way[0], x.way[1])));
  }
};

// The minimum of leading_power among the entries that are not zero, to a factor of two. Taking one from the
// bits of a zero gives it the exponent of infinity.
struct LeastPower {
  template <Number V>
  HWY_INLINE static V of(const V& x) {
    return leading_power(subtract_bits(x, V(Limits<V>::denorm_min())));
  }
  template <Number V>
  HWY_INLINE static V join(const V& x, const V& y) {
    return min(x, y);
  }
  template <class T>
  HWY_INLINE static T join_lanes(const Pack<T, 2>& x) {
    return hn::GetLane(hn::MinOfLanes(hn::ScalableTag<T>(), hn::Min(x.way[0], x.way[1])));
  }
};

template <class Measure, IsPack V>
HWY_INLINE V scan(Matrix<V> a) {
  V measure(0);
  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    V in_column = Measure::of(a(0, j));
    SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) in_column = Measure::join(in_column, Measure::of(a(i, j)));
    measure = j == 0 ? in_column : Measure::join(measure, in_column);
  }
  return measure;
}

// Of one entry or more.
template <class Measure, class T>
HWY_INLINE T scan(const T* entries, int64_t count) {
  using V = Pack<T, 2>;
  if (count < kLanes<V>) {
    T measure = Measure::of(entries[0]);
    for (int64_t i = 1; i < count; ++i) measure = Measure::join(measure, Measure::of(entries[i]));
    return measure;
  }
  const int64_t last = count - kLanes<V>;
  V measure = Measure::of(load<V>(entries + last));
  for (int64_t i = 0; i < last; i += kLanes<V>)
    measure = Measure::join(measure, Measure::of(load<V>(entries + i)));
  return Measure::join_lanes(measure);
}

// Lane l measures matrix `index + l`.
template <class Measure, IsPack V>
HWY_INLINE V scan(const Stack<const ScalarOf<V>>& stack, int64_t index) {
  ScalarOf<V> lanes[kLanes<V>];
  for (int lane = 0; lane < kLanes<V>; ++lane) {
    lanes[lane] = scan<Measure>(stack.data + (index + lane) * stack.step, stack.rows * stack.columns);
  }
  return load<V>(lanes);
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
