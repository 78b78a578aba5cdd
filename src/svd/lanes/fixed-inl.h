// The methods for matrices up to 4x4. Past that, unrolling gains too little for its code.
#if defined(SHEAF_SVD_LANES_FIXED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANES_FIXED_INL_H
#undef SHEAF_SVD_LANES_FIXED_INL_H
#else
#define SHEAF_SVD_LANES_FIXED_INL_H
#endif

#include "dense/plan-inl.h"
#include "svd/lanes/svd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// The SVD of a real 2x2 matrix in closed form (Blinn, "Consider the lowly 2x2 matrix", 1996).
//
// As a map of the complex plane, A is x -> p x + q conj(x): a rotation plus a reflection. Its singular values
// are |p| + |q| and |p| - |q|. U turns by the angle halfway between those of p and q, and W by that less p's.
template <IsRealPack V>
class Svd2x2 : public LaneInput<V, 2> {
 public:
  HWY_INLINE Svd2x2(Engine& engine, const Shape& shape) : LaneInput<V, 2>(engine, shape) {}

  HWY_INLINE MaskOf<V> is_graded() const { return no_lanes<V>(); }

  HWY_INLINE MaskOf<V> factor(const Matrix<V>& u, const Matrix<V>& w) {
    this->scale_to_one();
    const Matrix<V> a = this->a_.view();
    const Direction p(a(0, 0) + a(1, 1), a(1, 0) - a(0, 1));
    const Direction q(a(0, 0) - a(1, 1), a(1, 0) + a(0, 1));
    values_[0] = (p.length + q.length) * V(0.5);
    // The determinant keeps the digits of a small value, at any scale of rows and columns. The difference of
    // the lengths would lose them.
    det_ = neg_mul_add(a(0, 1), a(1, 0), a(0, 0) * a(1, 1)) + V(0);
    values_[1] = min(abs(det_) / max(values_[0], V(Limits<V>::min())), values_[0]);
    if (!u) return no_lanes<V>();

    // The bisector of two unit vectors is along their sum, and across their difference. The longer one is
    // used.
    const MaskOf<V> acute = mul_add(p.cosine, q.cosine, p.sine * q.sine) >= V(0);
    const Direction half(select(acute, p.cosine + q.cosine, q.sine - p.sine),
                         select(acute, p.sine + q.sine, p.cosine - q.cosine));
    set_rotation(u, half.cosine, half.sine);
    set_rotation(w, mul_add(half.cosine, p.cosine, half.sine * p.sine),
                 neg_mul_add(half.cosine, p.sine, half.sine * p.cosine));
    pass_sign_to_column(det_, w, 1);
    return no_lanes<V>();
  }

  HWY_INLINE V* values() { return values_; }
  HWY_INLINE void make_rotations(const Matrix<V>& u, const Matrix<V>& w) {
    turn_into_rotations(V(1), det_, u, values_, w);
  }

 private:
  struct Direction {
    V length, cosine, sine;

    // A vector too short to square points anywhere.
    HWY_INLINE Direction(const V& x, const V& y) {
      const V square = mul_add(x, x, y * y);
      const MaskOf<V> has_angle = square > V(kTinySquare<V>);
      length = sqrt(square);
      const V inverse = V(1) / length;
      cosine = select(has_angle, x * inverse, V(1));
      sine = keep_if(has_angle, y * inverse);
    }
  };

  HWY_INLINE void set_rotation(const Matrix<V>& x, const V& cosine, const V& sine) const {
    const V mark = this->scales_.mark();
    x(0, 0) = x(1, 1) = cosine + mark;
    x(1, 0) = sine + mark;
    x(0, 1) = mark - sine;
  }

  V values_[2];
  V det_{0};
};

// `make(std::type_identity<Method>())` for the method of this order, or a null kernel. Real ones have two
// vectors in flight.
template <class T, class Make>
Kernel kernel_of_fixed_method(const Shape& shape, const Make& make) {
  using V = PackOf<T, 2 / kParts<T>>;
  if (shape.rows != shape.columns) return {};
  if constexpr (IsReal<T>) {
    if (shape.rows == 2) return kernel_of<V>(make(std::type_identity<Svd2x2<V>>()));
  }
  constexpr int kLeast = IsReal<T> ? 3 : 2;
  constexpr int kMost = IsReal<T> ? 4 : 2;
  return kernel_of_order<kLeast, kMost>(
      shape.rows, [&](auto order) { return kernel_of<V>(make(std::type_identity<LaneSvd<V, order>>())); });
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
