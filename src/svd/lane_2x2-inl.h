// The SVD of a 2x2 matrix in closed form, one matrix a lane (Blinn, "Consider the lowly 2x2 matrix", 1996).
//
// As a map of the complex plane, A is x -> p x + q conj(x): a rotation plus a reflection. Its singular values
// are |p| + |q| and |p| - |q|. U turns by the angle halfway between those of p and q, and V by that less p's.
#if defined(SHEAF_SVD_LANE_2X2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANE_2X2_INL_H
#undef SHEAF_SVD_LANE_2X2_INL_H
#else
#define SHEAF_SVD_LANE_2X2_INL_H
#endif

#include "core/matrix.h"
#include "simd/exponent-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <IsPack V>
struct Polar {
  V length, cosine, sine;

  // A vector too short to square points anywhere.
  HWY_INLINE Polar(const V& x, const V& y) {
    const V square = mul_add(x, x, y * y);
    const MaskOf<V> has_angle = square > V(kNegligibleSquare<V>);
    length = sqrt(square);
    const V inverse = V(1) / length;
    cosine = select(has_angle, x * inverse, V(1));
    sine = keep_if(has_angle, y * inverse);
  }
};

template <IsPack V>
HWY_INLINE void set_rotation(Matrix<V> x, const V& cosine, const V& sine) {
  x(0, 0) = x(1, 1) = cosine;
  x(1, 0) = sine;
  x(0, 1) = -sine;
}

// U and V are rotations, and s[1] has the sign of det A. The entries must be scaled to about 1.
template <IsPack V>
HWY_INLINE void svd_2x2(Matrix<V> a, Matrix<V> u, V* s, Matrix<V> v) {
  const Polar<V> p(a(0, 0) + a(1, 1), a(1, 0) - a(0, 1));
  const Polar<V> q(a(0, 0) - a(1, 1), a(1, 0) + a(0, 1));
  s[0] = (p.length + q.length) * V(0.5);
  // The determinant keeps the digits of a small value, which the difference of the lengths would lose.
  const V det = neg_mul_add(a(0, 1), a(1, 0), a(0, 0) * a(1, 1));
  s[1] = copy_sign(min(abs(det) / max(s[0], V(Limits<V>::min())), s[0]), det);

  // The bisector of two unit vectors is along their sum, and across their difference. The longer one is used.
  const MaskOf<V> acute = mul_add(p.cosine, q.cosine, p.sine * q.sine) >= V(0);
  const Polar<V> half(select(acute, p.cosine + q.cosine, q.sine - p.sine),
                      select(acute, p.sine + q.sine, p.cosine - q.cosine));
  set_rotation(u, half.cosine, half.sine);
  set_rotation(v, mul_add(half.cosine, p.cosine, half.sine * p.sine),
               neg_mul_add(half.cosine, p.sine, half.sine * p.cosine));
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
