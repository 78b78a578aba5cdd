// Products and triangular solves of tiles. dense/blocked/algebra-inl.h says what they do.
#if defined(SHEAF_DENSE_LANES_ALGEBRA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_LANES_ALGEBRA_INL_H
#undef SHEAF_DENSE_LANES_ALGEBRA_INL_H
#else
#define SHEAF_DENSE_LANES_ALGEBRA_INL_H
#endif

#include <algorithm>

#include "dense/product.h"
#include "dense/storage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

template <int kValue>
using Constant = std::integral_constant<int, kValue>;

// Calls `work(Constant<count>())`, for a count from 1 to kMost.
template <int kMost, class Work>
HWY_INLINE void with_constant(int64_t count, const Work& work) {
  if constexpr (kMost > 1) {
    if (count < kMost) return with_constant<kMost - 1>(count, work);
  }
  work(Constant<kMost>());
}

// Calls `work(columns, width)` for the groups of kGroup columns, the last of which may be narrower. `width`
// is a Constant.
template <int kGroup, IsPack V, class Work>
HWY_INLINE void for_each_group(const Matrix<V>& x, const Work& work) {
  SHEAF_FOR (int64_t j = 0; j < x.columns; j += kGroup) {
    with_constant<kGroup>(x.columns - j, [&]<int kWidth>(Constant<kWidth>) SHEAF_INLINE_LAMBDA {
      work(x.block(0, j, x.rows, kWidth), Constant<kWidth>());
    });
  }
}

template <IsPack V>
SHEAF_INLINE_IF_FIXED void multiply(Engine& /*engine*/, const Matrix<V> a, LeftFactor form, const Matrix<V> b,
                                    const Matrix<V> c) {
  SHEAF_FOR (int64_t j = 0; j < c.columns; ++j) {
    SHEAF_FOR (int64_t i = 0; i < c.rows; ++i) {
      V sum(0);
      SHEAF_FOR (int64_t k = 0; k < b.rows; ++k)
        sum = mul_add(form.is_conjugated ? conj(a(i, k)) : a(i, k), b(k, j), sum);
      c(i, j) = sum;
    }
  }
}

// Solves for kRows rows of `x` from `top` on, which stay in registers.
template <int kRows, int kWidth, IsPack V>
HWY_INLINE void substitute_rows(const Matrix<V>& lower, const Matrix<V>& inverses, const Matrix<V>& x,
                                int64_t top) {
  V sums[kRows][kWidth];
  SHEAF_UNROLLED_FOR(int r = 0; r < kRows; ++r) {
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sums[r][c] = x(top + r, c);
  }
  const V* column = &lower(top, 0);
  const auto subtract = [&](const V(&solved)[kWidth], int first_row) SHEAF_INLINE_LAMBDA {
    SHEAF_UNROLLED_FOR(int r = first_row; r < kRows; ++r) {
      const V entry = column[r * lower.row_stride];
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sums[r][c] = neg_mul_add(entry, solved[c], sums[r][c]);
    }
    column += lower.column_stride;
  };
  SHEAF_FOR (int64_t k = 0; k < top; ++k) {
    V solved[kWidth];
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) solved[c] = x(k, c);
    subtract(solved, 0);
  }
  SHEAF_UNROLLED_FOR(int r = 0; r < kRows; ++r) {
    const V inverse = inverses ? inverses(top + r, 0) : V(1);
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) x(top + r, c) = sums[r][c] = sums[r][c] * inverse;
    subtract(sums[r], r + 1);
  }
}

template <IsPack V>
SHEAF_INLINE_IF_FIXED void solve_lower(const Matrix<V> lower, const Matrix<V> inverses, const Matrix<V>& b) {
  constexpr int kRows = Tuned<V>::substituted_together(Traits<V>::kVectors);
  for_each_group<Tuned<V>::kChainsTogether>(
      b, [&]<int kWidth>(const Matrix<V> x, Constant<kWidth>) SHEAF_INLINE_LAMBDA {
        SHEAF_FOR (int64_t i = 0; i < x.rows % kRows; ++i) substitute_rows<1, kWidth>(lower, inverses, x, i);
        SHEAF_FOR (int64_t i = x.rows % kRows; i < x.rows; i += kRows)
          substitute_rows<kRows, kWidth>(lower, inverses, x, i);
      });
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
