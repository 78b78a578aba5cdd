// The SVD of an upper bidiagonal matrix by implicitly shifted QR sweeps, one matrix a lane (Golub and Kahan,
// 1965; Golub and Reinsch, 1970).
//
// A sweep runs down to the last row that is unreduced in any lane. Each lane takes its shift from its own
// last unreduced block, so lanes converge at their own pace. Where a lane has split, the chase starts afresh,
// and where it has converged the rotations are exactly the identity: its bits do not depend on its
// neighbours.
#if defined(SHEAF_SVD_LANES_BIDIAGONAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANES_BIDIAGONAL_INL_H
#undef SHEAF_SVD_LANES_BIDIAGONAL_INL_H
#else
#define SHEAF_SVD_LANES_BIDIAGONAL_INL_H
#endif

#include "svd/lanes/laguerre-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// The rotation that takes (f, g) to (r, 0); exactly the identity if g is zero.
template <IsPack V>
struct Rotation {
  V cosine, sine;

  // Floats divide by the root, which is quick for them and errs less. For doubles the root and one division
  // run side by side.
  HWY_INLINE Rotation(const V& f, const V& g) {
    const V square = mul_add(f, f, g * g);
    const MaskOf<V> rotates = min(square, abs(g)) >= V(Limits<V>::min());
    constexpr bool kDivides = sizeof(ScalarOf<V>) == sizeof(float);
    const V inverse_square = V(1) / square;
    const V root = sqrt(square);
    cosine = select(rotates, kDivides ? f / root : (f * inverse_square) * root, V(1));
    sine = keep_if(rotates, kDivides ? g / root : (g * inverse_square) * root);
  }

  HWY_INLINE V first_of(const V& x, const V& y) const { return mul_add(cosine, x, sine * y); }

  HWY_INLINE void apply(V& x, V& y) const {
    const V first = first_of(x, y);
    y = neg_mul_add(sine, x, cosine * y);
    x = first;
  }

  // Rotates columns j and j + 1 of a matrix that may be absent.
  HWY_INLINE void apply_to_columns(Matrix<V> x, int64_t j) const {
    SHEAF_FOR (int64_t i = 0; i < x.rows; ++i) apply(x(i, j), x(i, j + 1));
  }

  // Rotates (0, y), and returns the first.
  HWY_INLINE V apply_to_zero(V& y) const {
    const V x = sine * y;
    y = cosine * y;
    return x;
  }
};

template <IsPack V, int kOrder>
class Bidiagonal {
 public:
  HWY_INLINE Bidiagonal(Scratch& scratch, int64_t order)
      : entries_(scratch, order, 2), negligible_square_(0) {}

  HWY_INLINE V* diagonal() const { return &entries_.view()(0, 0); }
  HWY_INLINE V* superdiagonal() const { return &entries_.view()(0, 1); }

  // Leaves the singular values, with signs and unsorted, on the diagonal, and turns the columns of `u` and
  // `v` to match; either may be absent. Returns the lanes that did not converge.
  SHEAF_INLINE_IF_FIXED MaskOf<V> diagonalize(Matrix<V> u, Matrix<V> v, const MaskOf<V>& finite) {
    const V up = normalize(finite);
    int64_t sweeps_left = kMostSweepsPerValue * order();
    MaskOf<V> failed = no_lanes<V>();
    SHEAF_FOR (int64_t last = order() - 1; last > 0; --last) {
      for (; sweeps_left > 0 && any(is_significant(superdiagonal()[last - 1])); --sweeps_left) {
        const bool is_first = last == order() - 1 && sweeps_left == kMostSweepsPerValue * order();
        sweep(last, is_first, u, v);
      }
      failed = failed || is_significant(superdiagonal()[last - 1]);
    }
    scale_columns(column_major(diagonal(), order(), 1), FactorsOf<V>::all(up));
    return failed;
  }

 private:
  // About two are usual. A matrix that needs more than this goes to LAPACK.
  static constexpr int64_t kMostSweepsPerValue = 10;

  // The first value takes about four sweeps, and two from a good shift. Past this order the polynomial nears
  // the ends of a float's range.
  static_assert(tuning::kLargestLaguerreOrder <= 8);

  // With the largest entry near this, the sixth power of any significant one is in a float's range.
  static constexpr ScalarOf<V> kHeadroom = 4096;

  HWY_INLINE int64_t order() const { return entries_.view().rows; }
  HWY_INLINE MaskOf<V> is_significant(const V& x) const { return x * x > negligible_square_; }

