// From the pivots of an LU factorisation to the determinant, for every kernel.
//
// A kernel scales A by a power of two (`lifted`), eliminates, and feeds the pivots to a PivotProduct. The
// scaling puts the largest entry near the top of the range, so elimination has at least the room below that
// it has on A itself, unless A is huge. Badly scaled rows or columns can need more. They show as a tiny pivot
// together with tiny entries, of A or of its factors, and det_in_wide_range redoes such a matrix. A tiny
// pivot alone is an ordinary singular matrix, and tiny entries alone are common and harmless, as in a
// Gaussian kernel: both stay fast.
#if defined(SHEAF_DET_PIVOTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_PIVOTS_INL_H
#undef SHEAF_DET_PIVOTS_INL_H
#else
#define SHEAF_DET_PIVOTS_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/matrix.h"
#include "det/flush.h"
#include "simd/scan-inl.h"

// Highway's math header relies on highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <class Vector>
HWY_INLINE Vector log_of_vector(Vector x) {
  return hn::Log(hn::DFromV<Vector>(), x);
}

SHEAF_LANEWISE(Number, log, log_of_vector)

// Relative to the largest entry. An entry's scale is its row's times its column's, so two such factors are
// the most that fit the range.
template <class V>
constexpr ScalarOf<V> kTinyPivot = kTwoTo<V, (Limits<V>::min_exponent + Limits<V>::digits) / 2>;

// PivotProduct takes pivots below this.
template <class V>
constexpr ScalarOf<V> kPivotLimit = kTwoTo<V, Limits<V>::max_exponent - Limits<V>::digits - 2>;

// A step of elimination can double the entries. There is room for this many.
constexpr int kSafeDoublings = 40;

template <class V>
constexpr ScalarOf<V> kLiftedPower = kPivotLimit<V>* kTwoTo<V, -kSafeDoublings - 2>;

// Takes the largest entry to about kLiftedPower, where `unit` takes it to 1.
template <Number V>
HWY_INLINE Scale<V> lifted(const Scale<V>& unit) {
  return Scale<V>(mul_add(unit.up, V(1 / kLiftedPower<V>), unit.poison));
}

// 1 / pivot, kept finite: a zero pivot heads a zero column, and a subnormal one a negligible column.
template <Number V>
HWY_INLINE V pivot_inverse(const V& pivot) {
  return copy_sign(V(1), pivot) / max(abs(pivot), V(Limits<V>::min()));
}

// Whether the unscaled matrix with this LeastPower has a non-zero entry so far below its largest that four of
// them multiply to an underflow.
template <Number V>
HWY_INLINE MaskOf<V> has_tiny_entries(const V& least_power, const Scale<V>& unit) {
  return least_power * unit.down < V(kTwoTo<V, Limits<V>::min_exponent / 4>);
}

// Whether `order` of its entries can multiply to less than kTinyPivot squared. If not, no scaling of its rows
// and columns makes LeastFactors tiny.
template <Number V>
HWY_INLINE MaskOf<V> can_chain_to_underflow(const V& least_power, const Scale<V>& unit, int64_t order) {
  const V exponent = exponent_of(leading_power(least_power * unit.down));
  return exponent * V(static_cast<ScalarOf<V>>(order)) < V(Limits<V>::min_exponent + Limits<V>::digits);
}

// Below this, a pivot of the lifted matrix is tiny.
template <Number V>
HWY_INLINE V tiny_pivot(const Scale<V>& unit) {
  return unit.up * lifted(unit).down * V(kTinyPivot<V>);
}

// The LeastPower of L and of U. Elimination multiplies only these, so they bound every product that it
// formed, however long the chain of small entries that led to it.
template <Number V>
class LeastFactors {
 public:
  HWY_INLINE LeastFactors() : lower_(1), upper_(Limits<V>::infinity()) {}

