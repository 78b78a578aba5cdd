// Jacobi's rotations between two blocks of rows, all at once.
//
// Rotations whose squared angles are lost in rounding commute. With their tangents in T, they are then the
// two products Y += conj(T) X and X -= Tᵀ Y. Most pairs of a graded matrix's rows need no more than that.
#if defined(SHEAF_SVD_BLOCKED_BLOCK_PAIR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_BLOCKED_BLOCK_PAIR_INL_H
#undef SHEAF_SVD_BLOCKED_BLOCK_PAIR_INL_H
#else
#define SHEAF_SVD_BLOCKED_BLOCK_PAIR_INL_H
#endif

#include <optional>

#include "svd/angle-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// The first three members are those of RowRotations. X is the kPanel rows from `upper` on. Y is as many from
// `lower` on, or those that are left.
template <IsPlain T>
struct BlockPair {
  Matrix<T> rows, follower;
  RealOf<T>* squares;
  int64_t upper, lower;

  // Returns whether a rotation was coarse; or nothing, and does nothing, if an angle is too large.
  HWY_NOINLINE std::optional<bool> rotate_at_once(const CosineLimit<ScalarOf<T>>& limit) const {
    using Line = PackOf<T>;
    using Real = RealOf<Line>;
    const Matrix<T> x = rows.row_range(upper, upper + kPanel<T>);
    const Matrix<T> y = rows.row_range(lower, lower + kPanel<T>);
    Scratch scratch;
    const Matrix<T> room = take_padded<T>(scratch, x.columns + y.rows + 1, x.rows);
    const Matrix<T> x_transposed = room.row_range(0, x.columns);
    const Matrix<T> tangents = room.row_range(x.columns, x.columns + y.rows);
    T* x_squares = &room(x.columns + y.rows, 0);
    copy<T>(x.transposed(), x_transposed);
    update_by_product(Update::kAssign, y, kConjugated, x_transposed, tangents);
    for (int64_t i = 0; i < x.rows; ++i) x_squares[i] = T(squares[upper + i]);

    Line largest(0);
    MaskOf<Line> is_coarse = no_lanes<Line>();
    for (int64_t j = 0; j < y.rows; ++j) {
      for (int64_t i = 0; i < x.rows; i += kLanes<Line>) {
        const Angle<Line> angle(real(load<Line>(x_squares + i)), Real(squares[lower + j]),
                                load<Line>(&tangents(j, i)));
        const MaskOf<Line> rotates = angle.exceeds(limit);
        const Line tangent = any(rotates) ? keep_if(rotates, angle.tangent()) : Line(0);
        store(tangent, &tangents(j, i));
        largest = Line(max(real(largest), magnitude(tangent)));
        is_coarse = is_coarse || (rotates && angle.is_coarse(tangent));
      }
    }
    // The products are orthogonal but for sums of kPanel squared tangents, which must be lost in rounding.
    const Real most_tangent(std::sqrt(Limits<T>::epsilon() / (4 * kPanel<T>)));
    if (any(real(largest) > most_tangent)) return std::nullopt;
    if (!any(real(largest) > Real(0))) return false;
    turn(rows, tangents);
    if (follower && any(is_felt_by_unit_rows(largest))) turn(follower, tangents);
    for (int64_t i = 0; i < x.rows && any(is_coarse); ++i) {
      squares[upper + i] = squares_in(x.transposed().column(i));
      if (i < y.rows) squares[lower + i] = squares_in(y.transposed().column(i));
    }
    return any(is_coarse);
  }

  void turn(const Matrix<T>& a, const Matrix<T>& tangents) const {
    const Matrix<T> x = a.row_range(upper, upper + kPanel<T>);
    const Matrix<T> y = a.row_range(lower, lower + kPanel<T>);
    update_by_product(Update::kAdd, tangents, kConjugated, x, y);
    update_by_product(Update::kSubtract, tangents.transposed(), {}, y, x);
  }
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
