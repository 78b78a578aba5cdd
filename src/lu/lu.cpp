#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lu/lu.cpp"
#include <hwy/foreach_target.h>

#include "lu/lu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

SHEAF_INSTANTIATE_FOR_PACKS(Lu, 1);
SHEAF_INSTANTIATE_CLASS(Lu);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
