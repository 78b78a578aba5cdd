// Rotations from factors whose determinants a method has not followed.
#if defined(SHEAF_SVD_ORIENTATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_ORIENTATION_INL_H
#undef SHEAF_SVD_ORIENTATION_INL_H
#else
#define SHEAF_SVD_ORIENTATION_INL_H
#endif

#include "lu/lu-inl.h"
#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <Number V>
void make_rotations_by_lu(int threads, const Matrix<V>& u, RealOf<V>* values, const Matrix<V>& w) {
  Engine engine(threads);
  lu::HWY_NAMESPACE::Lu<V> lu(engine, u.rows);
  lu.eliminate(u);
  const RealOf<V> det_u = real(lu.determinant().mantissa);
  lu.eliminate(w);
  turn_into_rotations(det_u, real(lu.determinant().mantissa), u, values, w);
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
