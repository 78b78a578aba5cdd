#include "quantile/rolling/kernels.h"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "quantile/rolling/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "quantile/rolling/ranked-inl.h"
#include "quantile/rolling/sorted-inl.h"

namespace sheaf::quantile::HWY_NAMESPACE {

template <class... Key>
constexpr std::tuple kRollingTables = {RollingKernels<Key>{slide_sorted<Key>, slide_ranked<Key>}...};

const auto* rolling_tables() { return &kRollingTables<int32_t, int64_t>; }

}  // namespace sheaf::quantile::HWY_NAMESPACE

#if HWY_ONCE
namespace sheaf::quantile {

HWY_EXPORT(rolling_tables);

template <class Key>
const RollingKernels<Key>& rolling_kernels_for() {
  return std::get<RollingKernels<Key>>(*HWY_DYNAMIC_DISPATCH(rolling_tables)());
}

template const RollingKernels<int32_t>& rolling_kernels_for();
template const RollingKernels<int64_t>& rolling_kernels_for();

}  // namespace sheaf::quantile
#endif
