// One shard's part of a pass: a sample, or the counts of the regions and the keys of some.
#include <algorithm>
#include <limits>
#include <mutex>
#include <numeric>

#include "core/dtype.h"
#include "core/error.h"
#include "core/threads/threads.h"
#include "quantile/shards/shards.h"
#include "quantile/shards/state.h"
#include "quantile/sieve/regions.h"
#include "quantile/slices/bundle.h"
#include "quantile/tuning.h"

namespace sheaf::quantile::shards {
namespace {

void check_shard(const Plan& plan, const Tensor& shard) {
  if (shard.dtype() != plan.dtype) {
    fail(SHEAF_ERROR_DTYPE, "shard: expected dtype ", dtype_name(plan.dtype), ", got ",
         dtype_name(shard.dtype()));
  }
  bool fits = shard.rank() == plan.shape.size();
  for (int axis = 0; fits && axis < shard.rank(); ++axis) {
    fits = plan.reduced[axis] ? shard.shape()[axis] <= plan.shape[axis]
                              : shard.shape()[axis] == plan.shape[axis];
  }
  if (!fits) {
    fail(SHEAF_ERROR_SHAPE, "shard: expected a part of shape ", plan.shape, " along its reduced axes, got ",
         shard.shape());
  }
}

// The shard's share of the sample is rounded up or down at random, so that small shards weigh rightly.
template <class Key>
void draw_samples(const Plan& plan, const Bundle<Key>& bundle, uint64_t seed, SliceSummary* summaries) {
  constexpr int64_t kSteps = 1 << 20;
  const double share = static_cast<double>(bundle.length()) / plan.sample_spacing();
  const auto size = static_cast<int64_t>(share + static_cast<double>(Random(seed).below(kSteps)) / kSteps);
  parallel_for(bundle.threads, bundle.slices.count, [&](int64_t i) {
    SliceSummary& summary = summaries[i];
    summary.capacity = std::numeric_limits<int64_t>::max();
    Scratch scratch;
    const std::span<Key> sample(scratch.take<Key>(size), std::min(size, bundle.length()));
    const bool has_nan =
        !sample.empty() && bundle.read_sample(i, scramble(seed + bundle.slices.first + i), sample);
    summary.keys.assign(sample.begin(), sample.end());
    if (has_nan) summary.nans = static_cast<int64_t>(std::erase(summary.keys, kHighest<Key>));
  });
}

// Counts and keeps the keys of one slice, on one thread.
template <class Key>
class SliceCounter {
 public:
  explicit SliceCounter(const SlicePlan& plan) : plan_(plan), counts_(plan.bounds.size()) {
    for (size_t region = 0; region + 1 < plan.bounds.size(); ++region) {
      const bool is_edge = (plan.treatments[region] == kSkipped) != (plan.treatments[region + 1] == kSkipped);
      if (plan.is_cut(region)) cuts_[cut_count_++] = {static_cast<Key>(plan.bounds[region]), is_edge};
    }
  }

  // `keys` are padded, and get overwritten.
  void count(const Kernels<Key>& kernels, std::span<Key> keys, Lookahead& upcoming) {
    if (plan_.is_finished()) return;
    const auto examined =
        keys.first(kernels.filter({keys, {cuts_, cut_count_}, examines_few_, upcoming}, up_to_));
    examines_few_ = examined.size() < keys.size() / kFewKept;
    for_each_region<int64_t, Key>(plan_.bounds, examined, [&](size_t i, size_t region) {
      ++counts_[region];
      if (plan_.treatments[region] == kKept) kept_.push_back(examined[i]);
    });
  }

  // After `length` elements.
  void add_to(SliceSummary& summary, int64_t length) {
    int64_t before = 0;
    for (size_t region = 0, cut = 0; region < counts_.size(); ++region) {
      const bool is_last = region + 1 == counts_.size();
      if (plan_.treatments[region] == kSkipped) counts_[region] = (is_last ? length : up_to_[cut]) - before;
      if (!is_last && plan_.is_cut(region)) before = up_to_[cut++];
      summary.counts[region] += counts_[region];
    }
    summary.keys.insert(summary.keys.end(), kept_.begin(), kept_.end());
    summary.enforce_capacity();
  }

 private:
  const SlicePlan& plan_;
  Cut<Key> cuts_[kMostCuts];
  size_t cut_count_ = 0;
  int64_t up_to_[kMostCuts] = {};
  bool examines_few_ = true;
  Integers counts_;
  std::vector<Key> kept_;
};

template <class Key>
void count_and_keep(std::span<const SlicePlan> plans, const Bundle<Key>& bundle, SliceSummary* summaries) {
  if (std::ranges::all_of(plans, &SlicePlan::is_finished)) return;
  for (size_t i = 0; i < plans.size(); ++i) {
    summaries[i].counts.resize(plans[i].bounds.size());
    summaries[i].capacity = plans[i].capacity;
  }
  std::mutex mutex;
  bundle.for_each_stretch([&](Interval elements) {
    std::vector<SliceCounter<Key>> counters(plans.begin(), plans.end());
    int64_t nans[kMostBundleSlices] = {};
    bundle.for_each_buffer(elements, nans, [&](const typename Bundle<Key>::Buffer& buffer) {
      for (size_t i = 0; i < plans.size(); ++i) {
        counters[i].count(bundle.kernels, {buffer.rows[i], buffer.rows[i] + buffer.padded_length},
                          buffer.upcoming);
      }
    });
    const std::lock_guard lock(mutex);
    for (size_t i = 0; i < plans.size(); ++i) {
      summaries[i].nans += nans[i];
      counters[i].add_to(summaries[i], elements.count);
    }
  });
}

template <class Key>
void scan_slices(const Context& context, const Plan& plan, const Slices& slices, uint64_t seed,
                 Summary& summary) {
  const KeyReader<Key> reader(slices);
  const int limit = thread_limit(context);
  const int64_t size = bundle_size(slices, kLeastFilteredKeys * sizeof(Key), limit);
  const int threads = threads_per_bundle(slices, size, limit);
  const double nanoseconds =
      static_cast<double>(slices.length()) * (plan.samples() ? 0.02 : sizeof(Key) / 8.0);
  for_each_chunk(context, {slices.count(), nanoseconds, size, threads}, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += size) {
      const Bundle<Key> bundle = {kernels_for<Key>(), reader, {first, std::min(size, end - first)}, threads};
      if (plan.samples()) {
        draw_samples(plan, bundle, seed, &summary.slices[first]);
      } else {
        count_and_keep(std::span(plan.slices).subspan(first, bundle.slices.count), bundle,
                       &summary.slices[first]);
      }
    }
  });
}

}  // namespace

void scan(const Context& context, const Tensor& plan_state, const Tensor& shard, int64_t seed, Output& out) {
  const Plan plan(plan_state);
  plan.require_unfinished();
  check_shard(plan, shard);
  // All shards must number the slices alike, whatever their strides.
  const Slices slices(shard, plan.reduced, Order::kOfIndices, Order::kOfMemory);
  Summary summary = {plan.checksum, 1, slices.length(), std::vector<SliceSummary>(plan.slice_count)};
  visit_integer_key(plan.dtype, [&]<class Key>(std::type_identity<Key>) {
    scan_slices<Key>(context, plan, slices, scramble(seed), summary);
  });
  summary.write("summary", out);
}

}  // namespace sheaf::quantile::shards
