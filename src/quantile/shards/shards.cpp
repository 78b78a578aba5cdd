// The steps that see no shard.
#include "quantile/shards/shards.h"

#include <algorithm>

#include "core/dtype.h"
#include "core/error.h"
#include "core/threads/threads.h"
#include "quantile/results.h"
#include "quantile/selection/selection.h"
#include "quantile/shards/regions.h"
#include "quantile/shards/state.h"
#include "quantile/tuning.h"

namespace sheaf::quantile::shards {
namespace {

// Far more than any search takes while the shards stay the same.
constexpr int64_t kMostPasses = 32;

void require_fit(bool fits) {
  if (!fits) fail(SHEAF_ERROR_ARGUMENT, "summary: expected counts that fit the plan, got others");
}

void require_unchanged(bool is_unchanged) {
  if (!is_unchanged)
    fail(SHEAF_ERROR_ARGUMENT, "summary: expected the same elements in each pass, got others");
}

void advance_from_sample(const Plan& plan, int64_t shards, SliceSummary& summary, Wanted<int64_t>& wanted,
                         SlicePlan& slice) {
  const auto is_key = [&](int64_t key) { return key >= plan.lowest_key() && key <= plan.highest_key(); };
  require_fit(std::ranges::all_of(summary.keys, is_key) &&
              summary.nans <= plan.length - std::ssize(summary.keys));
  if (summary.nans + std::ssize(summary.keys) < plan.length)
    return plan_from_sample(plan, summary.keys, shards, slice);
  // The sample is the whole slice.
  const auto ranks = wanted.ranks(slice.nans = summary.nans);
  slice.known.assign(ranks.size(), 1);
  slice.keys.resize(ranks.size());
  select_on_threads<int64_t>({summary.keys, ranks, slice.keys.data()}, 1);
}

void check_counts(const Plan& plan, const SliceSummary& summary, const SlicePlan& slice) {
  require_fit(summary.counts.size() == slice.bounds.size() && summary.nans <= summary.counts.back());
  int64_t total = 0;
  int64_t kept = 0;
  for (size_t region = 0; region < summary.counts.size(); ++region) {
    require_fit(summary.counts[region] <= plan.length - total);
    total += summary.counts[region];
    kept += slice.treatments[region] == kKept ? summary.counts[region] : 0;
  }
  require_fit(total == plan.length &&
              (summary.capacity == SliceSummary::kOverflowed || kept == std::ssize(summary.keys)));
  require_unchanged(slice.nans < 0 || slice.nans == summary.nans);
}

// The counts give each rank's region. One of a single key settles it, a kept one leaves a selection, and any
// other stays open.
void advance_from_counts(const Plan& plan, SliceSummary& summary, Wanted<int64_t>& wanted, int threads,
                         SlicePlan& slice) {
  check_counts(plan, summary, slice);
  const auto ranks = wanted.ranks(slice.nans = summary.nans);
  slice.known.resize(ranks.size());
  slice.keys.resize(ranks.size());

  Integers kept_ranks, kept_indices;
  std::vector<OpenRange> open;
  size_t region = 0;
  int64_t below = 0;
  int64_t kept_below = 0;
  for (size_t i = 0; i < ranks.size(); ++i) {
    for (; below + summary.counts[region] <= ranks[i]; ++region) {
      below += summary.counts[region];
      kept_below += slice.treatments[region] == kKept ? summary.counts[region] : 0;
    }
    if (slice.known[i] != 0) continue;
    const int64_t least = region == 0 ? plan.lowest_key() : slice.bounds[region - 1] + 1;
    slice.known[i] = 1;
    if (least == slice.bounds[region]) {
      slice.keys[i] = least;
    } else if (slice.treatments[region] == kKept && summary.capacity != SliceSummary::kOverflowed) {
      kept_ranks.push_back(kept_below + ranks[i] - below);
      kept_indices.push_back(static_cast<int64_t>(i));
    } else {
      slice.known[i] = 0;
      if (open.empty() || open.back().least != least)
        open.push_back({least, slice.bounds[region], below, summary.counts[region]});
    }
  }
  Integers selected(kept_ranks.size());
  select_on_threads<int64_t>({summary.keys, kept_ranks, selected.data()}, threads);
  for (size_t i = 0; i < selected.size(); ++i) slice.keys[kept_indices[i]] = selected[i];

  if (!open.empty()) return plan_from_counts(plan, open, slice);
  slice.bounds.clear();
  slice.treatments.clear();
}

template <class Key>
void write_results(const Plan& plan, const Destination& out, const Index& places) {
  Scratch scratch;
  Wanted<Key> wanted(plan.definition(), plan.length, scratch);
  const Results<Key> results(plan.dtype, std::ssize(plan.q), out, 1, scratch);
  for (const SlicePlan& slice : plan.slices) {
    if (wanted.ranks(slice.nans).size() != slice.keys.size()) {
      fail(SHEAF_ERROR_ARGUMENT, "plan: expected a key for each rank, got ", slice.keys.size());
    }
  }
  for (int64_t i = 0; i < plan.slice_count; ++i) {
    wanted.ranks(plan.slices[i].nans);
    std::ranges::transform(plan.slices[i].keys, wanted.values(),
                           [](int64_t key) { return static_cast<Key>(key); });
    wanted.pick(results.picks(), 0);
    results.write(places, {i, 1});
  }
}

}  // namespace

void begin(sheaf_dtype dtype, const Extents& shape, const Request& request, const Axes& axes, Output& plan) {
  element_bytes(dtype);  // refuses an unknown one
  require_real("dtype", dtype);
  checked_definition(request, dtype, kFlagsOverAxes);
  const AxisSet reduced = checked_axes(axes, shape.size());
  OutputLayout::over(reduced, request, dtype, shape, Output(true));  // refuses a result of too many axes
  Plan(dtype, shape, request, reduced).write("plan", plan);
}

void merge(int64_t count, FunctionRef<const Tensor&(int64_t)> summaries, Output& merged) {
  Summary summary;
  for (int64_t i = 0; i < count; ++i) summary.add("summaries", summaries(i));
  summary.write("merged", merged);
}

bool advance(const Context& context, const Tensor& plan_state, const Tensor& summary_state, Output& next) {
  Plan plan(plan_state);
  plan.require_unfinished();
  Summary summary;
  summary.add("summary", summary_state);
  if (summary.plan_checksum != plan.checksum) {
    fail(SHEAF_ERROR_ARGUMENT, "summary: expected a summary of this plan, got one of another");
  }
  if (summary.length != plan.length) {
    fail(SHEAF_ERROR_ARGUMENT, "summary: expected shards with ", plan.length, " elements of each slice, got ",
         summary.length);
  }
  require_fit(std::ssize(summary.slices) == plan.slice_count);
  require_unchanged(plan.pass < kMostPasses);

  plan.slices.resize(plan.slice_count);
  const int threads = plan.slice_count == 1 ? thread_limit(context) : 1;
  const double nanoseconds =
      1e3 + static_cast<double>(summary_state.size()) / std::max<double>(plan.slice_count, 1) * 8;
  for_each_chunk(context, {plan.slice_count, nanoseconds, 1, threads}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    Wanted<int64_t> wanted(plan.definition(), plan.length, scratch);
    for (int64_t i = begin; i < end; ++i) {
      if (plan.samples()) {
        advance_from_sample(plan, summary.shards, summary.slices[i], wanted, plan.slices[i]);
      } else if (!plan.slices[i].is_finished()) {
        advance_from_counts(plan, summary.slices[i], wanted, threads, plan.slices[i]);
      }
    }
  });
  ++plan.pass;
  plan.write("next", next);
  return plan.is_finished();
}

void result(const Tensor& plan_state, Output& out) {
  const Plan plan(plan_state);
  if (!plan.is_finished())
    fail(SHEAF_ERROR_ARGUMENT, "plan: expected a finished one, got one that needs a pass");
  const auto layout = OutputLayout::over(plan.reduced, plan.request(), plan.dtype, plan.shape, out);
  const Destination destination = layout.prepare({{"plan", &plan_state}}, out);
  const Extents strides = layout.strides(out);
  std::vector<Index::Axis> kept;
  for (int axis = 0; axis < plan.shape.size(); ++axis) {
    if (!plan.reduced[axis]) kept.push_back({plan.shape[axis], strides[axis]});
  }
  visit_integer_key(plan.dtype, [&]<class Key>(std::type_identity<Key>) {
    write_results<Key>(plan, destination, Index(kept, 0));
  });
}

}  // namespace sheaf::quantile::shards
