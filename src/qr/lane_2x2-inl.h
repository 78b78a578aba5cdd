// QR of a 2x2 matrix, one matrix a lane. Its one reflector is [c s; s -c], where (c, s) is the first column
// divided by R[0][0]. No square of the second column is formed, so only the first needs scaling.
#if defined(SHEAF_QR_LANE_2X2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANE_2X2_INL_H
#undef SHEAF_QR_LANE_2X2_INL_H
#else
#define SHEAF_QR_LANE_2X2_INL_H
#endif

#include <algorithm>

#include "qr/job.h"
#include "qr/signs-inl.h"
#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// A tile whose root is under way.
template <IsPack V>
struct Started2x2 {
  V head, tail;  // the first column, scaled; the tail is NaN if any entry is not finite
  V beta, up;
  V top, bottom;  // the second column

  HWY_INLINE void start(const QrJob<ScalarOf<V>>& job, int64_t index) {
    Tile<V, 2> tile;
    const Matrix<V> a = tile.view();
    load_tile(job.a, index, a);
    const Scale<V> scale(scan<LargestPower>(a.block(0, 0, 2, 1)));
    top = a(0, 1);
    bottom = a(1, 1);
    head = a(0, 0) * scale.down;
    tail = mul_add(a(1, 0), scale.down, mul_add(top, V(0), mul_add(bottom, V(0), scale.poison)));
    beta = copy_sign(sqrt(mul_add(head, head, tail * tail)), -head);
    up = scale.up;
  }

  HWY_INLINE void form(Matrix<V> q, Matrix<V> r) const {
    const MaskOf<V> stays = tail == V(0);
    const V cosine = select(stays, V(1), head / beta);
    const V sine = keep_if(!stays, tail / beta);
    q(0, 0) = cosine;
    q(0, 1) = q(1, 0) = sine;
    q(1, 1) = select(stays, V(1), -cosine);
    r(0, 0) = select(stays, head, beta) * up;
    r(1, 0) = tail - tail;
    r(0, 1) = mul_add(cosine, top, sine * bottom);
    r(1, 1) = mul_add(sine, top, q(1, 1) * bottom);
  }
};

// Each branch has its own stores: were they to meet, the compiler would shuffle the tiles between registers.
template <IsPack V>
HWY_INLINE void store_2x2(const QrJob<ScalarOf<V>>& job, int64_t index, Matrix<V> q, Matrix<V> r) {
  if (job.positive) {
    make_diagonal_positive(q, r);
    store_tile(q, job.q, index);
    store_tile(r, job.r, index);
  } else {
    store_tile(q, job.q, index);
    store_tile(r, job.r, index);
  }
}

// A tile is stored only after the next has started, so that the divisions hide behind its loads, and its root
// behind the stores.
template <IsPack V>
HWY_INLINE void qr_2x2_tiles(QrJob<ScalarOf<V>> job) {
  Started2x2<V> tile;
  tile.start(job, 0);
  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    Tile<V, 2> q;
    Tile<V, 2> r;
    tile.form(q.view(), r.view());
    tile.start(job, std::min(index + kLanes<V>, job.count - kLanes<V>));
    store_2x2(job, index, q.view(), r.view());
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
