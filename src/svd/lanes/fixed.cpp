#define SHEAF_FIXED_ORDERS

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/lanes/fixed.cpp"
#include <hwy/foreach_target.h>

#include "svd/kernel-inl.h"
#include "svd/lanes/fixed-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <class T>
Kernel fixed_kernel(const Problem& problem) {
  const bool has_vectors = problem.shape.u_columns > 0 || problem.shape.needs_w;
  return kernel_of_fixed_method<T>(problem.shape, [&]<class Method>(std::type_identity<Method>) {
    return has_vectors ? run_method<Method, true> : run_method<Method, false>;
  });
}

SHEAF_INSTANTIATE(fixed_kernel);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
