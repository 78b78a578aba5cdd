// The steps that solve the problem of svd/blocked/secular.h.
#if defined(SHEAF_SVD_BLOCKED_SECULAR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_BLOCKED_SECULAR_INL_H
#undef SHEAF_SVD_BLOCKED_SECULAR_INL_H
#else
#define SHEAF_SVD_BLOCKED_SECULAR_INL_H
#endif

#include "svd/blocked/secular.h"
#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// Finds the roots from `begin` to `end`. Returns whether all converged.
template <class T>
bool find_roots(const Secular<T>& m, int64_t begin, int64_t end, const Roots<T>& roots);

// Replaces z[begin..end) by the values for which the roots are exact, which makes the vectors orthogonal.
template <class T>
void refit_z(const Secular<T>& m, int64_t begin, int64_t end, const Roots<T>& roots);

// Column j of `u` and `v` gets the singular vectors of root j, or zeros if its s² is negative. Entry i goes
// to row rows[i]. The matrices are padded to kMostLanes, and `u` may be absent.
template <class T>
void form_vectors(const Secular<T>& m, const Roots<T>& roots, const int64_t* rows, const Matrix<T>& u,
                  const Matrix<T>& v);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
