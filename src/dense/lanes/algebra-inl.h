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

// Calls `work(columns, first_column, top, width, height)` for tiles that cover x, in order down each group of
// columns. A tile's entries fit the registers, and its sides are Constants.
template <IsPack V, class Work>
HWY_INLINE void for_each_register_tile(const Matrix<V>& x, const Work& work) {
  constexpr int kRows = Tuned<V>::summed_rows(Traits<V>::kVectors);
  int64_t first = 0;
  for_each_group<Tuned<V>::kSummedColumns>(
      x, [&]<int kWidth>(const Matrix<V> columns, Constant<kWidth> width) SHEAF_INLINE_LAMBDA {
        const int64_t odd_rows = columns.rows % kRows;
        SHEAF_FOR (int64_t i = 0; i < odd_rows; ++i) work(columns, first, i, width, Constant<1>());
        SHEAF_FOR (int64_t i = odd_rows; i < columns.rows; i += kRows)
          work(columns, first, i, width, Constant<kRows>());
        first += kWidth;
      });
}

template <IsPack V>
SHEAF_INLINE_IF_FIXED void multiply(Engine& /*engine*/, const Matrix<V> a, LeftFactor form, const Matrix<V> b,
                                    const Matrix<V> c) {
  const RealOf<V> sign(form.is_conjugated ? -0.0 : 0.0);
  for_each_register_tile(
      c, [&]<int kWidth, int kRows>(const Matrix<V>& columns, int64_t first, int64_t top, Constant<kWidth>,
                                    Constant<kRows>) SHEAF_INLINE_LAMBDA {
        V sums[kRows][kWidth];
        SHEAF_UNROLLED_FOR(int r = 0; r < kRows; ++r) {
          SHEAF_UNROLLED_FOR(int j = 0; j < kWidth; ++j) sums[r][j] = V(0);
        }
        SHEAF_FOR (int64_t k = 0; k < b.rows; ++k) {
          SHEAF_UNROLLED_FOR(int r = 0; r < kRows; ++r) {
            const V entry = from_parts<V>(real(a(top + r, k)), bit_xor(imag(a(top + r, k)), sign));
            SHEAF_UNROLLED_FOR(int j = 0; j < kWidth; ++j)
            sums[r][j] = mul_add(entry, b(k, first + j), sums[r][j]);
          }
        }
        SHEAF_UNROLLED_FOR(int r = 0; r < kRows; ++r) {
          SHEAF_UNROLLED_FOR(int j = 0; j < kWidth; ++j) columns(top + r, j) = sums[r][j];
        }
      });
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
    if (inverses) {
      const V inverse = inverses(top + r, 0);
      SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sums[r][c] = sums[r][c] * inverse;
    }
    SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) x(top + r, c) = sums[r][c];
    subtract(sums[r], r + 1);
  }
}

template <IsPack V>
SHEAF_INLINE_IF_FIXED void solve_lower(const Matrix<V>& triangle, const Matrix<V>& reciprocals,
                                       const Matrix<V>& b) {
  const Matrix<V> lower = triangle;
  const Matrix<V> inverses = reciprocals;
  for_each_register_tile(
      b, [&]<int kWidth, int kRows>(const Matrix<V>& x, int64_t /*first*/, int64_t top, Constant<kWidth>,
                                    Constant<kRows>)
             SHEAF_INLINE_LAMBDA { substitute_rows<kRows, kWidth>(lower, inverses, x, top); });
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
