#include "quantile/kernels.h"

#include <algorithm>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "quantile/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "quantile/bins/bins-inl.h"
#include "quantile/keys/convert-inl.h"
#include "quantile/network/network-inl.h"
#include "quantile/selection/select-inl.h"
#include "quantile/sieve/filter-inl.h"
#include "quantile/slices/store-inl.h"
#include "quantile/weighted/sums-inl.h"

namespace sheaf::quantile::HWY_NAMESPACE {

template <class Key>
constexpr decltype(Kernels<Key>::count_bins) bin_counter() {
  if constexpr (WideKey<Key>) return count_bins<Key>;
  return nullptr;
}

template <class... Key>
constexpr std::tuple kTables = {Kernels<Key>{{kLanes<Key>, kHasCompress},
                                             codec<Key>,
                                             round_doubles,
                                             interpolate,
                                             replace_nans<Key>,
                                             transpose<Key>,
                                             transpose_to_places<Key>,
                                             store_by_vectors<Key>,
                                             pick_by_network<Key>,
                                             pick_ragged<Key>,
                                             sort_lanes<Key>,
                                             select<Key>,
                                             partition<Key>,
                                             filter<Key>,
                                             bin_counter<Key>(),
                                             find_bins,
                                             survey_weights,
                                             weigh_up_to}...};

const auto* tables() { return &kTables<int32_t, int64_t, double>; }

}  // namespace sheaf::quantile::HWY_NAMESPACE

#if HWY_ONCE
namespace sheaf::quantile {

HWY_EXPORT(tables);

template <class Key>
const Kernels<Key>& kernels_for() {
  return std::get<Kernels<Key>>(*HWY_DYNAMIC_DISPATCH(tables)());
}

template const Kernels<int32_t>& kernels_for();
template const Kernels<int64_t>& kernels_for();
template const Kernels<double>& kernels_for();

template <class Key>
void sort_keys(std::span<Key> keys) {
  std::sort(keys.begin(), keys.end());
}

}  // namespace sheaf::quantile
#endif
