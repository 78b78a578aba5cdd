// What every method of the SVD shares. Each is a class made from an Engine and a Shape, with these verbs.
//
//   load(a)                `a` is a Stack, or a Matrix of the family. It is not wide.
//   is_graded()            After `load`: whether this method would lose small singular values.
//   factor(u, w)           A = U diag(values) Wᵀ up(). A factor that the shape does not need is absent. It
//                          is NaN where A is not finite. Returns the lanes that did not converge.
//   values(), up()         Descending; and a power of two, or NaN.
//   make_rotations(u, w)   For a real, square matrix: det U = det W = 1, and the last value takes A's sign.
#if defined(SHEAF_SVD_METHOD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_METHOD_INL_H
#undef SHEAF_SVD_METHOD_INL_H
#else
#define SHEAF_SVD_METHOD_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "dense/dense-inl.h"
#include "svd/job.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
using namespace dense;
using namespace dense::HWY_NAMESPACE;

// Bidiagonalisation errs by a few epsilon of the largest singular value. That is within the promise for the
// smallest, 8 max(m, 16) epsilon of itself, unless the scales of columns or rows spread the values further.
// Lines of zeros do not count. `row_maxima` is room for a square matrix's.
template <Number V, int kOrder, class Entry>
HWY_INLINE MaskOf<V> has_unlike_scales(const Matrix<Entry>& a, const ColumnScales<V, kOrder>& scales,
                                       RealOf<V>* row_maxima) {
  using Real = RealOf<V>;
  const auto size = static_cast<ScalarOf<V>>(std::max<int64_t>(a.rows, 16));
  const auto is_small = [&](const Real& x, ScalarOf<V> ratio)
                            SHEAF_INLINE_LAMBDA { return x > Real(0) && x * Real(ratio) < scales.largest; };
  const bool is_square = a.rows == a.columns;
  const ScalarOf<V> line_ratio = 2 * size;
  const ScalarOf<V> cross_ratio = 2 * std::sqrt(size);
  if (is_square) column_maxima(a.transposed(), row_maxima);

  // Most tiles have no small line at all, which is quicker to see.
  Real least_line = scales.largest;
  Real least_cross = scales.largest;
  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    least_line = min(least_line, scales.maxima[j]);
    if (!is_square) continue;
    least_line = min(least_line, row_maxima[j]);
    least_cross = min(least_cross, larger(scales.maxima[j], row_maxima[j]));
  }
  MaskOf<V> is_graded = no_lanes<V>();
  if (!any(min(least_line * Real(line_ratio), least_cross * Real(cross_ratio)) < scales.largest))
    return is_graded;

  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    is_graded = is_graded || is_small(scales.maxima[j], line_ratio);
    if (!is_square) continue;
    // A covariance is scaled from both sides, so its values spread as its diagonal does.
    is_graded =
        is_graded || is_small(row_maxima[j], line_ratio) ||
        (is_small(real(a(j, j)), 8 * size) && is_small(larger(scales.maxima[j], row_maxima[j]), cross_ratio));
  }
  return is_graded && scales.is_finite();
}

// Negating any two of u_j, s_j and w_j leaves U diag(s) Wᵀ as it is.
template <Number V>
HWY_INLINE void pass_sign_to_column(const RealOf<V> sign, const Matrix<V>& factor, int64_t j) {
  SHEAF_FOR (int64_t i = 0; i < factor.rows; ++i) factor(i, j) = times_sign(factor(i, j), sign);
}

// Only the signs of `det_u` and `det_w` are read.
template <Number V>
HWY_INLINE void turn_into_rotations(const RealOf<V>& det_u, const RealOf<V>& det_w, const Matrix<V>& u,
                                    RealOf<V>* values, const Matrix<V>& w) {
  const int64_t last = u.columns - 1;
  pass_sign_to_column(det_u, u, last);
  pass_sign_to_column(det_w, w, last);
  values[last] = times_sign(times_sign(values[last], det_u), det_w) + RealOf<V>(0);  // never -0
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
