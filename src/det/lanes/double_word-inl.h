// Double-word arithmetic (Dekker, 1971; Joldes, Muller and Popescu, 2017) that sums every digit that it
// drops. So a result is either known to have the right sign, or within its error of 0.
#if defined(SHEAF_DET_LANES_DOUBLE_WORD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANES_DOUBLE_WORD_INL_H
#undef SHEAF_DET_LANES_DOUBLE_WORD_INL_H
#else
#define SHEAF_DET_LANES_DOUBLE_WORD_INL_H
#endif

#include "simd/exponent-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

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

// The exponent of a zero, below every other.
constexpr int kNoExponent = -100000;

// (high + low ± error) 2^exponent. Only with kRanged does it use the exponent, and then it never leaves the
// range.
template <IsRealPack V, bool kRanged>
struct DoubleWord {
  V high, low, error, exponent;

  // By members: the compiler's own assignment would be compiled for no target, and not inlined.
  HWY_INLINE void set(const V& new_high, const V& new_low, const V& new_error, const V& new_exponent) {
    high = new_high;
    low = new_low;
    error = new_error;
    if (kRanged) exponent = new_exponent;
  }

  // Brings the high word or the error near 1.
  HWY_INLINE void normalize() {
    if (!kRanged) return;
    const V size = max(abs(high), error);
    const Scale<V> scale(size);
    set(high * scale.down, low * scale.down, error * scale.down,
        select(size == V(0), V(kNoExponent), exponent + exponent_of(scale.up)));
  }

  // entry 2^entry_exponent y. With `is_short`, y has only a high word.
  HWY_INLINE void set_product(const V& entry, const V& entry_exponent, const DoubleWord& y, bool is_short) {
    const V sum = kRanged ? entry_exponent + y.exponent : V(0);
    const Exact<V> upper = exact_product(entry, y.high);
    if (is_short) return set(upper.rounded, upper.rest, V(0), sum);
    const Exact<V> lower = exact_product(entry, y.low);
    const Exact<V> middle = exact_sum(upper.rest, lower.rounded);
    set(upper.rounded, middle.rounded, mul_add(abs(entry), y.error, abs(lower.rest) + abs(middle.rest)), sum);
  }

  // It changes y's exponent.
  HWY_INLINE void add(DoubleWord& y) {
    if (kRanged) {
      align(max(exponent, y.exponent));
      y.align(exponent);
    }
    const Exact<V> upper = exact_sum(high, y.high);
    const Exact<V> lower = exact_sum(low, y.low);
    const Exact<V> middle = exact_sum(upper.rest, lower.rounded);
    const Exact<V> sum = exact_sum(upper.rounded, middle.rounded);
    const Exact<V> last = exact_sum(sum.rest, lower.rest);
    set(sum.rounded, last.rounded, (error + y.error) + (abs(middle.rest) + abs(last.rest)),
        kRanged ? exponent : V(0));
  }

  // Leaves as much as it can in the high word.
  HWY_INLINE void carry() {
    const Exact<V> sum = exact_sum(high, low);
    high = sum.rounded;
    low = sum.rest;
  }

 private:
  // A term so far below the other that its low word could underflow counts as error.
  HWY_INLINE void align(const V& common) {
    const V least(Limits<V>::min_exponent + 2 * Limits<V>::digits - 2);
    const V factor = power_of_two(max(exponent - common, least));
    set(high * factor, low * factor,
        mul_add(error, factor, keep_if(exponent - common < least, abs(high * factor))), common);
  }
};

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
