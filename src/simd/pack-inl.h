// Pack: a SIMD value that reads like a number, so that a kernel is written as for one matrix and runs on one
// matrix a lane. Every function here also takes plain floats and doubles, whose masks are bools.
#if defined(SHEAF_SIMD_PACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_PACK_INL_H
#undef SHEAF_SIMD_PACK_INL_H
#else
#define SHEAF_SIMD_PACK_INL_H
#endif

#include <hwy/highway.h>

#include <concepts>
#include <type_traits>

// A file that instantiates kernels for fixed orders defines SHEAF_FIXED_ORDERS. GCC then inlines and unrolls
// early enough to keep the tiles in registers. Elsewhere, and under sanitizers, both only bloat the code.
#if defined(SHEAF_FIXED_ORDERS) && defined(NDEBUG)
#define SHEAF_INLINE_IF_FIXED HWY_INLINE
#else
#define SHEAF_INLINE_IF_FIXED inline
#endif
#if defined(SHEAF_FIXED_ORDERS) && defined(NDEBUG) && !defined(__clang__)
#define SHEAF_FOR _Pragma("GCC unroll 32") for
#else
#define SHEAF_FOR for
#endif
// After the parameters of a lambda in a kernel.
#define SHEAF_INLINE_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `kWays` whole vectors side by side. Their independent chains hide the latency of roots and divisions.
template <class T, int kWays = 1>
struct Pack {
  using Tag = hn::ScalableTag<T>;

  Pack() = default;
  HWY_INLINE explicit Pack(T value) {
    for (auto& vector : way) vector = hn::Set(Tag(), value);
  }
  // By vectors: the compiler would copy the struct in narrow pieces, which stalls the next load.
  HWY_INLINE Pack(const Pack& other) { *this = other; }
  HWY_INLINE Pack& operator=(const Pack& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    for (int w = 0; w < kWays; ++w) way[w] = other.way[w];
    return *this;
  }

  // Without `mutable`, GCC 12 keeps every const Pack on the stack and stores to it in inner loops.
  mutable hn::Vec<Tag> way[kWays];
};

template <class T, int kWays>
struct PackMask {
  mutable hn::Mask<hn::ScalableTag<T>> way[kWays];
};

template <class V>
struct Traits {
  using Scalar = V;
  using Mask = bool;
  static constexpr int kWays = 1;
  static constexpr int kLanes = 1;
};

template <class T, int kPackWays>
struct Traits<Pack<T, kPackWays>> {
  using Scalar = T;
  using Mask = PackMask<T, kPackWays>;
  static constexpr int kWays = kPackWays;
  static constexpr int kLanes = kPackWays * HWY_LANES(T);
};

template <class V>
using ScalarOf = typename Traits<V>::Scalar;
template <class V>
using MaskOf = typename Traits<V>::Mask;
template <class V>
constexpr int kLanes = Traits<V>::kLanes;

template <class V>
concept IsPack = std::is_class_v<MaskOf<V>>;
template <class V>
concept Number = IsPack<V> || std::floating_point<V>;

// Way `w` of a number as a Highway vector, and back.
template <Number V>
HWY_INLINE auto get_way(const V& x, int w) {
  if constexpr (IsPack<V>) {
    return x.way[w];
  } else {
    return hn::Set(hn::CappedTag<V, 1>(), x);
  }
}

template <Number V, class Vector>
HWY_INLINE void set_way(V& x, int w, Vector vector) {
  if constexpr (IsPack<V>) {
    x.way[w] = vector;
  } else {
    x = hn::GetLane(vector);
  }
}

// Lane l takes `numbers[l]`.
template <IsPack V>
HWY_INLINE V load(const ScalarOf<V>* numbers) {
  V result;
  for (int w = 0; w < Traits<V>::kWays; ++w) {
    result.way[w] = hn::LoadU(typename V::Tag(), numbers + w * HWY_LANES(ScalarOf<V>));
  }
  return result;
}

