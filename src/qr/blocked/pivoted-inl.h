// Householder QR with column pivoting, one matrix at a time.
#if defined(SHEAF_QR_BLOCKED_PIVOTED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_BLOCKED_PIVOTED_INL_H
#undef SHEAF_QR_BLOCKED_PIVOTED_INL_H
#else
#define SHEAF_QR_BLOCKED_PIVOTED_INL_H
#endif

#include "qr/pivot-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// What pivoting needs to know of scaled columns, and how it has moved them.
template <IsPlain T>
struct Pivoting {
  RealOf<T>* up;  // moves with its column
  RealOf<T> weight_per_up;
  int64_t* places;
};

// Factors `a`, whose transpose is padded. Leaves the reflectors' whole vectors in its leading columns, and
// sets `r`, which is row-major, and `taus`.
template <IsPlain T>
void factor_pivoted(const Matrix<T>& a, const Pivoting<T>& pivoting, const Matrix<T>& r, T* taus,
                    int threads);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
