#include "quantile/weighted/weighted.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/results.h"
#include "quantile/weighted/buckets.h"
#include "quantile/weighted/selector.h"
#include "quantile/weighted/tiles.h"
#include "quantile/weighted/weights.h"

namespace sheaf::quantile {
namespace {

// Among all the numbers that have weight.
template <class Key>
void pick_by_selection(const WeightedSlice<Key>& slice, const Definition& definition,
                       std::span<const int64_t> order, const Picks<Key>& picks, WeightedKey<Key>* storage) {
  size_t count = 0;
  const bool has_nan =
      slice.for_each_buffer({0, slice.weights.length()}, [&](const WeightedBuffer<Key> buffer) {
        WeightedKey<Key>* end = storage + count;
        for (size_t i = 0; i < buffer.keys.size(); ++i) {
          const size_t takes_part = buffer.takes_part(i);
          end->key = buffer.keys[i];
          end->weight = buffer.weights[i];
          end += takes_part;
        }
        count = end - storage;
      });
  if (count == 0 || (has_nan && !definition.skip_nan)) return picks.set_nan(0);

  const std::span items(storage, count);
  const auto sum = [&] {
    return std::transform_reduce(items.begin(), items.end(), 0.0, std::plus(),
                                 [](const auto& item) { return item.weight; });
  };
  double total = sum();
  const WeightScale scale(
      std::ranges::all_of(items, [&](const auto& item) { return item.weight == items[0].weight; }), total);
  if (!scale.changes_nothing()) {
    for (WeightedKey<Key>& item : items) item.weight = scale(item.weight);
    total = sum();
  }
  WeightedSelector<Key>(definition.q, picks, total, scale).select(items, order, 0);
}

template <class Key>
void find(const Context& context, const Job& job, const Slices& weights) {
  const int64_t length = job.slices.length();
  Scratch shared;
  const std::span<int64_t> order(shared.take<int64_t>(job.q_count()), job.q_count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t index) { return job.definition.q[index]; });

  // By the length alone, since the methods round their sums differently.
  if (length != 0 && length <= kLongestWeightedTile)
    return find_in_weighted_tiles<Key>(context, job, weights, order);

  const KeyReader<Key> reader(job.slices);
  const int threads = threads_per_slice(job.slices.count(), length, thread_limit(context));
  const double nanoseconds = 100 + 5 * (static_cast<double>(length) + static_cast<double>(job.q_count()));
  for_each_chunk(context, {job.slices.count(), nanoseconds, 1, threads}, [&](int64_t begin, int64_t end) {
    require_countable_bytes(length);
    const int64_t block =
        std::clamp<int64_t>(kBufferBytes / Results<Key>::kBytesEach / job.q_count(), 1, end - begin);
    Scratch scratch;
    const Results<Key> results(job, block, scratch);
    auto* storage = scratch.take<WeightedKey<Key>>(length < kShortestBucketed ? length : 0);
    for (int64_t first = begin; first < end; first += block) {
      const int64_t count = std::min(block, end - first);
      for (int64_t i = 0; i < count; ++i) {
        const WeightedSlice<Key> slice = {reader, weights, first + i};
        const Picks<Key> picks = results.picks().from(i);
        length < kShortestBucketed ? pick_by_selection(slice, job.definition, order, picks, storage)
                                   : pick_by_buckets(slice, job.definition, order, picks, threads);
      }
      results.write(job.places, {first, count});
    }
  });
}

}  // namespace

void find_by_weight(const Context& context, const Job& job, const Slices& weights) {
  visit_integer_key(job.slices.dtype,
                    [&]<class Key>(std::type_identity<Key>) { find<Key>(context, job, weights); });
}

}  // namespace sheaf::quantile
