// Complex numbers and packs of them, and the functions that let one template serve real and complex data.
#if defined(SHEAF_SIMD_COMPLEX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_COMPLEX_INL_H
#undef SHEAF_SIMD_COMPLEX_INL_H
#else
#define SHEAF_SIMD_COMPLEX_INL_H
#endif

#include "simd/exponent-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::simd::HWY_NAMESPACE {

template <class T, int kWidth = 1>
struct ComplexPack {
  using Part = Pack<T, kWidth>;

  ComplexPack() = default;
  HWY_INLINE ComplexPack(const Part& real, const Part& imaginary) : re(real), im(imaginary) {}
  HWY_INLINE explicit ComplexPack(const Part& real) : re(real), im(0) {}
  HWY_INLINE explicit ComplexPack(T real) : re(real), im(0) {}
  HWY_INLINE explicit ComplexPack(const Complex<T>& value) : re(value.re), im(value.im) {}
  ComplexPack(const ComplexPack& other) : re(other.re), im(other.im) {}
  ComplexPack& operator=(const ComplexPack& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    re = other.re;
    im = other.im;
    return *this;
  }

  Part re, im;
};

template <class T>
struct Traits<Complex<T>> : Traits<T> {
  using Element = Complex<T>;
  static constexpr int kParts = 2;
};

template <class T, int kWidth>
struct Traits<ComplexPack<T, kWidth>> : Traits<Pack<T, kWidth>> {
  using Element = Complex<T>;
  static constexpr int kParts = 2;
};

template <class V>
concept IsComplex = Number<V> && Traits<V>::kParts == 2;
template <class V>
concept IsComplexPack = IsPack<V> && IsComplex<V>;

// The pack whose lanes hold elements T.
template <class T, int kWidth = 1>
using PackOf = std::conditional_t<IsComplex<T>, ComplexPack<ScalarOf<T>, kWidth>, Pack<ScalarOf<T>, kWidth>>;

// ---- Parts ----

// The real part is 0 and the imaginary part 1.
template <Number V>
HWY_INLINE RealOf<V>& part_of(V& x, [[maybe_unused]] int part) {
  if constexpr (IsComplex<V>) {
    return part == 0 ? x.re : x.im;
  } else {
    return x;
  }
}

// The floats or doubles of an element, which are const if it is.
template <class T>
HWY_INLINE auto* parts_at(T* element) {
  using Scalar = ScalarOf<std::remove_const_t<T>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Scalar, Scalar>*>(element);
}

