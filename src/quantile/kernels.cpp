#include "quantile/kernels.h"

#include <algorithm>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "quantile/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "quantile/bins-inl.h"
#include "quantile/convert-inl.h"
#include "quantile/network-inl.h"
#include "quantile/select-inl.h"
#include "quantile/sift-inl.h"

namespace sheaf::quantiles::HWY_NAMESPACE {

template <class Key>
constexpr decltype(Kernels<Key>::count_bins) bin_counter() {
  if constexpr (WideKey<Key>) return count_bins<Key>;
  return nullptr;
}

template <class... Key>
constexpr std::tuple kTables = {Kernels<Key>{.lanes = kLanes<Key>,
                                             .codec = codec<Key>,
                                             .store_doubles = store_doubles,
                                             .interpolate = interpolate,
                                             .screen = screen<Key>,
                                             .transpose = transpose<Key>,
                                             .pick_by_network = pick_by_network<Key>,
                                             .select = select<Key>,
                                             .partition = partition<Key>,
                                             .sift = sift<Key>,
                                             .count_bins = bin_counter<Key>(),
                                             .find_bins = find_bins}...};

const auto* tables() { return &kTables<int32_t, int64_t, double>; }

}  // namespace sheaf::quantiles::HWY_NAMESPACE

#if HWY_ONCE
namespace sheaf::quantiles {

HWY_EXPORT(tables);

template <class Key>
const Kernels<Key>& kernels_for() {
  return std::get<Kernels<Key>>(*HWY_DYNAMIC_DISPATCH(tables)());
}

template const Kernels<int32_t>& kernels_for();
template const Kernels<int64_t>& kernels_for();
template const Kernels<double>& kernels_for();

template <class Key>
int64_t sort_counting(std::span<Key> keys) {
  int64_t comparisons = 0;
  std::sort(keys.begin(), keys.end(), [&](Key a, Key b) {
    ++comparisons;
    return a < b;
  });
  return comparisons;
}

}  // namespace sheaf::quantiles
#endif