  // Scales the largest entry to about kHeadroom, and clears the lanes that are not finite. Returns the way
  // back.
  HWY_INLINE V normalize(const MaskOf<V>& finite) {
    superdiagonal()[order() - 1] = V(0);
    Matrix<V> both = entries_.view();
    const Scale<V> scale(keep_if(finite, largest_in(both)));
    V largest(0);
    SHEAF_FOR (int64_t j = 0; j < both.columns; ++j) {
      SHEAF_FOR (int64_t i = 0; i < both.rows; ++i) {
        both(i, j) = keep_if(finite, both(i, j) * scale.down * V(kHeadroom));
        largest = max(largest, both(i, j) * both(i, j));
      }
    }
    negligible_square_ = largest * V(Limits<V>::epsilon() * Limits<V>::epsilon());
    return scale.up * V(1 / kHeadroom);
  }

  // Zeroes what is negligible, and returns the shift of B^T B: Wilkinson's, from the last unreduced block
  // [a b; 0 c], or for the first sweep of a matrix that has not split, the smallest eigenvalue. A zero on the
  // diagonal would stop a shifted chase, and one sweep without a shift removes it.
  HWY_INLINE V choose_shift(int64_t last, bool is_first) {
    V* const d = diagonal();
    V* const e = superdiagonal();
    V a = d[0];
    V b = e[0];
    V c = d[1];
    MaskOf<V> singular = no_lanes<V>();
    MaskOf<V> unreduced = !singular;
    SHEAF_FOR (int64_t i = 0; i < last; ++i) {
      const MaskOf<V> live = is_significant(e[i]);
      const MaskOf<V> upper_is_zero = live && d[i] * d[i] <= negligible_square_;
      const MaskOf<V> lower_is_zero = live && d[i + 1] * d[i + 1] <= negligible_square_;
      singular = singular || upper_is_zero || lower_is_zero;
      unreduced = unreduced && live;
      if (i > 0) {
        a = select(live, d[i], a);
        b = select(live, e[i], b);
        c = select(live, d[i + 1], c);
      }
      e[i] = keep_if(live, e[i]);
      d[i] = keep_if(!upper_is_zero, d[i]);
      d[i + 1] = keep_if(!lower_is_zero, d[i + 1]);
    }
    const V coupling = (b * c) * (b * c);
    const V half_gap = mul_add(a - c, a + c, b * b) * V(0.5);
    const V root = copy_sign(sqrt(mul_add(half_gap, half_gap, coupling)), half_gap);
    V shift = c * c - coupling / (half_gap + root);
    if (is_first && order() > 2 && order() <= tuning::kLargestLaguerreOrder) {
      constexpr ScalarOf<V> kUp = 2 * kHeadroom;
      const V estimate = smallest_eigenvalue(d, e, order(), V(1 / kUp));
      shift = select(unreduced, estimate * V(kUp * kUp), shift);
    }
    return keep_if(!singular, shift);
  }

  // (f, g) is the entry to keep and the bulge to remove: in row i - 1 for the right rotation, then in column
  // i for the left one. A chase starts from the first column of B^T B - shift, or without a shift from B's
  // row.
  HWY_INLINE void sweep(int64_t last, bool is_first, Matrix<V> u, Matrix<V> v) {
    const V shift = choose_shift(last, is_first);
    V f(0);
    V g(0);
    V d = diagonal()[0];
    V e = superdiagonal()[0];
    SHEAF_FOR (int64_t i = 0; i < last; ++i) {
      const MaskOf<V> continues = mul_add(f, f, g * g) > negligible_square_;
      const V lead = select(shift == V(0), V(1), d);
      f = i == 0 ? lead * d - shift : select(continues, f, lead * d - shift);
      g = i == 0 ? lead * e : select(continues, g, lead * e);
      V below = diagonal()[i + 1];
      // The left rotation needs only the direction of what the right one leaves, so it does not wait for it.
      const Rotation<V> by_right(f, g);
      const Rotation<V> by_left(mul_add(f, d, g * e), g * below);
      if (i > 0) superdiagonal()[i - 1] = keep_if(continues, by_right.first_of(f, g));
      by_right.apply(d, e);
      diagonal()[i] = by_left.first_of(d, by_right.apply_to_zero(below));

      f = e;
      d = below;
      e = superdiagonal()[i + 1];
      by_left.apply(f, d);
      g = by_left.apply_to_zero(e);
      by_right.apply_to_columns(v, i);
      by_left.apply_to_columns(u, i);
    }
    superdiagonal()[last - 1] = f;
    diagonal()[last] = d;
  }

  Tile<V, kOrder, 2> entries_;  // the diagonal, and the superdiagonal with a zero after it
  V negligible_square_;
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