  // The columns of the lifted matrix's factors from `first` on.
  template <class Entry>
  HWY_INLINE void include(Matrix<Entry> lu, int64_t first) {
    for (int64_t i = 0; i < lu.rows; ++i) {
      const int64_t in_lower = std::clamp<int64_t>(i - first, 0, lu.columns);
      for (int64_t j = 0; j < in_lower; ++j) lower_ = min(lower_, LeastPower::of(lu(i, j)));
      for (int64_t j = in_lower; j < lu.columns; ++j) upper_ = min(upper_, LeastPower::of(lu(i, j)));
    }
  }

  // Whether a product may have underflowed, or the multiplier that it became.
  HWY_INLINE MaskOf<V> are_tiny(const Scale<V>& unit) const {
    return lower_ * (upper_ / tiny_pivot(unit)) < V(kTinyPivot<V>);
  }

 private:
  V lower_, upper_;
};

// The product is held as mantissa * 2^exponent, so it never leaves the range.
template <Number V>
class PivotProduct {
  using T = ScalarOf<V>;
  // The mantissa stays in [1, 2) times this power, so that even a subnormal pivot gives a normal product.
  static constexpr int kHeadroom = Limits<V>::digits;

 public:
  // For a matrix of the given order that was multiplied by `scale.down`.
  HWY_INLINE PivotProduct(int64_t order, const Scale<V>& scale)
      : order_(order), exponent_(exponent_of(scale.up) * V(static_cast<T>(order))), poison_(scale.poison) {}

  HWY_INLINE void multiply(const V& pivot) {
    const V product = mantissa_ * pivot;
    const V power = leading_power(product);
    mantissa_ = bit_or(bit_xor(product, power), V(kTwoTo<V, kHeadroom>));
    exponent_ = exponent_ + (exponent_of(power) - V(kHeadroom));
    smallest_ = min(smallest_, abs(pivot));
    largest_ = max(largest_, abs(pivot));
  }

  // For an exchange of rows.
  HWY_INLINE void negate_if(const MaskOf<V>& mask) { mantissa_ = bit_xor(mantissa_, keep_if(mask, V(-0.0))); }

  // A pivot is tiny, or A was so large that lifting scaled it down.
  HWY_INLINE MaskOf<V> is_suspect(const Scale<V>& unit) const {
    return smallest_ + poison_ < tiny_pivot(unit) || unit.up + poison_ > V(kLiftedPower<V>);
  }

  // SHEAF_DET_FLUSH_SINGULAR. Call it after the last pivot, and after is_suspect.
  HWY_INLINE void flush_singular() {
    smallest_ = keep_if(smallest_ > largest_ * V(flush_ratio<T>(order_)), smallest_);
  }

  // Two factors reach every exponent at which the result is neither 0 nor infinite; only the second rounds.
  HWY_INLINE V det() const {
    const V normal = clamp_exponent(exponent_);
    const V product = fraction() * power_of_two(normal) * power_of_two(clamp_exponent(exponent_ - normal));
    return keep_if(is_regular(), product) + poison_;
  }

  HWY_INLINE V sign() const { return keep_if(is_regular(), copy_sign(V(1), mantissa_)) + poison_; }

  // The fraction is centred on 1, so that a determinant near 1 does not cancel against log 2.
  HWY_INLINE V logabsdet() const {
    const V halvings = keep_if(abs(fraction()) > V(std::numbers::sqrt2_v<T>), V(1));
    const V centred = abs(fraction()) * power_of_two(-halvings);
    const V sum = mul_add(exponent_ + halvings, V(std::numbers::ln2_v<T>), log(centred));
    return select(is_regular(), sum, V(-Limits<V>::infinity())) + poison_;
  }

 private:
  HWY_INLINE MaskOf<V> is_regular() const { return smallest_ > V(0); }
  HWY_INLINE V fraction() const { return mantissa_ * V(kTwoTo<V, -kHeadroom>); }
  HWY_INLINE static V clamp_exponent(const V& exponent) {
    return min(max(exponent, V(1 - kExponentBias<V>)), V(kExponentBias<V>));
  }

  int64_t order_;
  V mantissa_{kTwoTo<V, kHeadroom>};
  V exponent_;
  V smallest_{Limits<V>::infinity()};
  V largest_{0};
  V poison_;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
