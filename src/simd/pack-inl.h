// Pack: a SIMD value that reads like a number, so that a kernel is written as for one matrix and runs on one
// matrix a lane. Every function here also takes plain floats and doubles, whose masks are bools.
#if defined(SHEAF_SIMD_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_PACK_INL_H
#undef SHEAF_SIMD_PACK_INL_H
#else
#define SHEAF_SIMD_PACK_INL_H
#endif

#include <hwy/highway.h>

#include <bit>
#include <cmath>
#include <concepts>
#include <type_traits>

#include "core/number.h"
#include "core/tuning.h"

// A file that instantiates kernels for fixed orders defines SHEAF_FIXED_ORDERS. GCC then inlines and unrolls
// early enough to keep the tiles in registers. Elsewhere, and under sanitizers, both only bloat the code.
#if defined(SHEAF_FIXED_ORDERS) && defined(NDEBUG)
#define SHEAF_INLINE_IF_FIXED HWY_INLINE
#else
#define SHEAF_INLINE_IF_FIXED HWY_NOINLINE
#endif
#if defined(SHEAF_FIXED_ORDERS) && defined(NDEBUG) && !defined(__clang__)
#define SHEAF_FOR _Pragma("GCC unroll 32") for
#else
#define SHEAF_FOR for
#endif
// A loop over a few registers.
#define SHEAF_UNROLLED_FOR _Pragma("GCC unroll 16") for
#define SHEAF_REGISTERS (!HWY_ARCH_X86 || HWY_TARGET <= HWY_AVX3 ? 32 : 16)

// After the parameters of a lambda in a kernel.
#define SHEAF_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace sheaf::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr bool kIsAvx512 = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;
constexpr tuning::Target kTarget = {.vector_bytes = HWY_LANES(float) > 1 ? int{HWY_LANES(float)} * 4 : 0,
                                    .registers = SHEAF_REGISTERS,
                                    .l1_bytes = kIsAvx512 ? 48 << 10 : 32 << 10,
                                    .l2_bytes = kIsAvx512 ? 1 << 20 : 512 << 10};

// `kWidth` whole vectors side by side. Their independent chains hide the latency of roots and divisions.
template <class T, int kWidth = 1>
struct Pack {
  using Tag = hn::ScalableTag<T>;

  Pack() = default;
  HWY_INLINE explicit Pack(T value) {
    for (auto& vector : vectors) vector = hn::Set(Tag(), value);
  }
  // By vectors: the compiler would copy the struct in narrow pieces, which stalls the next load. They
  // are not forced inline, since GCC may compile a struct's implicit members, which call them, for no target.
  Pack(const Pack& other) { *this = other; }
  Pack& operator=(const Pack& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    for (int w = 0; w < kWidth; ++w) vectors[w] = other.vectors[w];
    return *this;
  }

  // Without `mutable`, GCC 12 keeps every const Pack on the stack and stores to it in inner loops.
  mutable hn::Vec<Tag> vectors[kWidth];
};

template <class T, int kWidth>
struct PackMask {
  mutable hn::Mask<hn::ScalableTag<T>> vectors[kWidth];
};

template <class V>
struct Traits {};

template <std::floating_point T>
struct Traits<T> {
  using Scalar = T;   // float or double
  using Element = T;  // what one lane holds
  using Real = T;     // the real number with as many lanes
  using Mask = bool;
  static constexpr int kVectors = 1, kLanes = 1, kParts = 1;
};

template <class T, int kWidth>
struct Traits<Pack<T, kWidth>> {
  using Scalar = T;
  using Element = T;
  using Real = Pack<T, kWidth>;
  using Mask = PackMask<T, kWidth>;
  static constexpr int kVectors = kWidth, kLanes = kWidth * HWY_LANES(T), kParts = 1;
};

template <class V>
using ScalarOf = typename Traits<V>::Scalar;
template <class V>
using ElementOf = typename Traits<V>::Element;
template <class V>
using RealOf = typename Traits<V>::Real;
template <class V>
using MaskOf = typename Traits<V>::Mask;
template <class V>
constexpr int kLanes = Traits<V>::kLanes;
template <class V>
constexpr int kParts = Traits<V>::kParts;
template <class V>
using Tuned = tuning::Table<kTarget, ScalarOf<V>, kParts<V>>;

