// The SVD of an upper bidiagonal matrix by implicitly shifted QR sweeps, one matrix a lane (Golub and Kahan,
// 1965; Golub and Reinsch, 1970).
//
// A sweep runs over the rows that are unreduced in any lane. Each lane takes its shift from its own last
// unreduced block, so lanes converge at their own pace. Where a lane has split, the chase starts afresh, and
// where it has converged the rotations are exactly the identity: its bits do not depend on its neighbours.
#if defined(SHEAF_SVD_LANE_BIDIAGONAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANE_BIDIAGONAL_INL_H
#undef SHEAF_SVD_LANE_BIDIAGONAL_INL_H
#else
#define SHEAF_SVD_LANE_BIDIAGONAL_INL_H
#endif

#include <algorithm>

#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <IsPack V>
struct Rotation {
  V cosine, sine;
};

// Chooses the rotation that takes (f, g) to (r, 0), and returns r. The root and the division run side by
// side.
template <IsPack V>
HWY_INLINE V make_rotation(const V& f, const V& g, Rotation<V>& rotation) {
  const V square = mul_add(f, f, g * g);
  const MaskOf<V> rotates = min(square, abs(g)) >= V(Limits<V>::min());
  const V safe = max(square, V(Limits<V>::min()));
  const V length = sqrt(safe);
  const V inverse = length * (V(1) / safe);
  rotation.cosine = select(rotates, f * inverse, V(1));
  rotation.sine = keep_if(rotates, g * inverse);
  return select(rotates, length, f);
}

// Rotates columns i and i + 1 by rotations[i], for each i in [first, last), in kRows rows from `row` on.
template <int kRows, IsPack V>
HWY_INLINE void rotate_rows(Matrix<V> x, int64_t row, const Rotation<V>* rotations, int64_t first,
                            int64_t last) {
  V left[kRows];
  for (int r = 0; r < kRows; ++r) left[r] = x(row + r, first);
  for (int64_t i = first; i < last; ++i) {
    const V cosine = rotations[i].cosine;
    const V sine = rotations[i].sine;
    for (int r = 0; r < kRows; ++r) {
      const V right = x(row + r, i + 1);
      x(row + r, i) = mul_add(cosine, left[r], sine * right);
      left[r] = neg_mul_add(sine, left[r], cosine * right);
    }
  }
  for (int r = 0; r < kRows; ++r) x(row + r, last) = left[r];
}

template <IsPack V>
HWY_INLINE void rotate_columns(Matrix<V> x, const Rotation<V>* rotations, int64_t first, int64_t last) {
  constexpr int kRowsAtOnce = std::max(1, 4 / Traits<V>::kWays);  // enough to hide a multiply-add's latency
  if (!x) return;
  int64_t row = 0;
  for (; row + kRowsAtOnce <= x.rows; row += kRowsAtOnce)
    rotate_rows<kRowsAtOnce>(x, row, rotations, first, last);
  for (; row < x.rows; ++row) rotate_rows<1>(x, row, rotations, first, last);
}

template <IsPack V>
class Bidiagonal {
 public:
  Bidiagonal(Scratch& scratch, int64_t order)
      : order_(order),
        d_(scratch.take<V>(2 * order)),
        e_(d_ + order),
        left_(scratch.take<Rotation<V>>(2 * order)),
        right_(left_ + order) {}

  V* diagonal() const { return d_; }
  V* superdiagonal() const { return e_; }

  // Leaves the singular values, with signs and unsorted, on the diagonal, and turns the columns of `u` and
  // `v` to match; either may be absent. Returns the lanes that did not converge.
  MaskOf<V> diagonalize(Matrix<V> u, Matrix<V> v, const V& poison) {
    const V up = normalize(poison);
    Sweep sweep;
    sweep.first = 0;
    sweep.last = order_ - 1;
    plan(sweep);
    for (int64_t sweeps = 0; sweep.first < sweep.last && sweeps < kMostSweepsPerValue * order_; ++sweeps) {
      chase(sweep);
      const int64_t first = sweep.first;
      const int64_t last = sweep.last;
      plan(sweep);  // early, so that its root and division overlap the rotations
      rotate_columns(u, left_, first, last);
      rotate_columns(v, right_, first, last);
    }
    for (int64_t i = 0; i < order_; ++i) d_[i] = d_[i] * up;
    return sweep.unreduced;
  }

 private:
  // About two are usual. A matrix that needs more than this goes to LAPACK.
  static constexpr int64_t kMostSweepsPerValue = 10;

