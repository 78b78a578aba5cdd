// The lane kernel of the SVD for any shape.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/lanes/svd.cpp"
#include <hwy/foreach_target.h>

#include "svd/kernel-inl.h"
#include "svd/lanes/svd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

SHEAF_INSTANTIATE_FOR_PACKS(LaneSvd);

template <class T>
Kernel lane_kernel(const Problem& problem) {
  const Shape& shape = problem.shape;
  const int64_t entries =
      shape.rows * shape.u_columns + shape.columns * (shape.needs_w ? shape.columns : shape.rows / 2);
  if (entries <= Tuned<T>::kMostPairedEntries && fills_pairs<T>(problem))
    return kernel_of<Paired<T>>(run_method<LaneSvd<Paired<T>>>);
  return kernel_of<PackOf<T>>(run_method<LaneSvd<PackOf<T>>>);
}

SHEAF_INSTANTIATE(lane_kernel);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
