#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lu/lanes/elimination.cpp"
#include <hwy/foreach_target.h>

#include "lu/lanes/elimination-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

SHEAF_INSTANTIATE_FOR_PACKS(LaneElimination, 1);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
