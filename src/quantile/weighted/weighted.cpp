// Hoare's selection, steered by the weight on each side instead of the count.
#include "quantile/weighted/weighted.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <span>

#include "core/error.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/job.h"
#include "quantile/keys/keys.h"
#include "quantile/progress.h"
#include "quantile/results.h"
#include "quantile/sampling.h"
#include "quantile/selection/selection.h"

namespace sheaf::quantile {
namespace {

// Elements that are converted at a time, on the stack.
constexpr int64_t kBufferLength = 512;

// Calls `visit(first, weights)` for each buffer of a slice's weights.
void for_each_buffer(const Slices& weights, int64_t slice,
                     FunctionRef<void(int64_t, std::span<const double>)> visit) {
  visit_key(weights.dtype, [&]<class Key>(std::type_identity<Key>) {
    const KeyReader<Key> reader(weights);
    for (int64_t first = 0; first < weights.length(); first += kBufferLength) {
      const int64_t count = std::min(kBufferLength, weights.length() - first);
      Key keys[kBufferLength];
      double values[kBufferLength];
      const bool has_nan = reader.read_by_slice({slice, 1}, {first, count}, keys, count);
      reader.codec().to_doubles(keys, count, values);
      for (int64_t i = 0; has_nan && i < count; ++i) {
        if (marks_nan(keys[i])) values[i] = std::numeric_limits<double>::quiet_NaN();
      }
      visit(first, {values, values + count});
    }
  });
}

template <class Key>
struct Item {
  Key key;
  double weight;
};

template <class Key>
class WeightedSelector {
 public:
  // `order` lists the indices of `q` from the smallest q up.
  WeightedSelector(std::span<const double> q, const Picks<Key>& picks, double total)
      : q_(q), picks_(picks), total_(total) {}

