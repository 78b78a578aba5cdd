// Gaussian elimination with partial pivoting, one matrix at a time: by strips that look left, and by halves
// within a strip. A strip's exchanges are never applied to the strips before it, so carrying the elimination
// over to a further strip is the same for a strip of A and of B.
#if defined(SHEAF_LU_BLOCKED_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_BLOCKED_ELIMINATION_INL_H
#undef SHEAF_LU_BLOCKED_ELIMINATION_INL_H
#else
#define SHEAF_LU_BLOCKED_ELIMINATION_INL_H
#endif

#include "dense/blocked/strips-inl.h"
#include "lu/pivot-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

// It has the verbs of LaneElimination, but for those of an inverse.
template <IsPlain T>
class BlockedElimination {
  using Real = RealOf<T>;

 public:
  BlockedElimination(Engine& engine, int64_t order);

  // With `growth`, a column that grows is scaled down as it goes, and growth[j] falls by the exponent.
  void factor(const Input<T>& a, ColumnScales<T>& scales, Real* growth);

  const T& pivot(int64_t k) const { return diagonal_[k]; }
  bool is_exchange(int64_t k) const { return rows_[k] != k; }

  template <class Visit>
  void inspect(const Visit& visit) const {
    for (int64_t strip = 0; strip < strips_.count(); ++strip)
      visit(strips_[strip], strips_.first_column(strip));
  }

  // `b` is padded, and zero in the pivot rows of the first `idle_steps`.
  void solve(const Matrix<T>& b, int64_t idle_steps = 0) const;

  // An inverse takes the identity's columns in the order of their pivot rows, so that the steps before each
  // are idle: a quarter of its work. This is the column of step k.
  int64_t column_of_step(int64_t k) const;
  // Puts the columns of that inverse in their own order.
  void restore_columns(const Matrix<T>& inverse) const;

 private:
  void factor_by_lapack(const Input<T>& a, FactorsOf<T> down);
  void factor_columns(int64_t strip, int64_t first, int64_t end, Real* growth);
  bool inverts_in_pivot_order() const { return strips_[0].rows >= Tuned<T>::kLeastPlainOrderInPivotOrder; }
  void exchange_rows(int64_t strip, const Matrix<T>& rows) const;
  void carry_over(int64_t strip, int64_t first, int64_t end, const Matrix<T>& c, Real* growth) const;

  int threads_;
  bool uses_lapack_;
  Matrix<const T> source_{};
  Strips<T> strips_;
  int64_t* rows_;  // each step's pivot row
  T* diagonal_;
  T* inverses_;
};

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
