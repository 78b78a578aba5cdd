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
namespace sheaf::simd::HWY_NAMESPACE {

template <class V>
using Limits = std::numeric_limits<ScalarOf<V>>;
template <class V>
constexpr int kFractionBits = Limits<V>::digits - 1;
template <class V>
constexpr int kExponentBias = Limits<V>::max_exponent - 1;

template <class T>
constexpr T two_to(int exponent) {
  return std::bit_cast<T>(static_cast<hwy::MakeUnsigned<T>>(exponent + kExponentBias<T>) << kFractionBits<T>);
}

template <class V, int kExponent>
constexpr ScalarOf<V> kTwoTo = two_to<ScalarOf<V>>(kExponent);

// A smaller sum of squares may have lost digits to underflow.
template <class V>
constexpr ScalarOf<V> kTinySquare = kTwoTo<V, Limits<V>::min_exponent + 2 * Limits<V>::digits>;

// Only AVX-512 has a maximum of 64-bit integers. Taking the halves apart can raise the last 32 bits.
template <class Vector>
HWY_INLINE Vector integer_maximum(Vector a, Vector b) {
  using Word =
      std::conditional_t<kIsAvx512 || HWY_LANES(float) == 1, hwy::MakeUnsigned<hn::TFromV<Vector>>, uint32_t>;
  const hn::Repartition<Word, hn::DFromV<Vector>> words;
  return from_bits<Vector>(hn::Max(hn::BitCast(words, a), hn::BitCast(words, b)));
}

// The greater of two magnitudes, to six digits or more. It is not finite if either is not, so the `larger` of
// a matrix's magnitudes both measures it and finds a NaN.
SHEAF_LANEWISE(larger, (X a, X b), integer_maximum(a, b),
               from_bits<X>(bits_of(a) > bits_of(b) ? bits_of(a) : bits_of(b)))
SHEAF_LANEWISE(subtract_bits, (X a, X b), from_bits<X>(hn::Sub(bits_of(a), bits_of(b))),
               from_bits<X>(bits_of(a) - bits_of(b)))
SHEAF_LANEWISE(exponent_to_fraction, (X a),
               from_bits<X>(hn::ShiftRight<kFractionBits<hn::TFromV<X>>>(bits_of(a))),
               from_bits<X>(bits_of(a) >> kFractionBits<X>))
SHEAF_LANEWISE(fraction_to_exponent, (X a),
               from_bits<X>(hn::ShiftLeft<kFractionBits<hn::TFromV<X>>>(bits_of(a))),
               from_bits<X>(bits_of(a) << kFractionBits<X>))

// +0, or NaN where x is not finite. Adding it to a result marks that result.
template <IsReal V>
HWY_INLINE V nan_unless_finite(const V& x) {
  return x - x;
}

// The largest power of two not above |x|: 0 for a subnormal, and infinity for a NaN too.
template <IsReal V>
HWY_INLINE V leading_power(const V& x) {
  return bit_and(x, V(Limits<V>::infinity()));
}

// The same to a factor of two, but infinity for a zero, so that a minimum passes over zeros.
template <IsReal V>
HWY_INLINE V leading_power_if_not_zero(const V& x) {
  return leading_power(subtract_bits(x, V(Limits<V>::denorm_min())));
}

// The exponent of leading_power(x), or one below the least normal exponent. Above 2^kFractionBits, a float's
// fraction counts in ones.
template <IsReal V>
HWY_INLINE V exponent_of(const V& x) {
  constexpr auto kOnes = kTwoTo<V, kFractionBits<V>>;
  return bit_or(exponent_to_fraction(leading_power(x)), V(kOnes)) - V(kOnes + kExponentBias<V>);
}

// The exponent of a product of some thousand quotients of normal powers of two, at most. It counts in a
// fraction.
template <IsReal V>
class ExponentSum {
 public:
  HWY_INLINE ExponentSum() : sum_(kMiddle) {}
  HWY_INLINE void add_quotient(const V& over, const V& under) {
    sum_ = subtract_bits(sum_, subtract_bits(exponent_to_fraction(under), exponent_to_fraction(over)));
  }
  HWY_INLINE V total() const { return sum_ - V(kMiddle); }

 private:
  static constexpr ScalarOf<V> kMiddle = ScalarOf<V>{1.5} * kTwoTo<V, kFractionBits<V>>;
  V sum_;
};

// 2^exponent, for a whole exponent in the normal range.
template <IsReal V>
HWY_INLINE V power_of_two(const V& exponent) {
  return fraction_to_exponent(exponent + V(kTwoTo<V, kFractionBits<V>> + kExponentBias<V>));
}

// x 2^exponent, for a whole exponent of up to twice the normal range, or NaN.
template <IsReal V>
HWY_INLINE V times_power_of_two(const V& x, const V& exponent) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (IsPack<V>) {
    V result;
    for (int w = 0; w < Traits<V>::kVectors; ++w) {
      if constexpr (sizeof(ScalarOf<V>) == 4) {
        result.vectors[w].raw = _mm512_maskz_scalef_ps(0xffff, x.vectors[w].raw, exponent.vectors[w].raw);
      } else {
        result.vectors[w].raw = _mm512_maskz_scalef_pd(0xff, x.vectors[w].raw, exponent.vectors[w].raw);
      }
    }
    return result;
  }
#endif
  const V lowest(1 - kExponentBias<V>);
  const V highest(kExponentBias<V>);
  const V last = min(max(exponent, lowest), highest);
  const V first = min(max(exponent - last, lowest), highest);
  return x * power_of_two(first) * (power_of_two(last) + nan_unless_finite(exponent));
}

// Multiplying by `down` brings `largest` into [1, 4) times `height`, or as near as a normal factor can.
template <IsReal V>
struct Scale {
  V down, up;

  HWY_INLINE explicit Scale(const V& largest, ScalarOf<V> height = 1)
      : up(min(max(leading_power(largest), V(Limits<V>::min() * height)) * V(1 / height),
               V(1 / Limits<V>::min()))) {
    down = subtract_bits(V(kTwoTo<V, kExponentBias<V>>), up);
  }
};

}  // namespace sheaf::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
