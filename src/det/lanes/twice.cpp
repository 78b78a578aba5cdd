// Laplace's expansion in double-word arithmetic (Dekker, 1971; Joldes, Muller and Popescu, 2017).
//
// Each number has an exponent of its own, so no scaling of rows or columns leaves the range. It also sums
// every digit that it drops, so the result is either known to have the right sign, or within its error of 0.
#include <bit>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/lanes/twice.cpp"
#include <hwy/foreach_target.h>

#include "det/lanes/cofactors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {
namespace {

// (high + low ± error) 2^exponent
template <IsRealPack V>
struct DoubleWord {
  V high, low, error, exponent;
};

// The exponent of a zero, below every other.
constexpr int kNoExponent = -100000;

// An operation's rounded result, and its rounding error.
template <IsRealPack V>
struct Exact {
  V rounded, rest;
};

template <IsRealPack V>
HWY_INLINE Exact<V> exact_sum(const V& a, const V& b) {
  const V sum = a + b;
  const V from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <IsRealPack V>
HWY_INLINE Exact<V> exact_product(const V& a, const V& b) {
  const V product = a * b;
  if constexpr (HWY_NATIVE_FMA) return {product, mul_add(a, b, -product)};
  const auto halves = [](const V& x) SHEAF_INLINE_LAMBDA {
    const V shifted = x * V(kTwoTo<V, (Limits<V>::digits + 1) / 2> + 1);
    const V upper = shifted - (shifted - x);
    return Exact<V>{upper, x - upper};
  };
  const auto [a1, a2] = halves(a);
  const auto [b1, b2] = halves(b);
  return {product, (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2};
}

template <IsRealPack V>
HWY_INLINE DoubleWord<V> normalized(const DoubleWord<V>& x) {
  const V size = max(abs(x.high), x.error);
  const Scale<V> scale(size);
  return {x.high * scale.down, x.low * scale.down, x.error * scale.down,
          select(size == V(0), V(kNoExponent), x.exponent + exponent_of(scale.up))};
}

// `entry` has no low word or error.
template <IsRealPack V>
HWY_INLINE DoubleWord<V> times(const V& entry, const V& exponent, const DoubleWord<V>& y) {
  const Exact<V> high = exact_product(entry, y.high);
  const Exact<V> low = exact_product(entry, y.low);
  const Exact<V> middle = exact_sum(high.rest, low.rounded);
  return {high.rounded, middle.rounded, mul_add(abs(entry), y.error, abs(low.rest) + abs(middle.rest)),
          exponent + y.exponent};
}

// A term so far below the other that its low word could underflow counts as error.
template <IsRealPack V>
HWY_INLINE DoubleWord<V> aligned(const DoubleWord<V>& x, const V& exponent) {
  const V least(Limits<V>::min_exponent + 2 * Limits<V>::digits - 2);
  const V factor = power_of_two(max(x.exponent - exponent, least));
  const V high = x.high * factor;
  return {high, x.low * factor, mul_add(x.error, factor, keep_if(x.exponent - exponent < least, abs(high))),
          exponent};
}

template <IsRealPack V>
HWY_INLINE DoubleWord<V> plus(const DoubleWord<V>& first, const DoubleWord<V>& second) {
  const V exponent = max(first.exponent, second.exponent);
  const DoubleWord<V> x = aligned(first, exponent);
  const DoubleWord<V> y = aligned(second, exponent);
  const Exact<V> high = exact_sum(x.high, y.high);
  const Exact<V> low = exact_sum(x.low, y.low);
  const Exact<V> middle = exact_sum(high.rest, low.rounded);
  const Exact<V> sum = exact_sum(high.rounded, middle.rounded);
  const Exact<V> last = exact_sum(sum.rest, low.rest);
  return {sum.rounded, last.rounded, (x.error + y.error) + (abs(middle.rest) + abs(last.rest)), exponent};
}

}  // namespace

// minors[columns] is that of those columns and as many of the last rows.
template <class T>
Determinant<PackOf<T>> determinant_in_twice_the_precision(const Stack<const T>& stack) {
  using V = PackOf<T>;
  using Real = RealOf<V>;
  const int64_t n = stack.rows;
  V entries[kLargestClosedForm * kLargestClosedForm];
  const Matrix<V> a = column_major(entries, n, n);
  copy(stack, a);
  const Real mark = nan_unless_finite(largest_in(a));
  V exponents[kLargestClosedForm * kLargestClosedForm];
  const auto word_of = [](const Real& x) SHEAF_INLINE_LAMBDA {
    return normalized<Real>({x, Real(0), Real(0), Real(0)});
  };
  for (int64_t k = 0; k < n * n; ++k) {
    for (int part = 0; part < kParts<V>; ++part) {
      const DoubleWord<Real> word = word_of(part_of(entries[k], part));
      part_of(entries[k], part) = word.high;
      part_of(exponents[k], part) = word.exponent;
    }
  }

  DoubleWord<Real> minors[1U << kLargestClosedForm][kParts<V>];
  const unsigned all_columns = (1U << n) - 1;
  for (unsigned columns = 1; columns <= all_columns; ++columns) {
    const int64_t row = n - std::popcount(columns);
    for (int part = 0; part < kParts<V>; ++part) {
      DoubleWord<Real>& minor = minors[columns][part];
      bool is_odd = false;
      for (unsigned left = columns; left != 0; left &= left - 1, is_odd = !is_odd) {
        const int column = std::countr_zero(left);
        V& entry = entries[column * n + row];
        V& exponent = exponents[column * n + row];
        if (row == n - 1) minor = {part_of(entry, part), Real(0), Real(0), part_of(exponent, part)};
        for (int own = 0; own < kParts<V> && row < n - 1; ++own) {
          const Real sign(is_odd != (own > part) ? -1 : 1);  // the product of two imaginary parts is negative
          const DoubleWord<Real> term = times(part_of(entry, own) * sign, part_of(exponent, own),
                                              minors[columns ^ 1U << column][part ^ own]);
          minor = left == columns && own == 0 ? term : plus(minor, term);
        }
      }
      const Exact<Real> sum = exact_sum(minor.high, minor.low);
      minor = normalized<Real>({sum.rounded, sum.rest, minor.error, minor.exponent});
    }
  }

  Determinant<V> result = {V(0), Real(kNoExponent)};
  for (DoubleWord<Real>& part : minors[all_columns]) {
    const MaskOf<V> is_known = abs(part.high) > part.error * Real(2);
    part = {keep_if(is_known, part.high), Real(0), Real(0),
            select(is_known, part.exponent, Real(kNoExponent))};
    result.exponent = max(result.exponent, part.exponent);
  }
  for (int part = 0; part < kParts<V>; ++part) {
    const DoubleWord<Real>& word = minors[all_columns][part];
    part_of(result.mantissa, part) = times_power_of_two(word.high, word.exponent - result.exponent);
  }
  result.exponent = result.exponent + mark;
  return result;
}

SHEAF_INSTANTIATE(determinant_in_twice_the_precision);

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
