// Minors of matrices up to 4x4 by Laplace's expansion, one matrix a lane.
//
// Each comes with a size that bounds its rounding, so nothing is scaled or screened beforehand: cancellation,
// underflow, overflow and NaN all show in one comparison at the end.
#if defined(SHEAF_DET_LANES_COFACTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANES_COFACTORS_INL_H
#undef SHEAF_DET_LANES_COFACTORS_INL_H
#else
#define SHEAF_DET_LANES_COFACTORS_INL_H
#endif

#include <bit>

#include "lu/determinant-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {
using namespace lu::HWY_NAMESPACE;

// Past this, an accurate closed form costs more than elimination.
constexpr int kLargestClosedForm = 4;

template <IsPack V>
struct Minor {
  V value;
  RealOf<V> size;  // the error is a few epsilon of this

  // Whether it has lost at most 10 bits. It is then about as accurate as by LU, and 3 random matrices in
  // 1,000 are not.
  HWY_INLINE MaskOf<V> is_accurate() const { return abs1(value) > size * RealOf<V>(0x1p-10); }
};

// Underflow costs a value less than epsilon of this.
template <IsPack V>
constexpr ScalarOf<V> kUnderflowSize = Limits<V>::min() / Limits<V>::epsilon();

// a d - b c. Kahan's form recovers the rounding of b c, and is right to 1.5 ulp (Jeannerod, Louvet and
// Muller, 2013), so nearly parallel rows do not cancel.
template <IsPack V>
HWY_INLINE Minor<V> cross(const V& a, const V& d, const V& b, const V& c) {
  const RealOf<V> floor(kUnderflowSize<V>);
  const V product = b * c;
  if constexpr (IsReal<V> && HWY_NATIVE_FMA) {
    const V value = neg_mul_add(b, c, product) - neg_mul_add(a, d, product);
    return {value, abs(value) + floor};
  } else {
    const V value = a * d - product;
    return {value, abs1(value) + abs1(product) + floor};
  }
}

// The sets of rows and columns are bits. Three rows are expanded so as to leave the top or the bottom pair,
// whose minors the compiler then shares.
template <unsigned kRows, unsigned kColumns, IsPack V>
HWY_INLINE Minor<V> minor_of(const Matrix<V>& a) {
  constexpr int kOrder = std::popcount(kRows);
  constexpr int kTop = std::countr_zero(kRows);
  constexpr int kBottom = std::bit_width(kRows) - 1;
  constexpr int kLeft = std::countr_zero(kColumns);
  constexpr int kRight = std::bit_width(kColumns) - 1;
  if constexpr (kOrder == 1) {
    return {a(kTop, kLeft), abs1(a(kTop, kLeft))};
  } else if constexpr (kOrder == 2) {
    return cross(a(kTop, kLeft), a(kBottom, kRight), a(kTop, kRight), a(kBottom, kLeft));
  } else {
    constexpr int kRow = kOrder == 3 && (kRows & 3U) == 3U ? kBottom : kTop;
    Minor<V> sum = {V(0), RealOf<V>(kUnderflowSize<V>)};
    [&]<int... kColumn>(std::integer_sequence<int, kColumn...>) SHEAF_INLINE_LAMBDA {
      const auto add_term = [&]<int kAt>(std::integral_constant<int, kAt>) SHEAF_INLINE_LAMBDA {
        if constexpr ((kColumns >> kAt & 1U) != 0) {
          const Minor<V> rest = minor_of<kRows ^ 1U << kRow, kColumns ^ 1U << kAt>(a);
          const V& entry = a(kRow, kAt);
          constexpr bool kIsOdd = std::popcount(kColumns & ((1U << kAt) - 1)) % 2 == 1;
          sum.value = kAt == kLeft ? entry * rest.value
                      : kIsOdd     ? neg_mul_add(entry, rest.value, sum.value)
                                   : mul_add(entry, rest.value, sum.value);
          sum.size = mul_add(abs1(entry), rest.size, sum.size);
        }
      };
      (add_term(std::integral_constant<int, kColumn>()), ...);
    }
    (std::make_integer_sequence<int, kLargestClosedForm>());
    return {sum.value, sum.size};  // GCC keeps a variable that is returned by name in memory
  }
}

template <int kOrder>
constexpr unsigned kAllOf = (1U << kOrder) - 1;

// The determinants of the tile at the top of `a`, in twice the precision and with no limit of range. One that
// cannot be told from 0 at that precision is 0.
template <class T>
Determinant<PackOf<T>> determinant_in_twice_the_precision(const Stack<const T>& stack);

// For a kernel that has a small matrix's LU for another reason, and must give the same determinant.
template <Number V>
HWY_INLINE Determinant<V> best_determinant(const Determinant<V>& by_lu,
                                           [[maybe_unused]] const Stack<const ElementOf<V>>& a) {
  if constexpr (IsPack<V>) {
    if (a.rows > kLargestClosedForm) return by_lu;
    Determinant<V> joined = by_lu;
    for (int w = 0; w < Traits<V>::kVectors; ++w) {
      auto one = determinant_in_twice_the_precision(a.from(w * kLanes<PackOf<ElementOf<V>>>));
      for (int part = 0; part < kParts<V>; ++part)
        part_of(joined.mantissa, part).vectors[w] = part_of(one.mantissa, part).vectors[0];
      joined.exponent.vectors[w] = one.exponent.vectors[0];
    }
    return joined;
  }
  return by_lu;
}

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
