// A = Q B Pᵀ with B bidiagonal, and B = X diag(s) Yᵀ, so U = Q X and V = P Y. A tall matrix is first reduced
// to the R of its QR factorisation (Chan, 1982).
#include "svd/blocked_svd.h"

#include "blocked/copy.h"
#include "qr/blocked_qr.h"
#include "qr/reflectors.h"
#include "svd/bidiagonalize.h"
#include "svd/divide_and_conquer.h"

namespace sheaf::blocked {
namespace {

// From this ratio of rows to columns, QR spares the bidiagonalisation more than it costs.
constexpr double kLeastAspectForQr = 1.7;

// result = H corner, for the product H of the reflectors in the columns of `lower`.
template <class T>
void transform_back(const Input<T>& lower, const T* taus, const Input<T>& corner, const Matrix<T>& result,
                    int threads) {
  Scratch scratch;
  Reflectors<T> reflectors(scratch, lower.rows, lower.columns, threads);
  reflectors.adopt(lower, taus);
  reflectors.multiply(corner, result);
}

template <class T>
bool svd_by_bidiagonal(const Input<T>& a, T factor, const Matrix<T>& u, T* s, const Matrix<T>& v,
                       int threads) {
  const int64_t n = a.columns;
  Scratch scratch;
  const Matrix<T> work = take_padded<T>(scratch, a.rows, n);
  const Bidiagonalization<T> b{s, scratch.take<T>(n), scratch.take<T>(n), scratch.take<T>(n)};
  load(a, factor, work);
  bidiagonalize(work, b, threads);

  // B gets a last column of zeros, whose null vector stays apart from the others.
  b.superdiagonal[n - 1] = 0;
  const BidiagonalSvd<T> inner(scratch, n, s, b.superdiagonal, bool{u}, bool{v});
  if (!inner.solve(threads)) return false;
  const Matrix<T> y = inner.v.block(0, 0, n, n);
  if (u) transform_back<T>(work, b.left_taus, inner.u, u, threads);
  if (v) copy(row_range(y, 0, 1), 1, row_range(v, 0, 1));
  if (v && n > 1) {
    transform_back<T>(work.block(0, 1, n - 1, n - 1).transposed(), b.right_taus, rows_from(y, 1),
                      rows_from(v, 1), threads);
  }
  return true;
}

}  // namespace

template <class T>
bool svd(const Input<T>& a, T factor, const Matrix<T>& u, T* s, const Matrix<T>& v, int threads) {
  const int64_t n = a.columns;
  if (static_cast<double>(a.rows) < kLeastAspectForQr * static_cast<double>(n)) {
    return svd_by_bidiagonal(a, factor, u, s, v, threads);
  }
  Scratch scratch;
  const Matrix<T> r = take_padded<T>(scratch, n, n);
  bool converged = false;
  qr<T>(a, {.down = factor}, u, r, threads, [&] {
    converged = svd_by_bidiagonal<T>(r, 1, u ? r : Matrix<T>{}, s, v, threads);
    return r;  // now its own U
  });
  return converged;
}

template decltype(svd<float>) svd<float>;
template decltype(svd<double>) svd<double>;

}  // namespace sheaf::blocked