// A real V drops the imaginary part.
template <Number V>
HWY_INLINE V from_parts(const RealOf<V>& re, [[maybe_unused]] const RealOf<V>& im) {
  if constexpr (IsComplex<V>) {
    return V(re, im);
  } else {
    return re;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and expressions
#define SHEAF_REAL_OR_COMPLEX(Result, name, parameters, if_real, if_complex) \
  template <Number V>                                                        \
  HWY_INLINE Result name parameters {                                        \
    if constexpr (IsReal<V>) {                                               \
      return if_real;                                                        \
    } else {                                                                 \
      return if_complex;                                                     \
    }                                                                        \
  }
#define SHEAF_COMPLEX(name, parameters, re, im) \
  template <IsComplex V>                        \
  HWY_INLINE V name parameters {                \
    return V(re, im);                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SHEAF_REAL_OR_COMPLEX(RealOf<V>, real, (const V& x), x, x.re)
SHEAF_REAL_OR_COMPLEX(RealOf<V>, imag, ([[maybe_unused]] const V& x), V(0), x.im)
SHEAF_REAL_OR_COMPLEX(V, conj, (const V& x), x, V(x.re, -x.im))
// |x|², and sum + |x|². Without FMA, a whole product is added to a sum in one step, here and below: GCC 12
// vectorises a loop wrongly that adds its terms one by one.
SHEAF_REAL_OR_COMPLEX(RealOf<V>, abs2, (const V& x), x * x, mul_add(x.re, x.re, x.im * x.im))
SHEAF_REAL_OR_COMPLEX(RealOf<V>, add_abs2, (const V& x, const RealOf<V>& sum),
                      mul_add(x, x, sum),
                      HWY_NATIVE_FMA ? mul_add(x.re, x.re, mul_add(x.im, x.im, sum)) : sum + abs2(x))
// Two stand-ins for |x| that need no square: the larger part, and the sum of the parts.
SHEAF_REAL_OR_COMPLEX(RealOf<V>, magnitude, (const V& x), abs(x), larger(abs(x.re), abs(x.im)))
SHEAF_REAL_OR_COMPLEX(RealOf<V>, abs1, (const V& x), abs(x), abs(x.re) + abs(x.im))
// conj(a) b + c
SHEAF_REAL_OR_COMPLEX(V, conj_mul_add, (const V& a, const V& b, const V& c), mul_add(a, b, c),
                      HWY_NATIVE_FMA ? V(mul_add(a.re, b.re, mul_add(a.im, b.im, c.re)),
                                         mul_add(a.re, b.im, neg_mul_add(a.im, b.re, c.im)))
                                     : V(c.re + (a.re * b.re + a.im * b.im), c.im + (a.re * b.im - a.im * b.re)))

// ---- Arithmetic ----

SHEAF_COMPLEX(operator+, (const V& a, const V& b), a.re + b.re, a.im + b.im)
SHEAF_COMPLEX(operator-, (const V& a, const V& b), a.re - b.re, a.im - b.im)
SHEAF_COMPLEX(operator-, (const V& a), -a.re, -a.im)
SHEAF_COMPLEX(operator*, (const V& a, const RealOf<V>& b), a.re * b, a.im * b)
SHEAF_COMPLEX(operator*, (const V& a, const V& b),
              neg_mul_add(a.im, b.im, a.re * b.re), mul_add(a.im, b.re, a.re * b.im))
SHEAF_COMPLEX(mul_add, (const V& a, const V& b, const V& c),
              HWY_NATIVE_FMA ? neg_mul_add(a.im, b.im, mul_add(a.re, b.re, c.re)) : c.re + (a * b).re,
              HWY_NATIVE_FMA ? mul_add(a.im, b.re, mul_add(a.re, b.im, c.im)) : c.im + (a * b).im)
SHEAF_COMPLEX(neg_mul_add, (const V& a, const V& b, const V& c),
              HWY_NATIVE_FMA ? mul_add(a.im, b.im, neg_mul_add(a.re, b.re, c.re)) : c.re - (a * b).re,
              HWY_NATIVE_FMA ? neg_mul_add(a.im, b.re, neg_mul_add(a.re, b.im, c.im)) : c.im - (a * b).im)
SHEAF_COMPLEX(select, (const MaskOf<V>& mask, const V& yes, const V& no),
              select(mask, yes.re, no.re), select(mask, yes.im, no.im))
SHEAF_COMPLEX(keep_if, (const MaskOf<V>& mask, const V& x), keep_if(mask, x.re), keep_if(mask, x.im))
SHEAF_COMPLEX(times_sign, (const V& x, const RealOf<V>& sign), times_sign(x.re, sign), times_sign(x.im, sign))
SHEAF_COMPLEX(times_power_of_two, (const V& x, const RealOf<V>& exponent),
              times_power_of_two(x.re, exponent), times_power_of_two(x.im, exponent))
// clang-format on
#undef SHEAF_REAL_OR_COMPLEX
#undef SHEAF_COMPLEX

template <IsComplex V>
HWY_INLINE MaskOf<V> operator==(const V& a, const V& b) {
  return a.re == b.re && a.im == b.im;
}

template <uint32_t kLaneBits, IsComplexPack V>
HWY_INLINE V select_lanes(const V& yes, const V& no) {
  return V(select_lanes<kLaneBits>(yes.re, no.re), select_lanes<kLaneBits>(yes.im, no.im));
}

// Adds the +0 or NaN of nan_unless_finite to each part.
template <Number V>
HWY_INLINE V marked(const V& x, const RealOf<V>& mark) {
  return x + from_parts<V>(mark, mark);
}

// 1 / x for a normal x, whose square may leave the range.
template <Number V>
HWY_INLINE V reciprocal(const V& x) {
  if constexpr (IsReal<V>) {
    return V(1) / x;
  } else {
    const RealOf<V> down = Scale(magnitude(x)).down;
    return conj(x * down) * (down / abs2(x * down));
  }
}

// x / |x|, or 1 for a zero. |x|² must be in range.
template <Number V>
HWY_INLINE V phase(const V& x) {
  if constexpr (IsReal<V>) {
    return negate_if(x < V(0), V(1));
  } else {
    const RealOf<V> length = sqrt(abs2(x));
    return select(length == RealOf<V>(0), V(1), V(x.re / length, x.im / length));
  }
}

template <Number V>
HWY_INLINE void swap_if(const MaskOf<V>& mask, V& a, V& b) {
  const V old_a = a;
  const V old_b = b;
  a = select(mask, old_b, old_a);
  b = select(mask, old_a, old_b);
}

// ---- Neighbouring entries of one matrix ----

// `store` undoes `load`, and all loads share one order of lanes. It is the order that needs no shuffle across
// 128 bits, not the order in memory. The one-lane target lacks the shuffles, so they have no hn::.
template <IsComplexPack V>
HWY_INLINE V load(const ElementOf<V>* numbers) {
  using T = ScalarOf<V>;
  const hn::ScalableTag<T> tag;
  V result;
  for (int w = 0; w < Traits<V>::kVectors; ++w) {
    const T* parts = reinterpret_cast<const T*>(numbers + w * HWY_LANES(T));
    auto low = hn::LoadU(tag, parts);
    auto high = hn::LoadU(tag, parts + HWY_LANES(T));
    if constexpr (HWY_LANES(T) > 1) {
      for (size_t round = sizeof(T); round < 16; round *= 2) {
        const auto lower = InterleaveLower(tag, low, high);
        high = InterleaveUpper(tag, low, high);
        low = lower;
      }
    }
    result.re.vectors[w] = low;
    result.im.vectors[w] = high;
  }
  return result;
}

template <IsComplexPack V>
HWY_INLINE void store(const V& x, ElementOf<V>* numbers) {
  using T = ScalarOf<V>;
  const hn::ScalableTag<T> tag;
  for (int w = 0; w < Traits<V>::kVectors; ++w) {
    T* parts = reinterpret_cast<T*>(numbers + w * HWY_LANES(T));
    if constexpr (HWY_LANES(T) > 1) {
      hn::StoreU(InterleaveLower(tag, x.re.vectors[w], x.im.vectors[w]), tag, parts);
      hn::StoreU(InterleaveUpper(tag, x.re.vectors[w], x.im.vectors[w]), tag, parts + HWY_LANES(T));
    } else {
      hn::StoreU(x.re.vectors[w], tag, parts);
      hn::StoreU(x.im.vectors[w], tag, parts + 1);
    }
  }
}

template <IsComplexPack V>
HWY_INLINE ElementOf<V> sum_of_lanes(const V& x) {
  return ElementOf<V>(sum_of_lanes(x.re), sum_of_lanes(x.im));
}

}  // namespace sheaf::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
