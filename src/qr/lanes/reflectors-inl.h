// Products of Householder reflectors, one matrix a lane.
#if defined(SHEAF_QR_LANES_REFLECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_REFLECTORS_INL_H
#undef SHEAF_QR_LANES_REFLECTORS_INL_H
#else
#define SHEAF_QR_LANES_REFLECTORS_INL_H
#endif

#include <algorithm>

#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Reflector k acts on rows k and beyond, and its vector is column k of `vectors` from the diagonal down.
template <IsPack V>
struct LaneReflectors {
  Matrix<V> vectors;
  V* tau;

  // A real reflector of the last row alone is the identity.
  HWY_INLINE int64_t count() const { return std::min(vectors.rows - (IsReal<V> ? 1 : 0), vectors.columns); }
};

// A sum of conj(x) y. One that is split alternates between two partial sums, which halves its latency.
template <IsPack V, bool kSplit>
struct Dot {
  V parts[kSplit ? 2 : 1];

  HWY_INLINE void start(const V& first) {
    parts[0] = V(0);
    parts[kSplit] = first;
  }

  HWY_INLINE void add(const V& x, const V& y) {
    const V sum = conj_mul_add(x, y, parts[0]);
    parts[0] = parts[kSplit];
    parts[kSplit] = sum;
  }

  HWY_INLINE V total() const { return kSplit ? parts[0] + parts[kSplit] : parts[0]; }
};

// Turns column k into reflector k, and returns beta.
template <IsPack V>
HWY_INLINE RealOf<V> make_reflector(LaneReflectors<V> h, int64_t k) {
  if (k >= h.count()) {
    h.tau[k] = V(0);
    return real(h.vectors(k, k));
  }
  const Matrix<V> column = h.vectors.column(k).rows_from(k);
  const auto measure = [&]() SHEAF_INLINE_LAMBDA { return squares_in(column.rows_from(1)); };
  const Householder<V> reflector = make_householder(column, measure(), measure);
  h.vectors(k, k) = reflector.head;
  h.tau[k] = reflector.tau;
  return reflector.beta;
}

// Qᴴ takes the reflectors in rising order, and Q in falling order.
constexpr int kAdjoint = 1;
constexpr int kForward = -1;

// Applies `count` reflectors, from `first` in steps of kStep, to kColumns columns. Each pass over the rows
// finishes one reflector and starts the next, which costs a load and a store for two multiply-adds.
template <int kStep, int kColumns, bool kSplit, IsPack V>
SHEAF_INLINE_IF_FIXED void reflect_columns(const LaneReflectors<V>& reflectors, int64_t first, int64_t count,
                                           const Matrix<V>& columns) {
  const Matrix<V> v = reflectors.vectors;
  const Matrix<V> x = columns;
  const V* taus = reflectors.tau;
  const auto tau = [&](int64_t k) SHEAF_INLINE_LAMBDA { return kStep == kAdjoint ? conj(taus[k]) : taus[k]; };
  Dot<V, kSplit> dots[kColumns];
  V weights[kColumns];
  SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) dots[c].start(conj(v(first, first)) * x(first, c));
  SHEAF_FOR (int64_t i = first + 1; i < x.rows; ++i) {
    const V entry = v(i, first);
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) dots[c].add(entry, x(i, c));
  }
  int64_t k = first;
  SHEAF_FOR (int64_t done = 1; done < count; ++done, k += kStep) {
    const int64_t next = k + kStep;
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
      weights[c] = dots[c].total() * tau(k);
      // One row belongs to only one of the two reflectors.
      if (kStep > 0) x(k, c) = neg_mul_add(v(k, k), weights[c], x(k, c));
      dots[c].start(kStep > 0 ? V(0) : conj(v(next, next)) * x(next, c));
    }
    SHEAF_FOR (int64_t i = std::max(k, next); i < x.rows; ++i) {
      const V entry = v(i, k);
      const V next_entry = v(i, next);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
        const V updated = neg_mul_add(entry, weights[c], x(i, c));
        x(i, c) = updated;
        dots[c].add(next_entry, updated);
      }
    }
  }
  SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) weights[c] = dots[c].total() * tau(k);
  SHEAF_FOR (int64_t i = k; i < x.rows; ++i) {
    const V entry = v(i, k);
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) x(i, c) = neg_mul_add(entry, weights[c], x(i, c));
  }
}

// Columns that are reflected together, which two vectors in flight halve.
template <IsPack V>
constexpr int kReflectedTogether = std::max(1, Tuned<V>::kReflectedTogether / Traits<V>::kVectors);

// reflect_columns for any number of columns. Where groups are of one column, no neighbours fill the waits of
// its dot product, so that is split. The remainder of wider groups is not, nor a group that is only narrow
// for two vectors in flight: the bits would then depend on those.
template <int kStep, int kGroup = 0, IsPack V>
HWY_INLINE void reflect(const LaneReflectors<V>& h, int64_t first, int64_t count, const Matrix<V>& x) {
  if (count <= 0) return;
  for_each_group<kGroup != 0 ? kGroup : kReflectedTogether<V>>(
      x, [&]<int kWidth>(const Matrix<V>& group, Constant<kWidth>)
             SHEAF_INLINE_LAMBDA { reflect_columns<kStep, kWidth, kGroup == 1>(h, first, count, group); });
}

// Applies reflector k's adjoint to the columns after its own.
template <int kGroup = 0, IsPack V>
HWY_INLINE void reflect_remaining(const LaneReflectors<V>& h, int64_t k) {
  if (k < h.count() && k + 1 < h.vectors.columns)
    reflect<kAdjoint, kGroup>(h, k, 1, h.vectors.columns_from(k + 1));
}

// x = Q x
template <IsPack V>
HWY_INLINE void multiply_by_q(const LaneReflectors<V>& h, const Matrix<V>& x) {
  reflect<kForward>(h, h.count() - 1, h.count(), x);
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
