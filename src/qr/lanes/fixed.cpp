// The lane kernel, unrolled for small square matrices.
#define SHEAF_FIXED_ORDERS

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/lanes/fixed.cpp"
#include <hwy/foreach_target.h>

#include "qr/lanes/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

template <class T>
Kernel fixed_kernel(int64_t order) {
  using V = PackOf<T>;
  return kernel_of_order<2, Tuned<T>::kLargestUnrolledQr>(
      order, [](auto fixed) { return kernel_of<V>(run_tiles<V, fixed>); });
}

SHEAF_INSTANTIATE(fixed_kernel);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
