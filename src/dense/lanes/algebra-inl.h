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

template <IsPack V>
SHEAF_INLINE_IF_FIXED void solve_lower(const Matrix<V> lower, const Matrix<V> inverses, const Matrix<V>& b) {
  for_each_group<Tuned<V>::kChainsTogether>(
      b, [&]<int kWidth>(const Matrix<V> x, Constant<kWidth>) SHEAF_INLINE_LAMBDA {
        SHEAF_FOR (int64_t i = 0; i < x.rows; ++i) {
          V sums[kWidth];
          SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sums[c] = x(i, c);
          SHEAF_FOR (int64_t k = 0; k < i; ++k) {
            const V entry = lower(i, k);
            SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sums[c] = neg_mul_add(entry, x(k, c), sums[c]);
          }
          const V inverse = inverses ? inverses(i, 0) : V(1);
          SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) x(i, c) = sums[c] * inverse;
        }
      });
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
