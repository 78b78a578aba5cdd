// Determinants up to 4x4 in closed form, one matrix a lane. It needs a fused multiply-add.
//
// Plain cofactors lose every digit when rows are nearly parallel. Kahan's 2x2 determinant is right to 1.5 ulp
// (Jeannerod, Louvet and Muller, 2013), and a minor is at most s1 s2, so a 3x3 expansion over such minors
// errs by about eps s1^2 s2, as LU does. A 4x4 matrix first takes one pivoted step.
#if defined(SHEAF_DET_LANE_CLOSED_FORM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_CLOSED_FORM_INL_H
#undef SHEAF_DET_LANE_CLOSED_FORM_INL_H
#else
#define SHEAF_DET_LANE_CLOSED_FORM_INL_H
#endif

#include "det/lane_kernel-inl.h"
#include "simd/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Of the last two rows in columns j and k. The second product's rounding error is recovered exactly.
template <IsPack V>
HWY_INLINE V lower_minor(Matrix<V> a, int64_t j, int64_t k) {
  const int64_t i = a.rows - 2;
  const V product = a(i, k) * a(i + 1, j);
  return neg_mul_add(a(i, k), a(i + 1, j), product) - neg_mul_add(a(i, j), a(i + 1, k), product);
}

template <int kOrder, IsPack V>
HWY_INLINE V closed_form(Matrix<V> a) {
  if constexpr (kOrder == 2) {
    return lower_minor(a, 0, 1);
  } else if constexpr (kOrder == 3) {
    const V first = a(0, 0) * lower_minor(a, 1, 2);
    return mul_add(a(0, 2), lower_minor(a, 0, 1), neg_mul_add(a(0, 1), lower_minor(a, 0, 2), first));
  } else {
    MaskOf<V> is_pivot[kOrder];
    const V pivot = eliminate_first<1>(a, is_pivot);
    return pivot * closed_form<kOrder - 1>(a.block(1, 1, kOrder - 1, kOrder - 1));
  }
}

// Out of line, and loading again, so that the usual case keeps nothing for it.
template <IsPack V, int kOrder>
HWY_NOINLINE void reload_and_redo(const DetJob<ScalarOf<V>>& job, int64_t index, MaskOf<V> tiny) {
  V entries[kOrder * kOrder];
  Matrix<V> a = column_major(entries, kOrder, kOrder);
  load_tile(job.a, index, a);
  redo_untrusted(job, index, tiny, a, Scale<V>(largest_power(a)));
}

// There are no pivots, so this cannot flush.
template <IsPack V, int kOrder>
HWY_INLINE void closed_form_tiles(const DetJob<ScalarOf<V>>& shared_job) {
  // The lanes read in an order that the hardware's prefetcher follows badly. This is about the latency of
  // memory times one core's bandwidth.
  constexpr int64_t kAheadBytes = 4096;
  auto job = shared_job;  // a copy that no store can alias
  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    V entries[kOrder * kOrder];
    Matrix<V> a = column_major(entries, kOrder, kOrder);
    prefetch(job.a.data + index * job.a.step, kAheadBytes, sizeof(entries));
    load_tile(job.a, index, a);
    const Scale<V> scale(largest_power(a));
    multiply(a, scale.down);
    const V scaled = closed_form<kOrder>(a);

    if (job.det) {
      V det = scaled;  // each factor moves it towards the result, so none leaves the range early
      SHEAF_FOR (int k = 1; k < kOrder; ++k) det = det * scale.up;
      store_scalars(mul_add(det, scale.up, scale.poison), job.det, index);
    } else {
      PivotProduct<V> product(kOrder, scale);
      product.multiply(scaled);
      store_sign_and_log(product, job, index);
    }
    const MaskOf<V> tiny = abs(scaled) + scale.poison < V(kTinyPivot<V>);
    if (any(tiny)) reload_and_redo<V, kOrder>(shared_job, index, tiny);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
