// The lane kernel, unrolled for small square matrices.
#define SHEAF_FIXED_ORDERS

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/lanes/fixed.cpp"
#include <hwy/foreach_target.h>

#include "qr/lanes/2x2-inl.h"
#include "qr/lanes/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

template <class T>
Kernel fixed_kernel(const Problem& problem) {
  using V = PackOf<T>;
  if (problem.rows != problem.columns || problem.pivoted) return {};
  if constexpr (IsReal<T> && kHasFixedOrders) {
    if (problem.rows == 2) return kernel_of<V>(problem.positive ? run_2x2<V, true> : run_2x2<V, false>);
  }
  constexpr int kLeast = IsReal<T> ? 3 : 2;
  return kernel_of_order<kLeast, Tuned<T>::kLargestUnrolledQr>(
      problem.rows, [](auto fixed) { return kernel_of<V>(run_tiles<V, fixed>); });
}

SHEAF_INSTANTIATE(fixed_kernel);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
