#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/lanes/qr.cpp"
#include <hwy/foreach_target.h>

#include "qr/lanes/qr-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

SHEAF_INSTANTIATE_FOR_PACKS(LaneQr);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
