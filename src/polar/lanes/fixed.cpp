#define SHEAF_FIXED_ORDERS

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "polar/lanes/fixed.cpp"
#include <hwy/foreach_target.h>

#include "polar/kernel-inl.h"
#include "svd/lanes/fixed-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::polar::HWY_NAMESPACE {

template <class T>
Kernel fixed_kernel(const Problem& problem) {
  return kernel_of_fixed_method<T>(
      problem.shape(), []<class Method>(std::type_identity<Method>) { return run_method<Method>; });
}

SHEAF_INSTANTIATE(fixed_kernel);

}  // namespace sheaf::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
