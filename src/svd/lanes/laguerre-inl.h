// The smallest eigenvalue of B^T B, for a small bidiagonal B, by Laguerre's method. From 0 it rises to that
// root of p(x) = det(B^T B - x) monotonically and cubically.
#if defined(SHEAF_SVD_LANES_LAGUERRE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANES_LAGUERRE_INL_H
#undef SHEAF_SVD_LANES_LAGUERRE_INL_H
#else
#define SHEAF_SVD_LANES_LAGUERRE_INL_H
#endif

#include <cstdint>

#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// A function's value, its slope, and half of its second derivative.
template <IsPack V>
struct Taylor {
  V value, slope, bend;
};

// B is `factor` times the diagonal d and the superdiagonal e, and its entries must be below 2. This is
// the stationary qd recurrence with its divisions cleared, so it keeps the digits of small roots.
template <IsPack V>
HWY_INLINE Taylor<V> characteristic_polynomial(const V* d, const V* e, int64_t order, const V factor,
                                               const V x) {
  const auto square = [&](const V& entry) SHEAF_INLINE_LAMBDA { return (entry * factor) * (entry * factor); };
  Taylor<V> s = {-x, V(-1), V(0)};
  Taylor<V> p = {square(d[0]) - x, V(-1), V(0)};
  SHEAF_FOR (int64_t k = 1; k < order; ++k) {
    const V above = square(e[k - 1]);
    const V on = square(d[k]);
    s.bend = neg_mul_add(x, p.bend, above * s.bend - p.slope);
    s.slope = neg_mul_add(x, p.slope, above * s.slope - p.value);
    s.value = neg_mul_add(x, p.value, above * s.value);
    p.bend = mul_add(on, p.bend, s.bend);
    p.slope = mul_add(on, p.slope, s.slope);
    p.value = mul_add(on, p.value, s.value);
  }
  return p;
}

// A step adds n p / (sqrt((n - 1)^2 p'^2 - n (n - 1) p p'') - p'), or nothing if that underflows. Rounding
// can throw it about in a cluster, so it is held to what the eigenvalue can be: at most the last diagonal's
// square.
template <IsPack V>
HWY_INLINE V smallest_eigenvalue(const V* d, const V* e, int64_t order, const V factor) {
  constexpr int kSteps =
      sizeof(ScalarOf<V>) == 4 ? 2 : 3;  // another would cost more than the sweeps it spares
  const auto n = static_cast<ScalarOf<V>>(order);
  V x(0);
  SHEAF_FOR (int step = 0; step < kSteps; ++step) {
    const Taylor<V> p = characteristic_polynomial(d, e, order, factor, x);
    const V spread =
        neg_mul_add(p.value * V(2 * n * (n - 1)), p.bend, p.slope * V((n - 1) * (n - 1)) * p.slope);
    const V divisor = sqrt(max(spread, V(0))) - p.slope;
    x = x + keep_if(divisor * divisor > V(Limits<V>::min()), p.value * V(n) / divisor);
  }
  return min(abs(x), V(4));
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
