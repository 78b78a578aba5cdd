#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lstsq/lanes/kernels.cpp"
#include <hwy/foreach_target.h>

#include "lstsq/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lstsq::HWY_NAMESPACE {

template <class T>
Plan lane_plan() {
  using V = PackOf<T>;
  return {kernel_of<V>(run_triangle<Substitution<V>>), kernel_of<V>(run_triangle<Truncation<V>>)};
}

SHEAF_INSTANTIATE(lane_plan);

}  // namespace sheaf::lstsq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
