// Determinants up to 4x4 in closed form, one matrix a lane.
#define SHEAF_FIXED_ORDERS

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/lanes/closed_form.cpp"
#include <hwy/foreach_target.h>

#include "det/lanes/cofactors-inl.h"
#include "det/results-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {
namespace {

// Out of line, and loading again, so that the usual case keeps nothing for it.
template <IsPack V>
HWY_NOINLINE void store_carefully(const Run& run, int64_t index, const V value, const MaskOf<V> is_accurate) {
  Determinant<V> result = Determinant<V>{value, RealOf<V>(0)}.normalized();
  if (!all(is_accurate)) {
    const Determinant<V> again = determinant_in_twice_the_precision(run.input<ElementOf<V>>(0).from(index));
    result = {select(is_accurate, result.mantissa, again.mantissa),
              select(is_accurate, result.exponent, again.exponent)};
  }
  const Results<V> results(run);
  results.store(result, index);
  // A part far below the other must not depend on whether a neighbour was redone.
  if (results.det) store_scalar(select(is_accurate, value, result.value()), results.det.from(index));
}

template <IsPack V, int kOrder>
void run_closed_form(const Run& run, const batch::Problem& /*problem*/) {
  const auto a = run.input<ElementOf<V>>(0);
  const auto det = run.output<ElementOf<V>>(0);
  for (int64_t index = 0, count = run.count; index < count; index += kLanes<V>) {
    V entries[kOrder * kOrder];
    const Matrix<V> tile = column_major(entries, kOrder, kOrder);
    prefetch_ahead<V, kOrder * kOrder>(a, index);
    copy(a.from(index), tile);
    const Minor<V> whole = minor_of<kAllOf<kOrder>, kAllOf<kOrder>>(tile);
    if (HWY_LIKELY(det && all(whole.is_accurate()))) {
      store_scalar(whole.value, det.from(index));
    } else {
      store_carefully(run, index, whole.value, whole.is_accurate());
    }
  }
}

}  // namespace

template <class T>
Kernel closed_form_kernel(int64_t order) {
  using V = PackOf<T>;
  return kernel_of_order<2, kLargestClosedForm, true>(
      order, [](auto fixed) { return kernel_of<V>(run_closed_form<V, fixed>); });
}

SHEAF_INSTANTIATE(closed_form_kernel);

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
