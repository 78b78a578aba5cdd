// The SVD of one matrix: by bidiagonalisation and divide and conquer, or by LAPACK when the engine says so.
// Where it does not converge, the results are NaN.
#if defined(SHEAF_SVD_BLOCKED_SVD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_BLOCKED_SVD_INL_H
#undef SHEAF_SVD_BLOCKED_SVD_INL_H
#else
#define SHEAF_SVD_BLOCKED_SVD_INL_H
#endif

#include <optional>

#include "qr/blocked/qr-inl.h"
#include "svd/blocked/bidiagonalize-inl.h"
#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <IsPlain T>
class BlockedSvd {
  using Real = RealOf<T>;

 public:
  using Entry = T;
  static constexpr int kFixedOrder = kAnyOrder;

  BlockedSvd(Engine& engine, const Shape& shape);

  void load(const Input<T>& a);
  bool is_graded() const { return !uses_lapack_ && has_unlike_scales(a_, scales(), values()); }
  bool factor(const Matrix<T>& u, const Matrix<T>& w);
  Real* values() const { return values_.data(); }
  Real up() const { return up_; }
  void make_rotations(const Matrix<T>& u, const Matrix<T>& w);

 private:
  const ColumnScales<T>& scales() const { return qr_ ? qr_->scales() : scales_; }
  void split_at_noise(const Bidiagonalization<T>& b) const;
  // Each returns whether it converged.
  bool factor_padded(const Matrix<T>& a, const Matrix<T>& u, const Matrix<T>& w) const;
  bool factor_by_lapack(Real down, const Matrix<T>& u, const Matrix<T>& w) const;

  int threads_;
  bool uses_lapack_, is_last_resort_;
  Vector<Real> values_;
  std::optional<qr::HWY_NAMESPACE::BlockedQr<T>> qr_;  // of a tall matrix
  ColumnScales<T> scales_;                             // of any other
  Matrix<const T> a_{};
  Real up_ = 1;
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
