// Householder QR of a few columns, one matrix a lane.
//
// A step needs only the dot products of the first column's tail with every column: its own gives the
// reflector, and the others the weights. One pass over the rows subtracts, and sums the next step's.
#if defined(SHEAF_QR_LANES_PANEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_PANEL_INL_H
#undef SHEAF_QR_LANES_PANEL_INL_H
#else
#define SHEAF_QR_LANES_PANEL_INL_H
#endif

#include "qr/lanes/reflectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

template <int kWidth, IsPack V>
HWY_INLINE void add_tail_row(const V* row, V* dots) {
  dots[0] = V(add_abs2(row[0], real(dots[0])));
  SHEAF_UNROLLED_FOR(int c = 1; c < kWidth; ++c) dots[c] = conj_mul_add(row[0], row[c], dots[c]);
}

// The dot products for the first step of kWidth columns.
template <int kWidth, IsPack V>
HWY_INLINE void take_tail_dots(const Matrix<V> x, V* dots) {
  V sums[kWidth];
  SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sums[c] = V(0);
  SHEAF_FOR (int64_t i = 1; i < x.rows; ++i) {
    V row[kWidth];
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) row[c] = x(i, c);
    add_tail_row<kWidth>(row, sums);
  }
  SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) dots[c] = sums[c];
}

// Makes h's first reflector, applies it to the kWidth - 1 columns after its own, and replaces `dots` by those
// of the next step. Returns beta.
template <int kWidth, IsPack V, int kOrder>
HWY_INLINE RealOf<V> take_step(const LaneReflectors<V, kOrder> h, V* dots) {
  const Matrix<V> x = h.vectors;
  const RealOf<V> beta = make_reflector(h, 0, real(dots[0]), [&]() SHEAF_INLINE_LAMBDA {
    take_tail_dots<kWidth>(x, dots);
    return real(dots[0]);
  });
  if constexpr (kWidth > 1) {
    if (h.count() == 0) return beta;
    V weights[kWidth - 1];
    V sums[kWidth - 1];
    const V head = x(0, 0);
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth - 1; ++c) {
      weights[c] = conj_mul_add(head, x(0, c + 1), dots[c + 1]) * conj(h.tau(0));
      x(0, c + 1) = neg_mul_add(head, weights[c], x(0, c + 1));
      sums[c] = V(0);
    }
    const auto update_row = [&](int64_t i, bool is_tail) SHEAF_INLINE_LAMBDA {
      const V v = x(i, 0);
      V row[kWidth - 1];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth - 1; ++c)
      x(i, c + 1) = row[c] = neg_mul_add(v, weights[c], x(i, c + 1));
      if (is_tail) add_tail_row<kWidth - 1>(row, sums);
    };
    if (x.rows > 1) update_row(1, false);
    SHEAF_FOR (int64_t i = 2; i < x.rows; ++i) update_row(i, true);
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth - 1; ++c) dots[c] = sums[c];
  }
  return beta;
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
