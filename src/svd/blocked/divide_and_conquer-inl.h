// The SVD of one real bidiagonal matrix.
#if defined(SHEAF_SVD_BLOCKED_DIVIDE_AND_CONQUER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_BLOCKED_DIVIDE_AND_CONQUER_INL_H
#undef SHEAF_SVD_BLOCKED_DIVIDE_AND_CONQUER_INL_H
#else
#define SHEAF_SVD_BLOCKED_DIVIDE_AND_CONQUER_INL_H
#endif

#include <cstdint>

#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// The SVD of an upper bidiagonal matrix of n rows and n + 1 columns. The matrices are padded.
template <class T>
struct BidiagonalSvd {
  int64_t n;
  T* values;               // the diagonal on entry; descending on return
  const T* superdiagonal;  // n entries
  Matrix<T> u;             // absent if it is not wanted
  Matrix<T> v;             // the null vector is last; if it is not wanted, only its first and last rows

  BidiagonalSvd(Scratch& scratch, int64_t n, T* diagonal, const T* superdiagonal, bool wants_u, bool wants_v);

  // Returns whether it converged.
  bool solve(int threads) const;

 private:
  void solve_one_row() const;
  bool try_two_rows() const;
  bool join(const BidiagonalSvd& top, const BidiagonalSvd& bottom, int threads) const;

  bool wants_v_;
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