  struct Sweep {
    int64_t first, last;  // the superdiagonal is zero outside [first, last) in every lane
    V shift;              // of B^T B
    MaskOf<V> singular;   // an unreduced block has a zero on its diagonal
    MaskOf<V> unreduced;
  };

  // Scales the largest entry to about 1, so that fourth powers of entries above the tolerance stay in range.
  // Returns the way back.
  V normalize(const V& poison) {
    e_[order_ - 1] = V(0);
    V largest(0);
    for (int64_t i = 0; i < order_; ++i) largest = max(largest, max(abs(d_[i]), abs(e_[i])));
    const MaskOf<V> finite = poison == V(0);
    const Scale<V> scale(keep_if(finite, leading_power(largest)));
    for (int64_t i = 0; i < 2 * order_; ++i) d_[i] = keep_if(finite, d_[i] * scale.down);
    const V tolerance = keep_if(finite, largest * scale.down * V(Limits<V>::epsilon()));
    negligible_square_ = tolerance * tolerance;
    return scale.up;
  }

  // Zeroes what is negligible and narrows the range. The shift is Wilkinson's, from the last unreduced 2x2
  // block [a b; 0 c]. A zero on the diagonal would stop a shifted chase; one sweep without a shift removes
  // it.
  HWY_INLINE void plan(Sweep& sweep) {
    V a(1);
    V b(0);
    V c(1);
    MaskOf<V> singular = V(0) > V(0);
    int64_t first = sweep.last;
    int64_t last = 0;
    for (int64_t i = sweep.first; i < sweep.last; ++i) {
      const MaskOf<V> live = e_[i] * e_[i] > negligible_square_;
      e_[i] = keep_if(live, e_[i]);
      const MaskOf<V> upper_zero = live && d_[i] * d_[i] <= negligible_square_;
      const MaskOf<V> lower_zero = live && d_[i + 1] * d_[i + 1] <= negligible_square_;
      d_[i] = keep_if(!upper_zero, d_[i]);
      d_[i + 1] = keep_if(!lower_zero, d_[i + 1]);
      singular = singular || upper_zero || lower_zero;
      a = select(live, d_[i], a);
      b = select(live, e_[i], b);
      c = select(live, d_[i + 1], c);
      const bool any_live = any(live);
      first = any_live ? std::min(first, i) : first;
      last = any_live ? i + 1 : last;
    }
    const V coupling = (b * c) * (b * c);
    const V half_gap = mul_add(a - c, a + c, b * b) * V(0.5);
    const V root = copy_sign(sqrt(mul_add(half_gap, half_gap, coupling)), half_gap);
    sweep.first = first;
    sweep.last = last;
    sweep.unreduced = abs(b) > V(0);
    sweep.singular = singular;
    sweep.shift = keep_if(sweep.unreduced && !singular, c * c - coupling / (half_gap + root));
  }

  // (f, g) is the entry to keep and the bulge to remove: in row i - 1 for the right rotation, then in column
  // i for the left one.
  HWY_INLINE void chase(const Sweep& sweep) {
    V f(0);
    V g(0);
    V d = d_[sweep.first];
    V e = e_[sweep.first];
    for (int64_t i = sweep.first; i < sweep.last; ++i) {
      const MaskOf<V> continues = mul_add(f, f, g * g) > negligible_square_;
      const V lead = select(sweep.singular, V(1), d);
      f = select(continues, f, lead * d - sweep.shift);
      g = select(continues, g, lead * e);
      Rotation<V>& right = right_[i];
      const V above = make_rotation(f, g, right);

      f = mul_add(right.cosine, d, right.sine * e);
      g = right.sine * d_[i + 1];
      const V beside = neg_mul_add(right.sine, d, right.cosine * e);
      const V below = right.cosine * d_[i + 1];
      Rotation<V>& left = left_[i];
      const V diagonal = make_rotation(f, g, left);

      f = mul_add(left.cosine, beside, left.sine * below);
      g = left.sine * e_[i + 1];
      d = neg_mul_add(left.sine, beside, left.cosine * below);
      e = left.cosine * e_[i + 1];
      if (i > sweep.first) e_[i - 1] = keep_if(continues, above);
      d_[i] = diagonal;
    }
    e_[sweep.last - 1] = f;
    d_[sweep.last] = d;
  }

  int64_t order_;
  V* d_;
  V* e_;  // one longer than the superdiagonal, and zero there
  Rotation<V>* left_;
  Rotation<V>* right_;
  V negligible_square_;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
