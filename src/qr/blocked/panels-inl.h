// A product Q of Householder reflectors, held a strip at a time in the compact WY form I - V T Vᴴ (Schreiber
// and Van Loan, 1989), so that applying it is three matrix products a strip.
#if defined(SHEAF_QR_BLOCKED_PANELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_BLOCKED_PANELS_INL_H
#undef SHEAF_QR_BLOCKED_PANELS_INL_H
#else
#define SHEAF_QR_BLOCKED_PANELS_INL_H
#endif

#include "dense/blocked/strips-inl.h"
#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// It is a view: all its state lies in `storage`.
template <IsPlain T>
class Panels {
 public:
  static int64_t entries(int64_t rows, int64_t count) {
    return Strips<T>::entries(height(rows, count), count, width_for(rows, count));
  }
  // For `count` reflectors of length `rows`, which is no less. `factor` or `adopt` sets them.
  Panels(T* storage, int64_t rows, int64_t count, int threads)
      : rows_(rows),
        count_(count),
        threads_(threads),
        strips_(storage, height(rows, count), count, width_for(rows, count)) {}

  // A diag(down) = QR, for `a` of `count` columns.
  void factor(const Input<T>& a, FactorsOf<T> down) const;
  // Takes the vectors from the columns of `lower`, on and below its diagonal. There is then no R.
  void adopt(const Input<T>& lower, const T* taus) const;

  // to = R diag(factors), with its zeros.
  void form_r(const Matrix<T>& to, FactorsOf<T> factors) const;
  // result = Q X diag(factors). X is the identity with its top left corner replaced by `corner`, if there is
  // one.
  void multiply_q(const Input<T>& corner, const Matrix<T>& result, FactorsOf<T> factors) const;
  // to = Qᴴ from diag(before) diag(after). They may be the same matrix.
  void apply_adjoint(const Input<T>& from, FactorsOf<T> before, const Matrix<T>& to,
                     FactorsOf<T> after) const;
  void apply_adjoint(const Matrix<T>& b) const { apply_adjoint(b, unit_factors<T>(), b, unit_factors<T>()); }

 private:
  // Under its rows of A, which become R's and V's, each strip has these squares.
  enum Square { kAdjointOfT, kDiagonalOfR, kWork, kSquares = kWork + 2 };

  // One strip spares a tall matrix half the work of forming Q, for a larger T.
  static int64_t width_for(int64_t rows, int64_t count) {
    return count <= 4 * Tuned<T>::kNarrowStrip && rows >= 4 * count ? round_up(count, kPanel<T>)
                                                                    : Tuned<T>::strip_width(count);
  }
  static int64_t height(int64_t rows, int64_t count) {
    return rows + kSquares * std::min(count, width_for(rows, count));
  }

  Matrix<T> vectors(int64_t strip) const {
    return strips_[strip].row_range(strips_.first_column(strip), rows_);
  }
  Matrix<T> square(int64_t strip, Square which) const {
    return strips_[strip].block(rows_ + which * strips_.width(), 0, strips_[strip].columns,
                                strips_[strip].columns);
  }
  T* work_of(int64_t strip) const { return square(strip, kWork).data; }

  void reflect(int64_t strip, int64_t first, int64_t end, Side side, const Matrix<T>& c, int64_t nonzero_rows,
               T* work, int64_t zero_rows = 0) const;
  Matrix<T> join_panel(int64_t strip, int64_t begin, int64_t first, int64_t end, T* taus) const;
  void join(int64_t strip, int64_t first, int64_t middle, int64_t end) const;
  void factor_columns(int64_t strip, int64_t first, int64_t end, const Input<T>& source) const;
  void adopt_columns(int64_t strip, int64_t first, int64_t end, const T* taus) const;

  int64_t rows_, count_;
  int threads_;
  Strips<T> strips_;
};

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