template <IsPack V>
HWY_INLINE void store(const V& x, ScalarOf<V>* numbers) {
  for (int w = 0; w < Traits<V>::kWays; ++w)
    hn::StoreU(x.way[w], typename V::Tag(), numbers + w * HWY_LANES(ScalarOf<V>));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types

// Defines `name` on numbers of the concept `Kind` by a function of Highway vectors.
#define SHEAF_LANEWISE(Kind, name, on_vectors)                            \
  template <Kind V, std::same_as<V>... More>                              \
  HWY_INLINE V name(const V& x, const More&... more) {                    \
    V result;                                                             \
    for (int w = 0; w < Traits<V>::kWays; ++w)                            \
      set_way(result, w, on_vectors(get_way(x, w), get_way(more, w)...)); \
    return result;                                                        \
  }

SHEAF_LANEWISE(Number, mul_add, hn::MulAdd)         // a b + c, fused where the target can
SHEAF_LANEWISE(Number, neg_mul_add, hn::NegMulAdd)  // c - a b
SHEAF_LANEWISE(Number, abs, hn::Abs)
SHEAF_LANEWISE(Number, sqrt, hn::Sqrt)
SHEAF_LANEWISE(Number, min, hn::Min)  // either operand if one is NaN
SHEAF_LANEWISE(Number, max, hn::Max)
SHEAF_LANEWISE(Number, copy_sign, hn::CopySignToAbs)  // a non-negative magnitude, and a sign
SHEAF_LANEWISE(Number, bit_and, hn::And)
SHEAF_LANEWISE(Number, bit_or, hn::Or)
SHEAF_LANEWISE(Number, bit_xor, hn::Xor)
SHEAF_LANEWISE(IsPack, negative, hn::Neg)

#define SHEAF_BINARY(Operand, Result, symbol, on_vectors)                                               \
  template <class T, int kWays>                                                                         \
  HWY_INLINE Result<T, kWays> operator symbol(const Operand<T, kWays>& a, const Operand<T, kWays>& b) { \
    Result<T, kWays> result;                                                                            \
    for (int w = 0; w < kWays; ++w) result.way[w] = on_vectors(a.way[w], b.way[w]);                     \
    return result;                                                                                      \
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

template <IsPack V>
HWY_INLINE V operator-(const V& x) {
  return negative(x);
}

template <class T, int kWays>
HWY_INLINE PackMask<T, kWays> operator!(const PackMask<T, kWays>& mask) {
  PackMask<T, kWays> result;
  for (int w = 0; w < kWays; ++w) result.way[w] = hn::Not(mask.way[w]);
  return result;
}

template <Number V>
HWY_INLINE V select(const MaskOf<V>& mask, const V& yes, const V& no) {
  if constexpr (IsPack<V>) {
    V result;
    for (int w = 0; w < Traits<V>::kWays; ++w) {
      result.way[w] = hn::IfThenElse(mask.way[w], yes.way[w], no.way[w]);
    }
    return result;
  } else {
    return mask ? yes : no;
  }
}

// select(mask, x, 0), in a cheaper instruction.
template <Number V>
HWY_INLINE V keep_if(const MaskOf<V>& mask, const V& x) {
  if constexpr (IsPack<V>) {
    V result;
    for (int w = 0; w < Traits<V>::kWays; ++w) result.way[w] = hn::IfThenElseZero(mask.way[w], x.way[w]);
    return result;
  } else {
    return mask ? x : V(0);
  }
}

template <Number V>
HWY_INLINE void swap_if(const MaskOf<V>& mask, V& a, V& b) {
  const V old_a = a;
  const V old_b = b;
  a = select(mask, old_b, old_a);
  b = select(mask, old_a, old_b);
}

// -0 where x is negative or -0, else +0. bit_xor with it passes x's sign on.
template <Number V>
HWY_INLINE V sign_bit(const V& x) {
  return bit_and(x, V(-0.0));
}

HWY_INLINE bool any(bool mask) { return mask; }

template <class T, int kWays>
HWY_INLINE bool any(const PackMask<T, kWays>& mask) {
  auto joined = mask.way[0];
  for (int w = 1; w < kWays; ++w) joined = hn::Or(joined, mask.way[w]);
  return !hn::AllFalse(hn::ScalableTag<T>(), joined);
}

// Calls `visit(lane)` for each lane that is set.
template <class T, int kWays, class Visit>
HWY_INLINE void for_each_lane(const PackMask<T, kWays>& mask, const Visit& visit) {
  const hn::ScalableTag<T> tag;
  for (int w = 0; w < kWays; ++w) {
    T set[HWY_LANES(T)];
    hn::StoreU(hn::IfThenElseZero(mask.way[w], hn::Set(tag, 1)), tag, set);
    for (int lane = 0; lane < static_cast<int>(HWY_LANES(T)); ++lane) {
      if (set[lane] != 0) visit(w * static_cast<int>(HWY_LANES(T)) + lane);
    }
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
