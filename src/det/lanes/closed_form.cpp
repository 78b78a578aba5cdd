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

template <IsPack V>
HWY_NOINLINE void store_sign_and_log(const Results<V>& results, int64_t index, const V value) {
  results.store(Determinant<V>{value, RealOf<V>(0)}.normalized(), index);
}

template <IsPack V, int kOrder>
void run_closed_form(const Run& run, const batch::Problem& /*problem*/) {
  const auto a = run.input<ElementOf<V>>(0);
  const auto det = run.output<ElementOf<V>>(0);
  const Results<V> results(run);
  for (int64_t index = 0, count = run.count; index < count; index += kLanes<V>) {
    V entries[kOrder * kOrder];
    const Matrix<V> tile = column_major(entries, kOrder, kOrder);
    prefetch_ahead<V, kOrder * kOrder>(a, index);
    copy(a.from(index), tile);
    const Minor<V> whole = minor_of<kAllOf<kOrder>, kAllOf<kOrder>>(tile);
    det ? store_scalar(whole.value, det.from(index)) : store_sign_and_log(results, index, whole.value);
    for_each_lane(!whole.is_accurate(), [&](int lane) { run.defer(index + lane); });
  }
}

template <IsPack V>
void run_twice(const Run& run, const batch::Problem& /*problem*/) {
  const Results<V> results(run);
  for (int64_t index = 0; index < run.count; index += kLanes<V>) {
    results.store(determinant_in_twice_the_precision(run.input<ElementOf<V>>(0).from(index)), index);
  }
}

}  // namespace

template <class T>
Plan closed_form_plan(int64_t order) {
  using V = PackOf<T>;
  return {kernel_of_order<2, kLargestClosedForm, true>(
              order, [](auto fixed) { return kernel_of<V>(run_closed_form<V, fixed>); }),
          kernel_of<V>(run_twice<V>)};
}

SHEAF_INSTANTIATE(closed_form_plan);

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
