#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lu/lanes/lu.cpp"
#include <hwy/foreach_target.h>

#include "lu/lu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

SHEAF_INSTANTIATE_FOR_PACKS(LaneFactors);
SHEAF_INSTANTIATE_FOR_PACKS(LaneElimination);
SHEAF_INSTANTIATE_FOR_PACKS(Lu);
#if SHEAF_BUILDS_PAIRS
SHEAF_INSTANTIATE_FOR_PAIRS(LaneFactors);
SHEAF_INSTANTIATE_FOR_PAIRS(LaneElimination);
SHEAF_INSTANTIATE_FOR_PAIRS(Lu);
#endif

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
