// The outputs of det and slogdet, for every kernel.
#if defined(SHEAF_DET_RESULTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_RESULTS_INL_H
#undef SHEAF_DET_RESULTS_INL_H
#else
#define SHEAF_DET_RESULTS_INL_H
#endif

#include "dense/plan-inl.h"
#include "det/job.h"
#include "lu/determinant-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {
using namespace lu::HWY_NAMESPACE;

template <Number V>
struct Results {
  explicit Results(const Run& run)
      : det(run.output<ElementOf<V>>(0)),
        sign(run.output<ElementOf<V>>(1)),
        logabsdet(run.output<ScalarOf<V>>(2)) {}

  HWY_INLINE void store(const Determinant<V>& determinant, int64_t index) const {
    if (det) store_scalar(determinant.value(), det.from(index));
    if (sign) store_scalar(determinant.sign(), sign.from(index));
    if (logabsdet) store_scalar(determinant.logabsdet(), logabsdet.from(index));
  }

  Stack<ElementOf<V>> det, sign;
  Stack<ScalarOf<V>> logabsdet;
};

// For an order from 2 to kLargestClosedForm. What cancels, or leaves the range, is redone in twice the
// precision.
template <class T>
Plan closed_form_plan(int64_t order);

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