template <class V>
concept Number = requires {
  typename Traits<V>::Scalar;
};
template <class V>
concept IsPack = Number<V> && std::is_class_v<MaskOf<V>>;
template <class V>
concept IsPlain = Number<V> && !std::is_class_v<MaskOf<V>>;
template <class V>
concept IsReal = Number<V> && Traits<V>::kParts == 1;
template <class V>
concept IsRealPack = IsPack<V> && IsReal<V>;

// Lane l takes `numbers[l]`.
template <IsRealPack V>
HWY_INLINE V load(const ScalarOf<V>* numbers) {
  V result;
  for (int w = 0; w < Traits<V>::kVectors; ++w) {
    result.vectors[w] = hn::LoadU(typename V::Tag(), numbers + w * HWY_LANES(ScalarOf<V>));
  }
  return result;
}

template <IsRealPack V>
HWY_INLINE void store(const V& x, ScalarOf<V>* numbers) {
  for (int w = 0; w < Traits<V>::kVectors; ++w) {
    hn::StoreU(x.vectors[w], typename V::Tag(), numbers + w * HWY_LANES(ScalarOf<V>));
  }
}

// The bits of a number, or of a Highway vector, as unsigned integers; and back.
template <class X>
HWY_INLINE auto bits_of(X x) {
  if constexpr (std::floating_point<X>) {
    return std::bit_cast<hwy::MakeUnsigned<X>>(x);
  } else {
    return hn::BitCast(hn::RebindToUnsigned<hn::DFromV<X>>(), x);
  }
}

