#include "simd/target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/target.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace sheaf::simd::HWY_NAMESPACE {
const char* target_name() { return hwy::TargetName(HWY_TARGET); }
}  // namespace sheaf::simd::HWY_NAMESPACE

#if HWY_ONCE
namespace sheaf::simd {

HWY_EXPORT(target_name);
const char* target_in_use() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace sheaf::simd
#endif
