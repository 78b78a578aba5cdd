// Hoare's selection, steered by the weight on each side instead of the count.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "core/threads/checkpoint.h"
#include "quantile/kernels.h"
#include "quantile/sampling.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

template <class Key>
struct WeightedKey {
  Key key;
  double weight;
};

// What a weight counts for. Equal weights become 1, so that no rounding of their sums can move a quantile.
// Others shrink where their sum, or a sum in another order, would overflow.
class WeightScale {
 public:
  WeightScale() = default;
  WeightScale(bool are_equal, double total)
      : are_equal_(are_equal), factor_(total < std::numeric_limits<double>::max() / 2 ? 1 : 0x1p-64) {}

  bool are_equal() const { return are_equal_; }
  bool changes_nothing() const { return !are_equal_ && factor_ == 1; }
  double operator()(double weight) const { return are_equal_ ? 1 : weight * factor_; }

  // For scaled weights. Only the greatest key reaches 1, however little of the total it weighs. Counts are
  // rounded as the unweighted definition rounds them, and other weights as NumPy does.
  bool reaches(double weight, double total, double q) const {
    return q < 1 && (are_equal_ ? total * q <= weight : q <= weight / total);
  }

 private:
  bool are_equal_ = false;
  double factor_ = 1;
};

template <class Key>
class WeightedSelector {
 public:
  WeightedSelector(std::span<const double> q, const Picks<Key>& picks, double total, const WeightScale& scale)
      : q_(q), picks_(picks), total_(total), scale_(scale) {}

  // `order` lists indices of q, from the smallest q up. `before` is the weight of all smaller keys.
  void select(std::span<WeightedKey<Key>> items, std::span<const int64_t> order, double before) const {
    descend(items, order, before, Guard<Key>::for_count(items.size()));
  }

  // How many of the q this cumulative weight reaches.
  size_t reached(std::span<const int64_t> order, double weight) const {
    return std::ranges::partition_point(order, [&](int64_t index) { return reaches(weight, q_[index]); }) -
           order.begin();
  }

  void settle(std::span<const int64_t> order, Key key) const {
    for (const int64_t index : order) picks_.set(index, 0, key, key, kAnyFraction);
  }

 private:
  void descend(std::span<WeightedKey<Key>> items, std::span<const int64_t> order, double before,
               Guard<Key> guard) const {
    while (!order.empty()) {
      if (std::ssize(items) <= kWeightedLeafKeys || !guard.allows_partition())
        return finish_by_sorting(items, order, before);
      if (std::ssize(items) >= kKeysPerTask) checkpoint();
      const Key pivot = choose_pivot(items);
      if (guard.ceiling == kLowest<Key>) return settle(order, pivot);
      const Key bound = guard.bound_for(pivot);
      const auto [lows, low_weight] = partition(items, bound);
      const size_t low_q = lows == 0              ? 0
                           : lows == items.size() ? order.size()
                                                  : reached(order, before + low_weight);
      if (guard.splits_off_ties(pivot)) {
        settle(order.subspan(low_q), pivot);
      } else {
        descend(items.subspan(lows), order.subspan(low_q), before + low_weight, guard);
      }
      items = items.first(lows);
      order = order.first(low_q);
      guard = guard.up_to(bound);
    }
  }

  // Lomuto's scheme without a branch. Returns the count and the weight of the keys up to `bound`.
  static std::pair<size_t, double> partition(std::span<WeightedKey<Key>> items, Key bound) {
    size_t lows = 0;
    double weight = 0;
    for (WeightedKey<Key>& place : items) {
      const uint64_t is_low = place.key <= bound ? 1 : 0;
      weight += std::bit_cast<double>(std::bit_cast<uint64_t>(place.weight) & -is_low);
      // As whole items: a load that spans two recent stores would stall.
      char bytes[sizeof place];
      std::memcpy(bytes, &place, sizeof place);
      std::memmove(&place, &items[lows], sizeof place);
      std::memcpy(&items[lows], bytes, sizeof place);
      lows += is_low;
    }
    return {lows, weight};
  }

  // Seeded by the range alone, so that one q's sums do not depend on the others.
  static Key choose_pivot(std::span<const WeightedKey<Key>> items) {
    Random random(items.size());
    const int64_t third = std::ssize(items) / 3;
    const Key a = items[random.below(third)].key;
    const Key b = items[third + random.below(third)].key;
    const Key c = items[2 * third + random.below(third)].key;
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
  }

  bool reaches(double weight, double q) const { return scale_.reaches(weight, total_, q); }

  void finish_by_sorting(std::span<WeightedKey<Key>> items, std::span<const int64_t> order,
                         double before) const {
    std::ranges::sort(items, {}, &WeightedKey<Key>::key);

    size_t at = 0;
    double sum = before + items[0].weight;
    for (const int64_t index : order) {
      // Rounding may leave the last sum just short.
      while (at + 1 < items.size() && !reaches(sum, q_[index])) sum += items[++at].weight;
      picks_.set(index, 0, items[at].key, items[at].key, kAnyFraction);
    }
  }

  std::span<const double> q_;
  const Picks<Key>& picks_;
  double total_;
  WeightScale scale_;
};

}  // namespace sheaf::quantile