template <class X, class Bits>
HWY_INLINE X from_bits(Bits bits) {
  if constexpr (std::floating_point<X>) {
    return std::bit_cast<X>(bits);
  } else {
    return hn::BitCast(hn::DFromV<X>(), bits);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and expressions

// Defines `name` by two expressions in a, b and c of type X: for Highway vectors, and for plain numbers. The
// latter are ordinary C++, so that loops over them vectorise.
#define SHEAF_LANEWISE(name, parameters, on_vectors, on_numbers)                   \
  template <class X>                                                               \
  HWY_INLINE X name##_of_vectors parameters {                                      \
    return on_vectors;                                                             \
  }                                                                                \
  template <std::floating_point X>                                                 \
  HWY_INLINE X name parameters {                                                   \
    return on_numbers;                                                             \
  }                                                                                \
  template <class T, int kWidth, std::same_as<Pack<T, kWidth>>... More>            \
  HWY_INLINE Pack<T, kWidth> name(const Pack<T, kWidth>& x, const More&... more) { \
    Pack<T, kWidth> result;                                                        \
    for (int w = 0; w < kWidth; ++w)                                               \
      result.vectors[w] = name##_of_vectors(x.vectors[w], more.vectors[w]...);     \
    return result;                                                                 \
  }

// a b + c and c - a b, fused where the target can.
SHEAF_LANEWISE(mul_add, (X a, X b, X c), hn::MulAdd(a, b, c), HWY_NATIVE_FMA ? std::fma(a, b, c) : a* b + c)
SHEAF_LANEWISE(neg_mul_add, (X a, X b, X c), hn::NegMulAdd(a, b, c), mul_add(-a, b, c))
SHEAF_LANEWISE(negative, (X a), hn::Neg(a), -a)
SHEAF_LANEWISE(abs, (X a), hn::Abs(a), std::abs(a))
SHEAF_LANEWISE(sqrt, (X a), hn::Sqrt(a), std::sqrt(a))
// Either operand if one is NaN.
SHEAF_LANEWISE(min, (X a, X b), hn::Min(a, b), a < b ? a : b)
SHEAF_LANEWISE(max, (X a, X b), hn::Max(a, b), a > b ? a : b)
// A magnitude that is not negative, and a sign.
SHEAF_LANEWISE(copy_sign, (X a, X b), hn::CopySignToAbs(a, b), std::copysign(a, b))
SHEAF_LANEWISE(bit_and, (X a, X b), hn::And(a, b), from_bits<X>(bits_of(a) & bits_of(b)))
SHEAF_LANEWISE(bit_or, (X a, X b), hn::Or(a, b), from_bits<X>(bits_of(a) | bits_of(b)))
SHEAF_LANEWISE(bit_xor, (X a, X b), hn::Xor(a, b), from_bits<X>(bits_of(a) ^ bits_of(b)))

#define SHEAF_BINARY(Operand, Result, symbol, on_vectors)                                                  \
  template <class T, int kWidth>                                                                           \
  HWY_INLINE Result<T, kWidth> operator symbol(const Operand<T, kWidth>& a, const Operand<T, kWidth>& b) { \
    Result<T, kWidth> result;                                                                              \
    for (int w = 0; w < kWidth; ++w) result.vectors[w] = on_vectors(a.vectors[w], b.vectors[w]);           \
    return result;                                                                                         \
  }

SHEAF_BINARY(Pack, Pack, +, hn::Add)
SHEAF_BINARY(Pack, Pack, -, hn::Sub)
SHEAF_BINARY(Pack, Pack, *, hn::Mul)
SHEAF_BINARY(Pack, Pack, /, hn::Div)
SHEAF_BINARY(Pack, PackMask, ==, hn::Eq)
SHEAF_BINARY(Pack, PackMask, <, hn::Lt)
SHEAF_BINARY(Pack, PackMask, <=, hn::Le)
SHEAF_BINARY(Pack, PackMask, >, hn::Gt)
SHEAF_BINARY(Pack, PackMask, >=, hn::Ge)
SHEAF_BINARY(PackMask, PackMask, &&, hn::And)
SHEAF_BINARY(PackMask, PackMask, ||, hn::Or)
#undef SHEAF_BINARY
// NOLINTEND(bugprone-macro-parentheses)

template <class T, int kWidth>
HWY_INLINE Pack<T, kWidth> operator-(const Pack<T, kWidth>& x) {
  return negative(x);
}

template <class T, int kWidth>
HWY_INLINE PackMask<T, kWidth> operator!(const PackMask<T, kWidth>& mask) {
  PackMask<T, kWidth> result;
  for (int w = 0; w < kWidth; ++w) result.vectors[w] = hn::Not(mask.vectors[w]);
  return result;
}

// Hides where an address or a stride came from. GCC would otherwise keep a counter for each address that an
// unrolled loop derives from it, and spill them all.
template <class T>
HWY_INLINE T opaque(T value) {
  asm volatile("" : "+r"(value));
  return value;
}

// A count or an index, in every lane.
template <IsReal V>
HWY_INLINE V number(int64_t value) {
  return V(static_cast<ScalarOf<V>>(value));
}

template <Number V>
HWY_INLINE MaskOf<V> no_lanes() {
  return RealOf<V>(0) > RealOf<V>(0);
}

// On AVX-512, Highway 1.0's IfThenElse is a masked move, which needs a copy before it.
template <class Mask, class Vector>
HWY_INLINE Vector blend(Mask mask, Vector yes, Vector no) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if constexpr (sizeof(hn::TFromV<Vector>) == 4) {
    return Vector{_mm512_mask_blend_ps(mask.raw, no.raw, yes.raw)};
  } else {
    return Vector{_mm512_mask_blend_pd(mask.raw, no.raw, yes.raw)};
  }
#else
  return hn::IfThenElse(mask, yes, no);
#endif
}

template <IsReal V>
HWY_INLINE V select(const MaskOf<V>& mask, const V& yes, const V& no) {
  if constexpr (IsPack<V>) {
    V result;
    for (int w = 0; w < Traits<V>::kVectors; ++w) {
      result.vectors[w] = blend(mask.vectors[w], yes.vectors[w], no.vectors[w]);
    }
    return result;
  } else {
    return mask ? yes : no;
  }
}

