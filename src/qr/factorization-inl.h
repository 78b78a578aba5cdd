// Householder QR in either family, with the signs of LAPACK's geqrf.
//
// Each column is scaled by its own power of two, which leaves Q as it is and keeps small columns accurate:
// A P = Q R diag(up). Both families have these verbs.
//
//   load(a), factor()            `a` is a Stack, or a Matrix of the family.
//   scales()                     After `factor`, the columns' sizes. `up` is in pivoted order.
//   places()                     With pivoting, column j of A P is column places()[j] of A.
//   form_r(to, factors)          to = R diag(factors), with its zeros.
//   form_q(q)                    The leading columns of Q.
//   multiply_q(corner, result)   result = Q X, where X is an identity with `corner` in its top left corner.
//   apply_adjoint(b, threads)    b = Qᴴ b.
#if defined(SHEAF_QR_FACTORIZATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_FACTORIZATION_INL_H
#undef SHEAF_QR_FACTORIZATION_INL_H
#else
#define SHEAF_QR_FACTORIZATION_INL_H
#endif

#include "qr/blocked/qr-inl.h"
#include "qr/lanes/qr-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

template <Number V>
using Qr = OfFamily<V, LaneQr, BlockedQr>;

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
