// QR of a real 2x2 matrix, one matrix a lane. Q is its one reflector. No square of the second column is
// formed, so only the first needs scaling.
#if defined(SHEAF_QR_LANES_2X2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_2X2_INL_H
#undef SHEAF_QR_LANES_2X2_INL_H
#else
#define SHEAF_QR_LANES_2X2_INL_H
#endif

#include <algorithm>

#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// A tile whose root and division are under way.
template <IsRealPack V>
class Qr2x2 {
 public:
  HWY_INLINE void start(const Stack<const ScalarOf<V>>& stack) {
    V entries[4];
    const Matrix<V> a = column_major(entries, 2, 2);
    copy(stack, a);
    const V largest = larger(abs(a(0, 0)), abs(a(1, 0)));
    const Scale<V> scale(largest);
    top_ = a(0, 1);
    bottom_ = a(1, 1);
    mark_ = mul_add(top_, V(0), mul_add(bottom_, V(0), nan_unless_finite(largest)));
    scale_columns(a.column(0), FactorsOf<V>::all(scale.down));
    const auto measure = [&]() SHEAF_INLINE_LAMBDA { return a(1, 0) * a(1, 0); };
    const Householder<V> h = make_householder(a.column(0), measure(), measure);
    head_ = h.head;
    tail_ = a(1, 0);
    tau_ = h.tau;
    diagonal_ = mul_add(h.beta, scale.up, mark_);
  }

  HWY_INLINE void form(const Matrix<V>& q, const Matrix<V>& r) const {
    const V tau = tau_ + mark_;
    q(0, 0) = neg_mul_add(tau * head_, head_, V(1));
    q(0, 1) = q(1, 0) = neg_mul_add(tau * head_, tail_, V(0));
    q(1, 1) = neg_mul_add(tau * tail_, tail_, V(1));
    r(0, 0) = diagonal_;
    r(1, 0) = mark_;
    r(0, 1) = mul_add(q(0, 0), top_, q(1, 0) * bottom_);
    r(1, 1) = mul_add(q(0, 1), top_, q(1, 1) * bottom_);
  }

 private:
  V head_, tail_, tau_, diagonal_;
  V top_, bottom_;  // the second column
  V mark_;
};

// A tile is stored only after the next has started, so that the root and the division hide behind the stores.
template <IsRealPack V, bool kPositive>
void run_2x2(const Run& run, const batch::Problem& /*problem*/) {
  const Job<ScalarOf<V>> job(run);
  Qr2x2<V> tile;
  tile.start(job.a);
  for (int64_t index = 0, count = run.count; index < count; index += kLanes<V>) {
    V entries[2][4];
    const Matrix<V> q = column_major(entries[0], 2, 2);
    const Matrix<V> r = column_major(entries[1], 2, 2);
    tile.form(q, r);
    tile.start(job.a.from(std::min(index + kLanes<V>, count - kLanes<V>)));
    SHEAF_FOR (int j = 0; j < (kPositive ? 2 : 0); ++j) {
      const V sign = r(j, j);
      SHEAF_FOR (int i = 0; i < 2; ++i) q(i, j) = times_sign(q(i, j), sign);
      SHEAF_FOR (int k = j; k < 2; ++k) r(j, k) = times_sign(r(j, k), sign);
    }
    if (job.q) copy(q, job.q.from(index));
    if (job.r) copy(r, job.r.from(index));
  }
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
