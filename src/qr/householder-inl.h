// The Householder reflector (Golub and Van Loan, Matrix Computations, 5.1), for every kernel.
//
// H = I - tau v vᴴ, and Hᴴ maps a column x to beta e_0, with LAPACK's real beta = -sign(Re x_0) |x|. The
// vector v = x - beta e_0 is not normalised, so it replaces x by a change of one entry.
#if defined(SHEAF_QR_HOUSEHOLDER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_HOUSEHOLDER_INL_H
#undef SHEAF_QR_HOUSEHOLDER_INL_H
#else
#define SHEAF_QR_HOUSEHOLDER_INL_H
#endif

#include <bit>

#include "dense/dense-inl.h"
#include "qr/job.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {
using namespace dense;
using namespace dense::HWY_NAMESPACE;

// Whether reflectors act as their product Q, or as Qᴴ.
enum class Side { kQ, kAdjoint };

template <Number V>
struct Householder {
  RealOf<V> beta;
  V head;  // v_0
  V tau;
};

// The reflector of `column`, whose first entry it only reads. `tail_squares` is the sum of squares of the
// rest.
//
// As in LAPACK, it is the identity exactly where the column is a real multiple of e_0 already. A reflector
// does not depend on its column's scale, so a column too short to square is scaled up in place first, and
// `remeasure` then sums its tail anew.
template <Number V, class Remeasure>
HWY_INLINE Householder<V> make_householder(const Matrix<V>& column, RealOf<V> tail_squares,
                                           const Remeasure& remeasure) {
  using Real = RealOf<V>;
  const Real tiny(kTinySquare<V>);
  V alpha = column(0, 0);
  Real up(1);
  MaskOf<V> reflects = (IsReal<V> ? tail_squares : add_abs2(imag(alpha), tail_squares)) >= tiny;
  if (HWY_UNLIKELY(!all(reflects))) {
    const Matrix<V> tail = column.rows_from(1);
    const Real largest = larger(largest_in(tail), abs(imag(alpha)));
    reflects = largest > Real(0);
    const MaskOf<V> is_short = reflects && add_abs2(alpha, tail_squares) < tiny;
    if (any(is_short)) {
      const Scale<Real> scale(select(is_short, larger(largest, abs(real(alpha))), Real(1)));
      scale_columns(tail, FactorsOf<V>::all(scale.down));
      alpha = alpha * scale.down;
      up = scale.up;
      tail_squares = select(is_short, remeasure(), tail_squares);
    }
  }
  const Real beta = copy_sign(sqrt(add_abs2(alpha, tail_squares)), -real(alpha));
  const V head = from_parts<V>(real(alpha) - beta, imag(alpha));
  // H is unitary just if the real part of 1 / tau is half of vᴴv.
  const V tau = reciprocal(from_parts<V>(add_abs2(head, tail_squares) * Real(0.5), beta * imag(alpha)));
  return {select(reflects, beta * up, real(alpha)), head, keep_if(reflects, tau)};
}

// The height to which columns are scaled. Up to there, a reflector's tau keeps all its digits, in each part;
// and the higher, the more room is left for small rows.
template <Number V>
HWY_INLINE ScalarOf<V> column_height(int64_t rows) {
  const auto length = static_cast<int>(std::bit_width(static_cast<uint64_t>(rows)));
  return two_to<ScalarOf<V>>((Limits<V>::max_exponent - Limits<V>::digits - 8 - length) / 2);
}

// Sets `x` to the columns from `first` on of an identity with `corner` in its top left corner. Only `rows` by
// `columns` of it are entries, and the rest is padding. Returns the row from which it is zero.
template <IsPlain T>
int64_t set_start(const Input<T>& corner, int64_t first, const Matrix<T>& x, int64_t rows, int64_t columns) {
  fill(x, T(0));
  const int64_t given = std::clamp<int64_t>(corner.columns - first, 0, columns);
  if (given > 0) copy(corner.column_range(first, first + given), x.block(0, 0, corner.rows, given));
  for (int64_t j = given; j < columns; ++j) x(first + j, j) = T(1);
  return std::max(given > 0 ? corner.rows : 0, given < columns ? std::min(first + columns, rows) : 0);
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
