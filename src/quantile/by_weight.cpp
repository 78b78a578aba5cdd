// Weighted quantiles: the smallest key at which the cumulative weight reaches q times the total.
//
// Hoare's selection, steered by the weight on each side instead of the count. Sums
// depend on their order, so the elements are taken in the order of their indices, whatever the strides.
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
#include "quantile/keys.h"
#include "quantile/random.h"
#include "quantile/results.h"

namespace sheaf::quantiles {
namespace {

// Elements that are converted at a time, on the stack.
constexpr int64_t kStrip = 512;

// Calls `visit(first, weights)` for each strip of a slice's weights.
void for_each_strip(const Slices& weights, int64_t slice,
                    FunctionRef<void(int64_t, std::span<const double>)> visit) {
  visit_key(weights.x.dtype(), [&]<class Key>(std::type_identity<Key>) {
    const KeyReader<Key> reader(weights);
    for (int64_t first = 0; first < weights.length(); first += kStrip) {
      const int64_t count = std::min(kStrip, weights.length() - first);
      Key keys[kStrip];
      double values[kStrip];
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

  // `before` is the weight of all smaller keys, and no key exceeds `ceiling`.
  void descend(std::span<Item<Key>> items, std::span<const int64_t> order, double before, Key ceiling,
               int allowance) {
    while (!order.empty()) {
      if (items.size() <= kLeaf || allowance-- == 0) return finish_by_sorting(items, order, before);
      const Key pivot = choose_pivot(items);
      if (pivot == kLowest<Key> && pivot == ceiling) return settle(order, ceiling);
      // A pivot at the ceiling splits off its equals, which need no more work.
      const Key bound = pivot == ceiling ? key_below(pivot) : pivot;
      const auto [lows, low_weight] = partition(items, bound);
      const size_t low_q = lows == 0              ? 0
                           : lows == items.size() ? order.size()
                                                  : reached(order, before + low_weight);
      if (pivot == ceiling) {
        settle(order.subspan(low_q), pivot);
      } else {
        descend(items.subspan(lows), order.subspan(low_q), before + low_weight, ceiling, allowance);
      }
      items = items.first(lows);
      order = order.first(low_q);
      ceiling = bound;
    }
  }

 private:
  static constexpr size_t kLeaf = 8;  // as many items sort faster than they part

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

  // How many of the q this cumulative weight reaches.
  size_t reached(std::span<const int64_t> order, double weight) const {
    const double share = weight / total_;
    return std::ranges::count_if(order, [&](int64_t index) { return q_[index] <= share; });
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
      while (at + 1 < items.size() && sum / total_ < q_[index]) sum += items[++at].weight;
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
  bool poisoned = false;
  for_each_strip(weights, slice, [&](int64_t first, std::span<const double> strip) {
    Key keys[kStrip];
    const bool has_nan = reader.read_by_slice({slice, 1}, {first, std::ssize(strip)}, keys, kStrip);
    poisoned |= has_nan && !job.skip_nan;
    size_t end = count;
    for (size_t i = 0; i < strip.size(); ++i) {
      items[end] = {keys[i], strip[i]};
      end += static_cast<size_t>(strip[i] > 0) & static_cast<size_t>(!has_nan || !marks_nan(keys[i]));
    }
    count = end;
  });
  return {items, poisoned ? 0 : count};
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

template <class Key>
void run(const Job& job, const Slices& weights) {
  Scratch shared;
  const std::span<int64_t> order(shared.take<int64_t>(job.q_count()), job.q.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t index) { return job.q[index]; });

  const double nanoseconds =
      100 + 5 * (static_cast<double>(job.slices.length()) + static_cast<double>(job.q_count()));
  for_each_chunk(job.context, {job.slices.count(), nanoseconds}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    auto* storage = scratch.take<Item<Key>>(job.slices.length());
    const Results<Key> results(job, 1, scratch);
    for (int64_t slice = begin; slice < end; ++slice) {
      const auto items = read_items(job, weights, slice, storage);
      if (items.empty()) {
        std::fill_n(results.picks().fraction, job.q_count(), std::numeric_limits<double>::quiet_NaN());
      } else {
        const int allowance = kPartitionsPerBit * static_cast<int>(std::bit_width(items.size()));
        WeightedSelector<Key>(job.q, results.picks(), total_weight(items))
            .descend(items, order, 0, kHighest<Key>, allowance);
      }
      results.write({slice, 1});
    }
  });
}

}  // namespace

void check_weights(const Job& job, const Slices& distinct) {
  const bool each_slice_needs_weight = !is_float(job.out.dtype());
  // The caller may cancel meanwhile, and hears that no slice is done yet.
  const Job* reported = &job;
  Context context = job.context;
  if (context.report != nullptr) {
    context.report_user = static_cast<void*>(&reported);
    context.report = [](void* user, int64_t /*done*/, int64_t /*total*/) {
      const Job& its = **static_cast<const Job**>(user);
      return its.context.report(its.context.report_user, 0, its.slices.count());
    };
  }
  const double nanoseconds = 20 + static_cast<double>(distinct.length());
  for_each_chunk(context, {distinct.count(), nanoseconds}, [&](int64_t begin, int64_t end) {
    for (int64_t slice = begin; slice < end; ++slice) {
      bool has_weight = false;
      for_each_strip(distinct, slice, [&](int64_t /*first*/, std::span<const double> strip) {
        for (const double weight : strip) {
          if (!(weight >= 0 && weight <= std::numeric_limits<double>::max())) {
            fail(SHEAF_ERROR_ARGUMENT, "weights: expected finite values of at least 0, got ", weight);
          }
        }
        has_weight = has_weight || std::ranges::any_of(strip, [](double weight) { return weight > 0; });
      });
      if (each_slice_needs_weight && !has_weight) {
        fail(SHEAF_ERROR_ARGUMENT, "weights: expected some weight in each slice for an integer output, ",
             "got a slice with none");
      }
    }
  });
}

void quantiles_by_weight(const Job& job, const Slices& weights) {
  visit_key(job.slices.x.dtype(), [&]<class Key>(std::type_identity<Key>) { run<Key>(job, weights); });
}

}  // namespace sheaf::quantiles
