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
template <int kStep, int kColumns, IsPack V>
SHEAF_INLINE_IF_FIXED void reflect_columns(Reflectors<V> h, int64_t first, int64_t count, Matrix<V> x) {
  const Matrix<V> v = h.vectors;
  V dots[kColumns];
  V weights[kColumns];
  SHEAF_FOR (int c = 0; c < kColumns; ++c) dots[c] = v(first, first) * x(first, c);
  SHEAF_FOR (int64_t i = first + 1; i < x.rows; ++i) {
    const V entry = v(i, first);
    SHEAF_FOR (int c = 0; c < kColumns; ++c) dots[c] = mul_add(entry, x(i, c), dots[c]);
  }
  int64_t k = first;
  SHEAF_FOR (int64_t done = 1; done < count; ++done, k += kStep) {
    const int64_t next = k + kStep;
    SHEAF_FOR (int c = 0; c < kColumns; ++c) {
      weights[c] = dots[c] * h.tau[k];
      // One row belongs to only one of the two reflectors.
      if (kStep > 0) x(k, c) = neg_mul_add(v(k, k), weights[c], x(k, c));
      dots[c] = kStep > 0 ? V(0) : v(next, next) * x(next, c);
    }
    SHEAF_FOR (int64_t i = std::max(k, next); i < x.rows; ++i) {
      const V entry = v(i, k);
      const V next_entry = v(i, next);
      SHEAF_FOR (int c = 0; c < kColumns; ++c) {
        const V updated = neg_mul_add(entry, weights[c], x(i, c));
        x(i, c) = updated;
        dots[c] = mul_add(next_entry, updated, dots[c]);
      }
    }
  }
  SHEAF_FOR (int c = 0; c < kColumns; ++c) weights[c] = dots[c] * h.tau[k];
  SHEAF_FOR (int64_t i = k; i < x.rows; ++i) {
    const V entry = v(i, k);
    SHEAF_FOR (int c = 0; c < kColumns; ++c) x(i, c) = neg_mul_add(entry, weights[c], x(i, c));
  }
}

// reflect_columns for at most kColumns columns.
template <int kStep, int kColumns, IsPack V>
HWY_INLINE void reflect_few(Reflectors<V> h, int64_t first, int64_t count, Matrix<V> x) {
  if (x.columns == kColumns) {
    reflect_columns<kStep, kColumns>(h, first, count, x);
  } else if constexpr (kColumns > 1) {
    reflect_few<kStep, kColumns - 1>(h, first, count, x);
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

enum class Start { kIdentity, kAnything };

// x = H_0 H_1 ... x. Column j of an identity is left as it is by the reflectors after j.
template <IsPack V, int kGroup = kLinesAtOnce<V>>
HWY_INLINE void multiply_by_q(Reflectors<V> h, Matrix<V> x, Start start) {
  const int64_t reflectors = std::min(h.vectors.rows - 1, h.vectors.columns);
  if (reflectors <= 0) return;
  SHEAF_FOR (int64_t j = 0; j < x.columns; j += kGroup) {
    const int64_t count = start == Start::kIdentity ? std::min(reflectors, j + kGroup) : reflectors;
    reflect_few<-1, kGroup>(h, count - 1, count, column_group<kGroup>(x, j));
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
