// The angle between two rows, and the plane rotation that makes it a right one.
#if defined(SHEAF_SVD_ANGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_ANGLE_INL_H
#undef SHEAF_SVD_ANGLE_INL_H
#else
#define SHEAF_SVD_ANGLE_INL_H
#endif

#include <cmath>

#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// A row with a smaller square is left as it is.
template <Number V>
constexpr ScalarOf<V> kLeastRowSquare = Limits<V>::min() / Limits<V>::epsilon();

template <class Scalar>
struct CosineLimit {
  explicit CosineLimit(Scalar cosine) : cosine(cosine), inverse(1 / cosine) {}
  Scalar cosine, inverse;
};

// From the rows' squared norms and their dot product. No product leaves the range.
template <IsPack V>
struct Angle {
  using Real = RealOf<V>;

  HWY_INLINE Angle(const Real& xx, const Real& yy, const V& xy)
      : xx(xx), yy(yy), xy(xy), down(Scale<Real>(max(xx, yy)).down) {}

  // False if a row is too short to square.
  HWY_INLINE MaskOf<V> exceeds(const CosineLimit<ScalarOf<V>>& limit) const {
    return magnitude(xy) * (magnitude(xy) * down * Real(limit.inverse)) >
               min(xx, yy) * (max(xx, yy) * down * Real(limit.cosine)) &&
           min(xx, yy) >= Real(kLeastRowSquare<V>);
  }

  // Of the smaller rotation.
  HWY_INLINE V tangent() const {
    const V coupling = xy * (down + down);
    const Real gap = (yy - xx) * down;
    return coupling * (Real(1) / (gap + copy_sign(sqrt(add_abs2(coupling, gap * gap)), gap)));
  }

  // Whether the rows were so far from orthogonal, or turn so far, that they may spoil another pair.
  HWY_INLINE MaskOf<V> is_coarse(const V& tangent) const {
    const CosineLimit<ScalarOf<V>> coarse(std::sqrt(Limits<V>::epsilon()));
    return exceeds(coarse) || magnitude(tangent) > Real(coarse.cosine);
  }

  Real xx, yy;
  V xy;
  Real down;
};

// A long row may have to turn a short one by an angle that is lost on rows of like length.
template <Number V>
HWY_INLINE MaskOf<V> is_felt_by_unit_rows(const V& sine) {
  return magnitude(sine) > RealOf<V>(Limits<V>::epsilon() / 8);
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
