// Householder reflectors across lanes (Golub and Van Loan, Matrix Computations, 5.1).
//
// H = I - tau v v^T maps a column x to beta e_0, with beta = -sign(x_0) |x|, v = x - beta e_0 and
// tau = 2 / v^T v. v is not normalised, so it replaces x by a change of one entry. As in LAPACK, H is
// the identity when x is already a multiple of e_0. The entries' squares must be in range.
#if defined(SHEAF_QR_LANE_REFLECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANE_REFLECTORS_INL_H
#undef SHEAF_QR_LANE_REFLECTORS_INL_H
#else
#define SHEAF_QR_LANE_REFLECTORS_INL_H
#endif

#include <algorithm>

#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Reflector k acts on rows k and beyond, and its vector is column k of `vectors` from the diagonal down.
template <IsPack V>
struct Reflectors {
  Matrix<V> vectors;
  V* tau;

  // A reflector of the last row alone is the identity.
  HWY_INLINE int64_t count() const { return std::min(vectors.rows - 1, vectors.columns); }
};

// A sum of products. One that is split alternates between two partial sums, which halves its latency.
template <IsPack V, bool kSplit>
struct Sum {
  V parts[kSplit ? 2 : 1];

  HWY_INLINE void start(const V& first) {
    parts[0] = V(0);
    parts[kSplit] = first;
  }

  HWY_INLINE void add(const V& x, const V& y) {
    const V sum = mul_add(x, y, parts[0]);
    parts[0] = parts[kSplit];
    parts[kSplit] = sum;
  }

  HWY_INLINE V total() const { return kSplit ? parts[0] + parts[kSplit] : parts[0]; }
};

// The sum of the squares of column j from row `first` on.
template <IsPack V>
HWY_INLINE V squared_norm(Matrix<V> a, int64_t first, int64_t j) {
  if (first >= a.rows) return V(0);
  V sum = a(first, j) * a(first, j);
  SHEAF_FOR (int64_t i = first + 1; i < a.rows; ++i) sum = mul_add(a(i, j), a(i, j), sum);
  return sum;
}

// Turns column k into reflector k, and returns beta.
template <IsPack V>
HWY_INLINE V make_reflector(Reflectors<V> h, int64_t k) {
  const V head = h.vectors(k, k);
  if (k + 1 == h.vectors.rows) {
    h.tau[k] = V(0);
    return head;
  }
  const V tail = squared_norm(h.vectors, k + 1, k);
  const MaskOf<V> reflects = tail > V(kNegligibleSquare<V>);
  const V minus_beta = copy_sign(sqrt(mul_add(head, head, tail)), head);
  const V lead = head + minus_beta;
  h.vectors(k, k) = lead;
  h.tau[k] = keep_if(reflects, V(2) / mul_add(lead, lead, tail));
  return select(reflects, -minus_beta, head);
}

// Applies `count` reflectors, from `first` in steps of kStep, to kColumns columns. Each pass over the rows
// finishes one reflector and starts the next, which costs a load and a store for two multiply-adds.
template <int kStep, int kColumns, bool kSplit, IsPack V>
SHEAF_INLINE_IF_FIXED void reflect_columns(Reflectors<V> h, int64_t first, int64_t count, Matrix<V> x) {
  const Matrix<V> v = h.vectors;
  Sum<V, kSplit> dots[kColumns];
  V weights[kColumns];
  SHEAF_FOR (int c = 0; c < kColumns; ++c) dots[c].start(v(first, first) * x(first, c));
  SHEAF_FOR (int64_t i = first + 1; i < x.rows; ++i) {
    const V entry = v(i, first);
    SHEAF_FOR (int c = 0; c < kColumns; ++c) dots[c].add(entry, x(i, c));
  }
  int64_t k = first;
  SHEAF_FOR (int64_t done = 1; done < count; ++done, k += kStep) {
    const int64_t next = k + kStep;
    SHEAF_FOR (int c = 0; c < kColumns; ++c) {
      weights[c] = dots[c].total() * h.tau[k];
      // One row belongs to only one of the two reflectors.
      if (kStep > 0) x(k, c) = neg_mul_add(v(k, k), weights[c], x(k, c));
      dots[c].start(kStep > 0 ? V(0) : v(next, next) * x(next, c));
    }
    SHEAF_FOR (int64_t i = std::max(k, next); i < x.rows; ++i) {
      const V entry = v(i, k);
      const V next_entry = v(i, next);
      SHEAF_FOR (int c = 0; c < kColumns; ++c) {
        const V updated = neg_mul_add(entry, weights[c], x(i, c));
        x(i, c) = updated;
        dots[c].add(next_entry, updated);
      }
    }
  }
  SHEAF_FOR (int c = 0; c < kColumns; ++c) weights[c] = dots[c].total() * h.tau[k];
  SHEAF_FOR (int64_t i = k; i < x.rows; ++i) {
    const V entry = v(i, k);
    SHEAF_FOR (int c = 0; c < kColumns; ++c) x(i, c) = neg_mul_add(entry, weights[c], x(i, c));
  }
}

// reflect_columns for at most kColumns columns. Where groups are of one column, no neighbours fill the waits
// of its dot product, so that is split. The remainder of wider groups is not: its bits would then depend on
// their width.
template <int kStep, int kColumns, bool kSplit = kColumns == 1, IsPack V>
HWY_INLINE void reflect_few(Reflectors<V> h, int64_t first, int64_t count, Matrix<V> x) {
  if (x.columns == kColumns) {
    reflect_columns<kStep, kColumns, kSplit>(h, first, count, x);
  } else if constexpr (kColumns > 1) {
    reflect_few<kStep, kColumns - 1, kSplit>(h, first, count, x);
  }
}

// The group of up to kGroup columns that starts at j.
template <int kGroup, IsPack V>
HWY_INLINE Matrix<V> column_group(Matrix<V> x, int64_t j) {
  return x.block(0, j, x.rows, std::min<int64_t>(kGroup, x.columns - j));
}

// Applies reflector k to the columns after its own.
template <IsPack V, int kGroup = kLinesAtOnce<V>>
HWY_INLINE void reflect_remaining(Reflectors<V> h, int64_t k) {
  if (k + 1 == h.vectors.rows) return;
  SHEAF_FOR (int64_t j = k + 1; j < h.vectors.columns; j += kGroup) {
    reflect_few<1, kGroup>(h, k, 1, column_group<kGroup>(h.vectors, j));
  }
}

// x = H_0 H_1 ... x
template <IsPack V>
HWY_INLINE void multiply_by_q(Reflectors<V> h, Matrix<V> x) {
  constexpr int kGroup = kLinesAtOnce<V>;
  if (h.count() <= 0) return;
  SHEAF_FOR (int64_t j = 0; j < x.columns; j += kGroup) {
    reflect_few<-1, kGroup>(h, h.count() - 1, h.count(), column_group<kGroup>(x, j));
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
