// The determinant in twice the precision and with no limit of range.
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/lanes/twice.cpp"
#include <hwy/foreach_target.h>

#include "det/lanes/twice-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {

template <class T>
Determinant<PackOf<T>> determinant_in_twice_the_precision(const Stack<const T>& stack) {
  using V = PackOf<T>;
  using Real = RealOf<V>;
  V entries[2][kLargestClosedForm * kLargestClosedForm];
  const Matrix<V> a = column_major(entries[0], stack.rows, stack.rows);
  const Matrix<V> exponents = column_major(entries[1], stack.rows, stack.rows);
  copy(stack, a);
  const Real mark = nan_unless_finite(largest_in(a));
  for_each_entry(a, [&](V& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
    for (int part = 0; part < kParts<V>; ++part) {
      DoubleWord<Real, true> word = {part_of(x, part), Real(0), Real(0), Real(0)};
      word.normalize();
      part_of(x, part) = word.high;
      part_of(exponents(i, j), part) = word.exponent;
    }
  });
  const Determinant<V> result = expand_twice<true>(a, exponents);
  return {result.mantissa, result.exponent + mark};
}

SHEAF_INSTANTIATE(determinant_in_twice_the_precision);

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
