// A determinant as mantissa * 2^exponent, so that it never leaves the range on the way.
#if defined(SHEAF_LU_DETERMINANT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_DETERMINANT_INL_H
#undef SHEAF_LU_DETERMINANT_INL_H
#else
#define SHEAF_LU_DETERMINANT_INL_H
#endif

#include <cmath>
#include <numbers>

#include "lu/pivot-inl.h"

// Highway's math header relies on highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

SHEAF_LANEWISE(logarithm, (X a), hn::Log(hn::DFromV<X>(), a), std::log(a))

template <Number V>
struct Determinant {
  using Real = RealOf<V>;

  V mantissa;     // 0, or normal with a square in range
  Real exponent;  // NaN for a matrix that is not finite

  // Brings the mantissa's magnitude into [1, 4), unless it is subnormal.
  HWY_INLINE Determinant normalized() const {
    const Scale<Real> scale(magnitude(mantissa));
    return {mantissa * scale.down, exponent + exponent_of(scale.up)};
  }

  HWY_INLINE MaskOf<V> is_zero() const { return magnitude(mantissa) == Real(0); }
  // The mark also turns -0 into 0.
  HWY_INLINE V value() const {
    return times_power_of_two(marked(mantissa, nan_unless_finite(exponent)), exponent);
  }
  HWY_INLINE V sign() const {
    return marked(keep_if(!is_zero(), phase(mantissa)), nan_unless_finite(exponent));
  }

  // The modulus is centred on 1, so that a determinant near 1 does not cancel against log 2.
  HWY_INLINE Real logabsdet() const {
    const Real modulus = IsReal<V> ? magnitude(mantissa) : sqrt(abs2(mantissa));
    const Scale<Real> scale(modulus * Real(std::numbers::sqrt2_v<ScalarOf<V>>));
    const Real sum = mul_add(exponent + exponent_of(scale.up), Real(std::numbers::ln2_v<ScalarOf<V>>),
                             logarithm(modulus * scale.down));
    return select(is_zero(), Real(-Limits<V>::infinity()) + nan_unless_finite(exponent), sum);
  }
};

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
