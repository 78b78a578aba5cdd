// Powers of two, read from and written to a float's exponent field. Scaling by them is exact.
#if defined(SHEAF_SIMD_EXPONENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_EXPONENT_INL_H
#undef SHEAF_SIMD_EXPONENT_INL_H
#else
#define SHEAF_SIMD_EXPONENT_INL_H
#endif

#include <limits>

#include "simd/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <class V>
using Limits = std::numeric_limits<ScalarOf<V>>;
template <class V>
constexpr int kFractionBits = Limits<V>::digits - 1;
template <class V>
constexpr int kExponentBias = Limits<V>::max_exponent - 1;

template <class T>
constexpr T two_to(int exponent) {
  T power = 1;
  for (int i = 0; i < exponent; ++i) power *= 2;
  for (int i = 0; i > exponent; --i) power /= 2;
  return power;
}

template <class V, int kExponent>
constexpr ScalarOf<V> kTwoTo = two_to<ScalarOf<V>>(kExponent);

// Operations on the bits of Highway float vectors.
namespace bits {

template <class Vector>
HWY_INLINE auto of(Vector x) {
  return hn::BitCast(hn::RebindToUnsigned<hn::DFromV<Vector>>(), x);
}

template <class Vector>
HWY_INLINE Vector add(Vector a, Vector b) {
  return hn::BitCast(hn::DFromV<Vector>(), hn::Add(of(a), of(b)));
}

template <class Vector>
HWY_INLINE Vector subtract(Vector a, Vector b) {
  return hn::BitCast(hn::DFromV<Vector>(), hn::Sub(of(a), of(b)));
}

template <class Vector>
HWY_INLINE Vector exponent_to_fraction(Vector x) {
  return hn::BitCast(hn::DFromV<Vector>(), hn::ShiftRight<kFractionBits<hn::TFromV<Vector>>>(of(x)));
}

template <class Vector>
HWY_INLINE Vector fraction_to_exponent(Vector x) {
  return hn::BitCast(hn::DFromV<Vector>(), hn::ShiftLeft<kFractionBits<hn::TFromV<Vector>>>(of(x)));
}

}  // namespace bits

SHEAF_LANEWISE(Number, subtract_bits, bits::subtract)
SHEAF_LANEWISE(Number, exponent_to_fraction, bits::exponent_to_fraction)
SHEAF_LANEWISE(Number, fraction_to_exponent, bits::fraction_to_exponent)

// The largest power of two not above |x|: 0 for a subnormal, and infinity for a NaN too. So the maximum of
// these over a matrix both measures and screens it.
template <Number V>
HWY_INLINE V leading_power(const V& x) {
  return bit_and(x, V(Limits<V>::infinity()));
}

// log2 of a normal power of two. Above 2^kFractionBits, a float's fraction counts in ones.
template <Number V>
HWY_INLINE V exponent_of(const V& power) {
  constexpr auto kOnes = kTwoTo<V, kFractionBits<V>>;
  return bit_or(exponent_to_fraction(power), V(kOnes)) - V(kOnes + kExponentBias<V>);
}

// 2^exponent, for a whole exponent in the normal range.
template <Number V>
HWY_INLINE V power_of_two(const V& exponent) {
  return fraction_to_exponent(exponent + V(kTwoTo<V, kFractionBits<V>> + kExponentBias<V>));
}

// With entries near 1, a smaller sum of squares has lost digits to underflow, and its entries are far below
// the rounding of the rest.
template <class V>
constexpr ScalarOf<V> kNegligibleSquare = kTwoTo<V, Limits<V>::min_exponent + Limits<V>::digits>;

// Multiplying by `down` brings the largest entry into [1, 4), or to at least epsilon if it is subnormal.
template <Number V>
struct Scale {
  V down, up;
  V poison;  // +0, or NaN where an entry is not finite: adding it marks the results

  // `largest` is the maximum of leading_power over the entries.
  HWY_INLINE explicit Scale(const V& largest)
      : up(min(max(largest, V(Limits<V>::min())), V(1 / Limits<V>::min()))), poison(largest * V(0)) {
    down = subtract_bits(V(kTwoTo<V, kExponentBias<V>>), up);
  }
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
