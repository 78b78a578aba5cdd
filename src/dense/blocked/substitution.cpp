// A few rows of X at a time: a product takes the earlier rows from them, and their own triangle is solved in
// registers.
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/blocked/substitution.cpp"
#include <hwy/foreach_target.h>

#include "dense/blocked/algebra-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void solve_short_triangle(const Matrix<const T> lower, const Matrix<const T> inverses,
                                     const Matrix<T> b) {
  using V = PackOf<T>;
  for (int64_t j = 0; j < b.columns; j += kLanes<V>) {
    V x[tuning::kSubstitutedRows];
    SHEAF_UNROLLED_FOR(int64_t i = 0; i < tuning::kSubstitutedRows; ++i) {
      if (i >= b.rows) break;
      T* entries = b.data + i * b.row_stride + j;
      x[i] = load<V>(entries);
      SHEAF_UNROLLED_FOR(int64_t k = 0; k < i; ++k) x[i] = neg_mul_add(V(lower(i, k)), x[k], x[i]);
      if (inverses) x[i] = x[i] * V(inverses(i, 0));
      store(x[i], entries);
    }
  }
}

}  // namespace

template <IsPlain T>
void substitute(const Input<T>& lower, const Input<T>& inverses, const Matrix<T>& b) {
  for (int64_t first = 0; first < b.rows; first += tuning::kSubstitutedRows) {
    const Matrix<T> rows = b.row_range(first, first + tuning::kSubstitutedRows);
    if (first >= Tuned<T>::strip_width(b.rows)) checkpoint();
    if (first > 0)
      update_by_product(Update::kSubtract, lower.block(first, 0, rows.rows, first), {}, b.row_range(0, first),
                        rows);
    solve_short_triangle<T>(lower.block(first, first, rows.rows, rows.rows),
                            inverses ? inverses.rows_from(first) : inverses, rows);
  }
}

SHEAF_INSTANTIATE(substitute);

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
