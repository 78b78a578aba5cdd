// Golub and Kahan's reduction of one matrix to a real bidiagonal one.
#if defined(SHEAF_SVD_BLOCKED_BIDIAGONALIZE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_BLOCKED_BIDIAGONALIZE_INL_H
#undef SHEAF_SVD_BLOCKED_BIDIAGONALIZE_INL_H
#else
#define SHEAF_SVD_BLOCKED_BIDIAGONALIZE_INL_H
#endif

#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// The upper bidiagonal B of A = Q B Pᵀ, and the factors tau of the reflectors in Q and P. Each has n entries.
template <class T>
struct Bidiagonalization {
  RealOf<T>* diagonal;
  RealOf<T>* superdiagonal;
  T* left_taus;
  T* right_taus;
};

// `a` is padded and not wide. It is left with Q's vectors in its columns from the diagonal down, and P's in
// its rows from the superdiagonal on.
template <IsPlain T>
void bidiagonalize(const Matrix<T>& a, const Bidiagonalization<T>& result, int threads);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