  // `before` is the weight of all smaller keys.
  void descend(std::span<Item<Key>> items, std::span<const int64_t> order, double before, Guard<Key> guard) {
    while (!order.empty()) {
      if (std::ssize(items) <= kWeightedLeafKeys || !guard.allows_partition())
        return finish_by_sorting(items, order, before);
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

 private:
  // Lomuto's scheme without a branch. Returns the count and the weight of the keys up to `bound`.
  static std::pair<size_t, double> partition(std::span<Item<Key>> items, Key bound) {
    size_t lows = 0;
    double weight = 0;
    for (Item<Key>& place : items) {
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
  static Key choose_pivot(std::span<const Item<Key>> items) {
    Random random(items.size());
    const int64_t third = std::ssize(items) / 3;
    const Key a = items[random.below(third)].key;
    const Key b = items[third + random.below(third)].key;
    const Key c = items[2 * third + random.below(third)].key;
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
  }

  // Only the greatest key reaches 1, however little of the total it weighs.
  bool reaches(double weight, double q) const { return q < 1 && q <= weight / total_; }

  // How many of the q this cumulative weight reaches.
  size_t reached(std::span<const int64_t> order, double weight) const {
    return std::ranges::partition_point(order, [&](int64_t index) { return reaches(weight, q_[index]); }) -
           order.begin();
  }

  void settle(std::span<const int64_t> order, Key key) const {
    for (const int64_t index : order) picks_.set(index, 0, key, key, kAnyFraction);
  }

  void finish_by_sorting(std::span<Item<Key>> items, std::span<const int64_t> order, double before) const {
    std::ranges::sort(items, {}, &Item<Key>::key);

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
};

// The slice's numbers that have weight; none if a NaN makes the results NaN.
template <class Key>
std::span<Item<Key>> read_items(const Job& job, const Slices& weights, int64_t slice, Item<Key>* items) {
  const KeyReader<Key> reader(job.slices);
  size_t count = 0;
  bool gives_nan = false;
  for_each_buffer(weights, slice, [&](int64_t first, std::span<const double> buffer) {
    Key keys[kBufferLength];
    const bool has_nan = reader.read_by_slice({slice, 1}, {first, std::ssize(buffer)}, keys, kBufferLength);
    gives_nan |= has_nan && !job.definition.skip_nan;
    size_t end = count;
    for (size_t i = 0; i < buffer.size(); ++i) {
      items[end] = {keys[i], buffer[i]};
      end += static_cast<size_t>(buffer[i] > 0) & static_cast<size_t>(!has_nan || !marks_nan(keys[i]));
    }
    count = end;
  });
  return {items, gives_nan ? 0 : count};
}

// The sum of the weights, after scaling them down where it, or a sum in another order, would overflow.
template <class Key>
double total_weight(std::span<Item<Key>> items) {
  const auto sum = [&] {
    return std::transform_reduce(items.begin(), items.end(), 0.0, std::plus(),
                                 [](const Item<Key>& item) { return item.weight; });
  };
  const double total = sum();
  if (total < std::numeric_limits<double>::max() / 2) return total;
  for (Item<Key>& item : items) item.weight *= 0x1p-64;
  return sum();
}

// Equal weights give the unweighted quantiles, which no rounding of sums may move.
template <class Key>
void pick_unweighted(std::span<const Item<Key>> items, Wanted<Key>& wanted, const Picks<Key>& picks) {
  Scratch scratch;
  const std::span<Key> keys(scratch.take<Key>(std::ssize(items)), items.size());
  std::ranges::transform(items, keys.begin(), &Item<Key>::key);
  select<Key>({keys, wanted.ranks_among(std::ssize(keys)), wanted.values()});
  wanted.pick(picks, 0);
}

// The tensor with each broadcast axis cut to one element.
Tensor without_repeats(const Tensor& tensor) {
  Extents shape = tensor.shape();
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.strides()[axis] == 0) shape[axis] = 1;
  }
  return {tensor.data(), tensor.dtype(), shape, tensor.strides().begin(), Tensor::Access::kRead};
}

template <class Key>
void run(const Context& context, const Job& job, const Slices& weights) {
  Scratch shared;
  const std::span<int64_t> order(shared.take<int64_t>(job.q_count()), job.q_count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t index) { return job.definition.q[index]; });

  const double nanoseconds =
      100 + 5 * (static_cast<double>(job.slices.length()) + static_cast<double>(job.q_count()));
  for_each_chunk(context, {job.slices.count(), nanoseconds}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    auto* storage = scratch.take<Item<Key>>(job.slices.length());
    const Results<Key> results(job, 1, scratch);
    Wanted<Key> wanted(job.definition, job.slices.length(), scratch);
    for (int64_t slice = begin; slice < end; ++slice) {
      const auto items = read_items(job, weights, slice, storage);
      if (std::ranges::all_of(items, [&](const Item<Key>& item) { return item.weight == items[0].weight; })) {
        pick_unweighted<Key>(items, wanted, results.picks());
      } else {
        WeightedSelector<Key>(job.definition.q, results.picks(), total_weight(items))
            .descend(items, order, 0, Guard<Key>::for_count(items.size()));
      }
      results.write(job.places, {slice, 1});
    }
  });
}

}  // namespace

void check_weights(const Context& context, const Job& job, const Tensor& weights, AxisSet reduced) {
  if (weights.size() == 0) return;
  const Slices distinct(without_repeats(weights), reduced, Order::kOfMemory, Order::kOfMemory);
  const bool each_slice_needs_weight = !is_float(job.out.dtype);
  const double nanoseconds = 20 + static_cast<double>(distinct.length());
  const auto check = [&](int64_t begin, int64_t end) {
    for (int64_t slice = begin; slice < end; ++slice) {
      bool has_weight = false;
      for_each_buffer(distinct, slice, [&](int64_t /*first*/, std::span<const double> buffer) {
        for (const double weight : buffer) {
          if (!(weight >= 0 && weight <= std::numeric_limits<double>::max())) {
            fail(SHEAF_ERROR_ARGUMENT, "weights: expected finite values of at least 0, got ", weight);
          }
        }
        has_weight = has_weight || std::ranges::any_of(buffer, [](double weight) { return weight > 0; });
      });
      if (each_slice_needs_weight && !has_weight) {
        fail(SHEAF_ERROR_ARGUMENT, "weights: expected some weight in each slice for an integer output, ",
             "got a slice with none");
      }
    }
  };
  before_first_item(context, job.slices.count(), [&] {
    for_each_chunk(context, {distinct.count(), nanoseconds}, check);
  });
}

void find_by_weight(const Context& context, const Job& job, const Slices& weights) {
  visit_key(job.slices.dtype, [&]<class Key>(std::type_identity<Key>) { run<Key>(context, job, weights); });
}

}  // namespace sheaf::quantile
