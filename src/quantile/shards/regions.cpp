#include "quantile/shards/regions.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "quantile/sieve/brackets.h"
#include "quantile/tuning.h"

namespace sheaf::quantile::shards {
namespace {

// Lists regions from the lowest key up.
class RegionList {
 public:
  RegionList(const Plan& plan, SlicePlan& slice)
      : lowest_(plan.lowest_key()), highest_(plan.highest_key()), slice_(slice) {
    slice.bounds.clear();
    slice.treatments.clear();
  }

  // Adds `parts` equal regions that end with `bound`, as far as they are not empty. `keys` is roughly how
  // many they hold.
  void add_up_to(int64_t bound, Treatment treatment, double keys, int64_t parts = 1) {
    if (treatment != kSkipped) bound = std::min(bound, highest_ - 1);  // the filter drops its padding
    if (!slice_.bounds.empty() && bound <= slice_.bounds.back()) return;
    const auto first = static_cast<uint64_t>(slice_.bounds.empty() ? lowest_ : slice_.bounds.back() + 1);
    const __uint128_t width = __uint128_t{static_cast<uint64_t>(bound) - first} + 1;
    parts = static_cast<int64_t>(std::min<__uint128_t>(parts, width));
    for (int64_t part = 1; part <= parts; ++part) {
      slice_.bounds.push_back(static_cast<int64_t>(first + static_cast<uint64_t>(width * part / parts - 1)));
      slice_.treatments.push_back(treatment);
      keys_.push_back(keys);
    }
  }

  void add_below(int64_t bound, Treatment treatment, double keys, int64_t parts = 1) {
    if (bound != lowest_) add_up_to(bound - 1, treatment, keys, parts);
  }

  // The filter takes only so many cuts. Beyond those, the emptiest regions are examined instead of skipped.
  void finish() {
    add_up_to(highest_, kSkipped, 0);
    Integers& treatments = slice_.treatments;
    std::vector<size_t> skipped;
    for (size_t region = 0; region + 1 < treatments.size(); ++region) {
      if (treatments[region] == kSkipped) skipped.push_back(region);
    }
    std::ranges::sort(skipped, {}, [&](size_t region) { return std::pair(keys_[region], region); });
    int64_t cuts = slice_.cut_count();
    for (size_t i = 0; cuts >= kMostCuts; ++i) {
      const size_t region = skipped[i];
      treatments[region] = kExamined;
      cuts -= int64_t{!slice_.is_cut(region)} + int64_t{region > 0 && !slice_.is_cut(region - 1)};
    }
  }

 private:
  int64_t lowest_, highest_;
  SlicePlan& slice_;
  std::vector<double> keys_;
};

// How a bracket is divided: at every so many keys of the sample, and then evenly between those.
struct Division {
  Treatment treatment;
  int64_t step, parts;
};

int64_t width_of(std::span<const Bracket> brackets) {
  return std::transform_reduce(brackets.begin(), brackets.end(), int64_t{0}, std::plus(),
                               [](const Bracket& bracket) { return bracket.high - bracket.low; });
}

// The bracket's sampled keys, in order, after `gap` that lie in no bracket. A frequent key gets a region of
// its own, so ties never swell what is kept.
void add_bracket(std::span<const int64_t> keys, bool open_below, int64_t gap, const Division& division,
                 RegionList& regions) {
  const auto add_key = [&](int64_t i, Treatment treatment, int64_t parts) {
    const auto ties = std::ranges::upper_bound(keys, keys[i]) - std::ranges::lower_bound(keys, keys[i]);
    if (ties == 1) return regions.add_up_to(keys[i], treatment, static_cast<double>(gap), parts);
    regions.add_below(keys[i], treatment, static_cast<double>(gap), parts);
    regions.add_up_to(keys[i], kSkipped, static_cast<double>(ties));
  };
  if (keys.empty()) return;
  add_key(0, open_below ? division.treatment : kSkipped, 1);
  const int64_t last = std::ssize(keys) - 1;
  for (int64_t i = 0; i < last;)
    add_key(i = std::min(i + division.step, last), division.treatment, division.parts);
}

}  // namespace

void plan_from_sample(const Plan& plan, std::span<int64_t> sample, int64_t shards, SlicePlan& slice) {
  const int64_t numbers = std::ssize(sample);
  const double spacing = plan.sample_spacing();
  const int64_t most_kept = most_kept_of_shards(plan.length, plan.slice_count);
  std::vector<Bracket> storage(plan.q.size());
  std::span<const Bracket> brackets = merged_brackets(numbers, plan.q, kKeptDeviations, storage.data());
  Division division = {kKept, numbers, 1};
  if (static_cast<double>(width_of(brackets)) * spacing > static_cast<double>(most_kept)) {
    brackets = merged_brackets(numbers, plan.q, kCountedDeviations, storage.data());
    const double keys = static_cast<double>(width_of(brackets)) * spacing;
    const double step = keys_per_region(keys, shards, std::ssize(plan.q), most_kept) / spacing;
    division = {kExamined, std::max<int64_t>(std::llround(step), 1),
                std::max<int64_t>(std::llround(1 / step), 1)};
  }

  const auto ranks_of = [&](const Bracket& bracket) -> Interval {
    const int64_t first = std::max<int64_t>(bracket.low, 0);
    return {first, std::min(bracket.high + 1, numbers) - first};
  };
  Integers ranks;
  for (const Bracket& bracket : brackets) {
    for (int64_t rank = ranks_of(bracket).first; rank < ranks_of(bracket).end(); ++rank)
      ranks.push_back(rank);
  }
  Integers sorted(ranks.size());
  select_on_threads<int64_t>({sample, ranks, sorted.data()}, 1);

  RegionList regions(plan, slice);
  std::span<const int64_t> keys = sorted;
  int64_t previous = 0;
  for (const Bracket& bracket : brackets) {
    add_bracket(keys.first(ranks_of(bracket).count), bracket.low < 0, bracket.low - previous, division,
                regions);
    keys = keys.subspan(ranks_of(bracket).count);
    previous = bracket.high;
  }
  if (previous >= numbers) regions.add_up_to(plan.highest_key(), division.treatment, 0);
  regions.finish();
  slice.capacity = most_kept_at_last(most_kept);
}

void plan_from_counts(const Plan& plan, std::span<const OpenRange> ranges, SlicePlan& slice) {
  slice.capacity = most_kept_at_last(most_kept_of_shards(plan.length, plan.slice_count));
  int64_t total = 0;
  for (const OpenRange& range : ranges) total += range.keys_within;
  RegionList regions(plan, slice);
  int64_t previous = 0;
  for (const OpenRange& range : ranges) {
    regions.add_below(range.least, kSkipped, static_cast<double>(range.keys_below - previous));
    const bool keeps = total <= slice.capacity || range.keys_within <= slice.capacity / std::ssize(ranges);
    regions.add_up_to(range.greatest, keeps ? kKept : kExamined, 0, keeps ? 1 : kRegionsPerRange);
    previous = range.keys_below + range.keys_within;
  }
  regions.finish();
}

}  // namespace sheaf::quantile::shards
