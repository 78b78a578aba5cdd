// Unblocked Householder QR with vectors down the columns: for a thin matrix.
#if defined(SHEAF_QR_BLOCKED_COLUMNS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_BLOCKED_COLUMNS_INL_H
#undef SHEAF_QR_BLOCKED_COLUMNS_INL_H
#else
#define SHEAF_QR_BLOCKED_COLUMNS_INL_H
#endif

#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// It is a view: all its state lies in `storage`. It has the verbs of Panels.
template <IsPlain T>
class Columns {
 public:
  static constexpr int64_t kMost = Tuned<T>::kMostThinColumns;

  static int64_t entries(int64_t rows, int64_t columns) {
    return columns * (padded_stride<T>(rows) + columns + 1);
  }
  // For at most kMost columns, and no fewer rows.
  Columns(T* storage, int64_t rows, int64_t columns)
      : vectors_(padded_at(storage, columns, rows).transposed()),
        r_{storage + columns * padded_stride<T>(rows), columns, columns, columns, 1},
        taus_(r_.data + columns * columns) {}

  void factor(const Input<T>& source, FactorsOf<T> down) const;
  void form_r(const Matrix<T>& to, FactorsOf<T> factors) const { copy<T>(r_, to, factors); }
  void multiply_q(const Input<T>& corner, const Matrix<T>& result, FactorsOf<T> factors) const;
  void apply_adjoint(const Matrix<T>& b) const;

 private:
  Matrix<T> vectors_;  // whole, with zeros above the diagonal
  Matrix<T> r_;
  T* taus_;
};

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
