// Inverses, and solutions for one right-hand side, up to 4x4 in closed form.
#if defined(SHEAF_SOLVE_ADJUGATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SOLVE_ADJUGATE_INL_H
#undef SHEAF_SOLVE_ADJUGATE_INL_H
#else
#define SHEAF_SOLVE_ADJUGATE_INL_H
#endif

#include "dense/plan-inl.h"
#include "det/lanes/cofactors-inl.h"
#include "solve/job.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {
using namespace det::HWY_NAMESPACE;

// Null for a problem that has none. It defers the matrices on which it would be less accurate than LU.
template <class T>
Kernel adjugate_kernel(const Problem& problem);

}  // namespace sheaf::solve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
