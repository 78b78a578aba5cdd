// QR of a 2x2 matrix, one matrix a lane. Its one reflector is [c s; s -c], where (c, s) is the first column
// divided by R[0][0]. No square of the second column is formed, so only the first needs scaling.
#if defined(SHEAF_QR_LANE_2X2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANE_2X2_INL_H
#undef SHEAF_QR_LANE_2X2_INL_H
#else
#define SHEAF_QR_LANE_2X2_INL_H
#endif

#include "qr/lane_kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <IsPack V>
HWY_INLINE void qr_2x2(Matrix<V> a, Matrix<V> q) {
  const Scale<V> scale(scan<LargestPower>(a.block(0, 0, 2, 1)));
  const V poison = mul_add(a(0, 1), V(0), mul_add(a(1, 1), V(0), scale.poison));
  const V head = a(0, 0) * scale.down;
  const V tail = mul_add(a(1, 0), scale.down, poison);
  const MaskOf<V> stays = tail == V(0);
  const V beta = copy_sign(sqrt(mul_add(head, head, tail * tail)), -head);
  const V inverse = V(1) / beta;
  const V cosine = select(stays, V(1), head * inverse);
  const V sine = keep_if(!stays, tail * inverse);
  q(0, 0) = cosine;
  q(0, 1) = q(1, 0) = sine;
  q(1, 1) = select(stays, V(1), -cosine);

  const V top = a(0, 1);
  a(0, 0) = select(stays, a(0, 0), beta * scale.up);
  a(1, 0) = poison;
  a(0, 1) = mul_add(cosine, top, sine * a(1, 1));
  a(1, 1) = mul_add(sine, top, q(1, 1) * a(1, 1));
}

// In the two stages of LaneQr.
template <IsPack V>
class LaneQr2x2 {
  using Job = QrJob<ScalarOf<V>>;

 public:
  HWY_INLINE LaneQr2x2(Scratch& scratch, const Job& /*job*/) : q_(scratch, 2, 2), r_(scratch, 2, 2) {}

  HWY_INLINE void start(const Job& job, int64_t index) {
    load_tile(job.a, index, r_.view());
    qr_2x2(r_.view(), q_.view());
  }

  HWY_INLINE void finish(const Job& job, int64_t index, Matrix<V> /*room*/) {
    store_factors(job, index, q_.view(), r_.view());
  }

  HWY_INLINE void take(LaneQr2x2& other) {
    copy(other.q_.view(), q_.view());
    copy(other.r_.view(), r_.view());
  }

 private:
  Tile<V, 2> q_, r_;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
