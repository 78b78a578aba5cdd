// The inverse is the transposed cofactors over the determinant.
#define SHEAF_FIXED_ORDERS

#include <utility>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solve/lanes/adjugate.cpp"
#include <hwy/foreach_target.h>

#include "solve/adjugate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {
namespace {

template <IsPack V, int kOrder, int... kEntry>
HWY_INLINE void form_inverse(const Matrix<V>& a, const V& factor, const Matrix<V>& x,
                             std::integer_sequence<int, kEntry...> /*entries*/) {
  const auto set = [&]<int kRow, int kColumn>(std::integer_sequence<int, kRow, kColumn>) SHEAF_INLINE_LAMBDA {
    const V minor = minor_of<kAllOf<kOrder> ^ 1U << kRow, kAllOf<kOrder> ^ 1U << kColumn>(a).value;
    x(kColumn, kRow) = minor * ((kRow + kColumn) % 2 == 0 ? factor : -factor);
  };
  (set(std::integer_sequence<int, kEntry / kOrder, kEntry % kOrder>()), ...);
}

template <IsPack V, int kOrder>
void run_adjugate(const Run& run, const batch::Problem& /*problem*/) {
  using Real = RealOf<V>;
  const auto a = run.input<ElementOf<V>>(0);
  const auto inverse = run.output<ElementOf<V>>(0);
  const auto det = run.output<ElementOf<V>>(1);
  for (int64_t index = 0, count = run.count; index < count; index += kLanes<V>) {
    V entries[2][kOrder * kOrder];
    const Matrix<V> tile = column_major(entries[0], kOrder, kOrder);
    const Matrix<V> x = column_major(entries[1], kOrder, kOrder);
    copy(a.from(index), tile);
    Minor<V> whole = minor_of<kAllOf<kOrder>, kAllOf<kOrder>>(tile);
    // While the entries to the power n are in range, no cofactor overflows, nor loses to underflow what the
    // division would bring back.
    const Real largest = largest_in(tile) + Real(1);
    Real power = largest * Real(4 * kOrder);
    SHEAF_FOR (int k = 1; k < kOrder; ++k) power = power * largest;
    whole.size = mul_add(power, Real(kUnderflowSize<V> * 1024), whole.size);
    for_each_lane(!whole.is_accurate(), [&](int lane) { run.defer(index + lane); });
    form_inverse<V, kOrder>(tile, reciprocal(whole.value), x,
                            std::make_integer_sequence<int, kOrder * kOrder>());
    if (inverse) copy(x, inverse.from(index));
    store_scalar(whole.value, det.from(index));
  }
}

}  // namespace

template <class T>
Kernel adjugate_kernel(int64_t order) {
  using V = PackOf<T>;
  return kernel_of_order<2, kLargestClosedForm>(
      order, [](auto fixed) { return kernel_of<V>(run_adjugate<V, fixed>); });
}

SHEAF_INSTANTIATE(adjugate_kernel);

}  // namespace sheaf::solve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
