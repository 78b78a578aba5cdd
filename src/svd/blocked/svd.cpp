// A = Q B Pᵀ with B bidiagonal, and B = X diag(s) Yᵀ, so U = Q X and W = P Y. A tall matrix is first reduced
// to the R of its QR factorisation (Chan, 1982).
#include "lapack/routines.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/blocked/svd.cpp"
#include <hwy/foreach_target.h>

#include "qr/blocked/panels-inl.h"
#include "svd/blocked/divide_and_conquer-inl.h"
#include "svd/blocked/svd-inl.h"
#include "svd/orientation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
namespace {
using qr::HWY_NAMESPACE::Panels;

// result = H corner, for the product H of the reflectors in the columns of `lower`. `room` is for their
// Panels.
template <class T>
void transform_back(const Input<T>& lower, const T* taus, const Matrix<RealOf<T>>& corner,
                    const Matrix<T>& result, T* room, int threads) {
  const Panels<T> reflectors(room, lower.rows, lower.columns, threads);
  reflectors.adopt(lower, taus);
  if constexpr (IsReal<T>) {
    reflectors.multiply_q(corner, result, unit_factors<T>());
  } else {
    Scratch scratch;
    const Matrix<T> widened = take_padded<T>(scratch, corner.rows, corner.columns);
    for_each_entry(widened, [&](T& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA { x = T(corner(i, j)); });
    reflectors.multiply_q(widened, result, unit_factors<T>());
  }
}

}  // namespace

template <IsPlain T>
BlockedSvd<T>::BlockedSvd(Engine& engine, const Shape& shape)
    : threads_(engine.threads),
      uses_lapack_(engine.uses_lapack()),
      is_last_resort_(engine.family == Family::kLastResort),
      values_(engine.scratch, shape.columns),
      scales_(engine.scratch, shape.columns) {
  if (!uses_lapack_ &&
      static_cast<double>(shape.rows) >= Tuned<T>::kLeastAspectForQr * static_cast<double>(shape.columns)) {
    qr_.emplace(engine, qr::Shape{shape.rows, shape.columns, shape.u_columns});
  }
}

template <IsPlain T>
void BlockedSvd<T>::load(const Input<T>& a) {
  a_ = a;
  qr_ ? qr_->load(a) : scales_.measure(a, threads_);
}

// Past the rank of a square matrix whose rows and columns are of like size, B holds only rounding errors.
// Dropping its couplings there spares divide and conquer their work.
template <IsPlain T>
void BlockedSvd<T>::split_at_noise(const Bidiagonalization<T>& b) const {
  const int64_t n = a_.columns;
  const Real noise = largest_in(column_major(b.diagonal, n, 1)) * Limits<T>::epsilon();
  const auto is_noise = [noise](Real x) { return x != 0 && std::abs(x) < noise; };
  if (a_.rows != n || std::none_of(b.superdiagonal, b.superdiagonal + n, is_noise)) return;
  Scratch scratch;
  if (!has_unlike_scales(a_, scales(), scratch.take<Real>(n)))
    std::replace_if(b.superdiagonal, b.superdiagonal + n, is_noise, 0);
}

// It destroys `a`.
template <IsPlain T>
bool BlockedSvd<T>::factor_padded(const Matrix<T>& a, const Matrix<T>& u, const Matrix<T>& w) const {
  const int64_t n = a.columns;
  Scratch scratch;
  const Bidiagonalization<T> b{values(), scratch.take<Real>(n), scratch.take<T>(n), scratch.take<T>(n)};
  bidiagonalize(a, b, threads_);

  // B gets a last column of zeros, whose null vector stays apart from the others.
  b.superdiagonal[n - 1] = 0;
  split_at_noise(b);
  const BidiagonalSvd<Real> inner(scratch, n, b.diagonal, b.superdiagonal, bool{u}, bool{w});
  const FlushSubnormals flush;
  if (!inner.solve(threads_)) return false;
  const Matrix<Real> y = inner.v.block(0, 0, n, n);
  // Both sides use one room, since fresh pages are slow.
  T* room = scratch.take<T>(
      std::max(u ? Panels<T>::entries(a.rows, n) : 0, w && n > 1 ? Panels<T>::entries(n - 1, n - 1) : 0));
  if (u) transform_back<T>(a, b.left_taus, inner.u, u, room, threads_);
  for (int64_t j = 0; w && j < n; ++j) w(0, j) = T(y(0, j));
  if (w && n > 1)
    transform_back<T>(a.block(0, 1, n - 1, n - 1).transposed(), b.right_taus, y.rows_from(1), w.rows_from(1),
                      room, threads_);
  return true;
}

template <IsPlain T>
bool BlockedSvd<T>::factor_by_lapack(Real down, const Matrix<T>& u, const Matrix<T>& w) const {
  using lapack::Vectors;
  using Lapack = lapack::Routines<T, Real>;
  const int64_t m = a_.rows;
  const int64_t n = a_.columns;
  const int64_t u_columns = u ? u.columns : n;
  const Vectors vectors = u_columns > n ? Vectors::kFull : u || w ? Vectors::kThin : Vectors::kNone;
  Scratch scratch;
  const Matrix<T> work = column_major(scratch.take<T>(m * n), m, n);
  const Matrix<T> left = column_major(scratch.take<T>(u || w ? m * u_columns : 1), m, u_columns);
  const Matrix<T> right = column_major(scratch.take<T>(u || w ? n * n : 1), n, n);
  copy(a_, work, FactorsOf<T>::all(down));
  if (!(is_last_resort_ ? Lapack::gesvd : Lapack::gesdd)(vectors, m, n, work.data, values(), left.data,
                                                         right.data))
    return false;
  if (u) copy<T>(left, u);
  if (w) copy<T>(right.transposed(), w);
  for (int64_t j = 0; j < n; ++j) values_[j] = std::abs(values_[j]);  // LAPACK may leave -0
  return true;
}

// An infinity would hang LAPACK.
template <IsPlain T>
bool BlockedSvd<T>::factor(const Matrix<T>& u, const Matrix<T>& w) {
  const int64_t n = a_.columns;
  const Scale<Real> whole(scales().largest);
  Scratch scratch;
  bool converged = false;
  if (!scales().is_finite()) {
  } else if (uses_lapack_) {
    converged = factor_by_lapack(whole.down, u, w);
  } else if (qr_) {
    const Matrix<T> r = take_padded<T>(scratch, n, n);
    const Matrix<T> u_of_r = u ? take_padded<T>(scratch, n, n) : Matrix<T>{};
    for (int64_t j = 0; j < n; ++j) values_[j] = scales().up[j] * whole.down;
    qr_->factor();
    clear_padding(r);
    qr_->form_r(r, values());
    converged = factor_padded(r, u_of_r, w);
    if (converged && u) qr_->multiply_q(u_of_r, u);
  } else {
    const Matrix<T> work = take_padded<T>(scratch, a_.rows, n);
    copy_to_padded(a_, work, FactorsOf<T>::all(whole.down));
    converged = factor_padded(work, u, w);
  }
  up_ = converged ? whole.up : Limits<T>::quiet_NaN();
  if (converged) return false;
  std::fill_n(values(), n, 0);
  for (const Matrix<T>& result : {u, w}) fill(result, marked(T(0), up_));
  return scales().is_finite();
}

template <IsPlain T>
void BlockedSvd<T>::make_rotations(const Matrix<T>& u, const Matrix<T>& w) {
  make_rotations_by_lu(threads_, u, values(), w);
}

SHEAF_INSTANTIATE_CLASS(BlockedSvd);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
