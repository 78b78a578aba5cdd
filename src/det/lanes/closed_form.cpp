// Determinants up to 4x4 in closed form, one matrix a lane.
#define SHEAF_FIXED_ORDERS

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/lanes/closed_form.cpp"
#include <hwy/foreach_target.h>

#include "det/lanes/twice-inl.h"
#include "det/results-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {
namespace {

template <IsPack V>
HWY_NOINLINE void store_sign_and_log(const Results<V>& results, int64_t index, const V value) {
  results.store(Determinant<V>{value, RealOf<V>(0)}.normalized(), index);
}

// Stores a tile of which some lanes have cancelled or left the range, and redoes those in twice the
// precision. One scale serves a matrix whose entries, n at a time, multiply to their last digit. Any other is
// deferred.
template <IsPack V, int kOrder>
HWY_NOINLINE void store_redone(const Run& run, const Results<V>& results, int64_t index, const V quick,
                               const MaskOf<V> is_accurate) {
  using Real = RealOf<V>;
  constexpr int kHighest = (Limits<V>::max_exponent - Limits<V>::digits / 2 - 2) / kOrder - 3;
  constexpr int kLowest = Limits<V>::min_exponent / kOrder + Limits<V>::digits;
  V entries[kOrder * kOrder];
  const Matrix<V> a = column_major(entries, kOrder, kOrder);
  copy(run.input<ElementOf<V>>(0).from(index), a);
  const Real largest = largest_in(a);
  const Scale<Real> scale(largest, kTwoTo<V, kHighest>);
  const MaskOf<V> is_redone = !is_accurate && largest <= Real(Limits<V>::max());
  const Real down = keep_if(is_redone, scale.down);
  Real least(Limits<V>::infinity());
  for_each_entry(a, [&](V& x, int64_t /*i*/, int64_t /*j*/) SHEAF_INLINE_LAMBDA {
    least = min(least, leading_power_if_not_zero(abs(x)));
    x = x * down;
  });
  for_each_lane(is_redone && least * down < Real(kTwoTo<V, kLowest>),
                [&](int lane) { run.defer(index + lane); });
  const V twice = any(is_redone) ? expand_twice<false>(a, {}).mantissa : V(0);
  const Real exponent = mul_add(exponent_of(scale.up), Real(kOrder), nan_unless_finite(largest));
  results.store(
      Determinant<V>{select(is_accurate, quick, twice), keep_if(!is_accurate, exponent)}.normalized(), index);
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
    if constexpr (IsReal<V> && kHasFixedOrders) {
      if (HWY_UNLIKELY(!all(whole.is_accurate()))) {
        store_redone<V, kOrder>(run, results, index, whole.value, whole.is_accurate());
        continue;
      }
    }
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
