// The matrix product that does most of the arithmetic of every blocked kernel, and the triangular solve.
//
// Unlike BLAS they neither pack nor lock: their operands are strips, already narrow and contiguous. The left
// operand has any strides. The others are padded, and best at most a strip wide.
#if defined(SHEAF_DENSE_BLOCKED_ALGEBRA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_BLOCKED_ALGEBRA_INL_H
#undef SHEAF_DENSE_BLOCKED_ALGEBRA_INL_H
#else
#define SHEAF_DENSE_BLOCKED_ALGEBRA_INL_H
#endif

#include <array>

#include "dense/product.h"
#include "dense/storage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

// kPanel neighbouring entries of a row or a column.
template <class T>
using PanelRow = PackOf<T, kPanel<T> / kLanes<PackOf<T>>>;

// Ones after entry j, which may be -1, and zeros up to it.
template <class T, class V = PanelRow<T>>
HWY_INLINE RealOf<V> ones_after(int64_t j) {
  static constexpr auto kStep = [] {
    std::array<T, 2 * kPanel<T>> step{};
    std::fill(step.begin() + kPanel<T>, step.end(), T(1));
    return step;
  }();
  return real(load<V>(&kStep[kPanel<T> - 1 - j]));
}

template <IsPlain T>
void update_by_product(Update update, const Input<T>& a, LeftFactor form, const Input<T>& b,
                       const Matrix<T>& c);

template <IsPlain T>
void substitute(const Input<T>& lower, const Input<T>& inverses, const Matrix<T>& b);

// c = a b, of any size and on the engine's threads.
template <IsPlain T>
void multiply(Engine& engine, const Input<T>& a, LeftFactor form, const Input<T>& b, const Matrix<T>& c) {
  constexpr int64_t kWidth = 4 * Tuned<T>::kNarrowStrip;
  constexpr int64_t kHeight = 16 * Tuned<T>::kProductRows;
  const int64_t across = ceil_div(c.columns, kWidth);
  for_each_range(
      engine.threads, ceil_div(c.rows, kHeight) * across, 1, [&](int64_t block, int64_t /*end*/) HWY_ATTR {
        const int64_t i = block / across * kHeight;
        const int64_t j = block % across * kWidth;
        update_by_product(Update::kAssign, a.row_range(i, i + kHeight), form, b.column_range(j, j + kWidth),
                          c.row_range(i, i + kHeight).column_range(j, j + kWidth));
      });
}

// b = L⁻¹ b. L is what lies below the diagonal of `lower`, and the reciprocals of `inverses`, a column.
// Without those its diagonal is ones.
template <IsPlain T>
HWY_INLINE void solve_lower(const Input<T>& lower, const Input<T>& inverses, const Matrix<T>& b) {
  substitute<T>(lower, inverses, b);
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