// a == b for numbers that are neither -0 nor NaN, on the integer units.
template <IsRealPack V>
HWY_INLINE MaskOf<V> has_same_bits(const V& a, const V& b) {
  MaskOf<V> result;
  for (int w = 0; w < Traits<V>::kVectors; ++w)
    result.vectors[w] =
        hn::RebindMask(typename V::Tag(), hn::Eq(bits_of(a.vectors[w]), bits_of(b.vectors[w])));
  return result;
}

// `yes` in the lanes whose bit of kLaneBits is set, in each vector.
template <uint32_t kLaneBits, IsRealPack V>
HWY_INLINE V select_lanes(const V& yes, V no) {
  for (int w = 0; w < Traits<V>::kVectors; ++w) {
#if HWY_TARGET == HWY_AVX2  // which has a cheaper blend for a constant
    if constexpr (sizeof(ScalarOf<V>) == 4) {
      no.vectors[w].raw = _mm256_blend_ps(no.vectors[w].raw, yes.vectors[w].raw, kLaneBits & 0xff);
    } else {
      no.vectors[w].raw = _mm256_blend_pd(no.vectors[w].raw, yes.vectors[w].raw, kLaneBits & 0xf);
    }
#else
    static constexpr uint8_t kBytes[8] = {kLaneBits & 0xff, kLaneBits >> 8 & 0xff};
    no.vectors[w] = blend(hn::LoadMaskBits(typename V::Tag(), kBytes), yes.vectors[w], no.vectors[w]);
#endif
  }
  return no;
}

// select(mask, x, 0), in a cheaper instruction.
template <IsReal V>
HWY_INLINE V keep_if(const MaskOf<V>& mask, const V& x) {
  if constexpr (IsPack<V>) {
    V result;
    for (int w = 0; w < Traits<V>::kVectors; ++w)
      result.vectors[w] = hn::IfThenElseZero(mask.vectors[w], x.vectors[w]);
    return result;
  } else {
    return mask ? x : V(0);
  }
}

// -x where `sign` is negative or -0, else x.
template <IsReal V>
HWY_INLINE V times_sign(const V& x, const V& sign) {
  return bit_xor(x, bit_and(sign, V(-0.0)));
}

template <IsReal V>
HWY_INLINE V negate_if(const MaskOf<V>& mask, const V& x) {
  return bit_xor(x, keep_if(mask, V(-0.0)));
}

HWY_INLINE bool any(bool mask) { return mask; }

template <class T, int kWidth>
HWY_INLINE bool any(const PackMask<T, kWidth>& mask) {
  auto joined = mask.vectors[0];
  for (int w = 1; w < kWidth; ++w) joined = hn::Or(joined, mask.vectors[w]);
  return !hn::AllFalse(hn::ScalableTag<T>(), joined);
}

template <class Mask>
HWY_INLINE bool all(const Mask& mask) {
  return !any(!mask);
}

// One lane of a number in memory.
template <IsReal V>
HWY_INLINE ScalarOf<V>& lane_of(V& x, int lane) {
  return reinterpret_cast<ScalarOf<V>*>(&x)[lane];
}

// Calls `visit(lane)` for each lane that is set.
template <class Visit>
HWY_INLINE void for_each_lane(bool mask, const Visit& visit) {
  if (mask) visit(0);
}

template <class T, int kWidth, class Visit>
HWY_INLINE void for_each_lane(const PackMask<T, kWidth>& mask, const Visit& visit) {
  if (HWY_LIKELY(!any(mask))) return;
  for (int w = 0; w < kWidth; ++w) {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(hn::ScalableTag<T>(), mask.vectors[w], bytes);
    for (unsigned bits = bytes[0] | bytes[1] << 8; bits != 0; bits &= bits - 1) {
      visit(w * int{HWY_LANES(T)} + std::countr_zero(bits));
    }
  }
}

template <IsRealPack V>
HWY_INLINE ScalarOf<V> sum_of_lanes(const V& x) {
  auto total = x.vectors[0];
  for (int w = 1; w < Traits<V>::kVectors; ++w) total = hn::Add(total, x.vectors[w]);
  return hn::GetLane(hn::SumOfLanes(typename V::Tag(), total));
}

}  // namespace sheaf::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
