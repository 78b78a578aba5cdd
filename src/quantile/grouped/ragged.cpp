// One series at a time. Once it is in the order of its labels, its groups are slices of uneven length, end to
// end. A chunk of them is read at once, and those of like length are sorted side by side.
#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/grouped/groups.h"
#include "quantile/results.h"
#include "quantile/selection/selection.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

// Lengths of one class differ by less than 4, or by less than a quarter.
constexpr int length_class(int64_t length) {
  const int shift = std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(length + 3))) - 3, 2);
  return 4 * (shift - 2) + static_cast<int>((length + 3) >> shift);
}

// One thread's scratch.
template <class Key>
class ChunkSorter {
 public:
  static constexpr int64_t kMostKeys = kRaggedChunkBytes / sizeof(Key);

  ChunkSorter(const GroupedJob& job, const Slices& sorted, Scratch& scratch)
      : job_(job),
        kernels_(kernels_for<Key>()),
        reader_(sorted),
        most_groups_(std::clamp<int64_t>(kRaggedChunkBytes / 4 / (job.q_count() * Results<Key>::kBytesEach),
                                         1, job.grouping.group_count())),
        longest_(std::clamp<int64_t>(longest_for_network(kernels_, kernels_.lanes, job.q_count()), 0,
                                     sorted.length())),
        keys_(scratch.take<Key>(std::min(kMostKeys, sorted.length()) + kKeyPadding)),
        by_length_(scratch.take<RaggedSlice>(most_groups_)),
        rows_(scratch.take<Key>(round_up(longest_, kernels_.lanes) * kernels_.lanes)),
        tile_(scratch.take<Key>(tile_rows(longest_) * kernels_.lanes)),
        positions_(job.definition, std::min(longest_ + 1, 4 * kUsualNanCounts), scratch),
        wanted_(job.definition, 0, scratch),
        results_(job, most_groups_, scratch) {}

  // The groups from `first` on that fit a chunk, and end by `end`.
  Interval chunk_from(int64_t first, int64_t end) const {
    const int64_t limit = job_.grouping.group(first).first + kMostKeys;
    int64_t last = first;
    for (end = std::min(end, first + most_groups_); last < end && job_.grouping.group(last).end() <= limit;)
      ++last;
    return {first, last - first};
  }

  void find(int64_t series, Interval groups) {
    const int64_t first = job_.grouping.group(groups.first).first;
    const int64_t count = job_.grouping.group(groups.end() - 1).end() - first;
    const bool has_nan = reader_.read_by_slice({series, 1}, {first, count}, keys_, count);
    std::span<const RaggedSlice> slices = longest_first(groups, first);
    while (!slices.empty() && slices[0].length != 0) {
      const auto some = slices.first(std::min<size_t>(slices.size(), kernels_.lanes));
      const bool sorts = suit_network(some);
      if (sorts) {
        kernels_.pick_ragged({keys_, some, has_nan, rows_}, tile_, positions_, results_.picks());
      } else {
        select_in(some[0], has_nan);
      }
      slices = slices.subspan(sorts ? some.size() : 1);
    }
    for (const RaggedSlice& empty : slices) results_.picks().set_nan(empty.pick);
    results_.interpolate(groups.count);
    results_.store(0, 0, 1, job_.places.offset_of(series) + groups.first * job_.out_step, {1},
                   {groups.count, job_.out_step});
  }

 private:
  // By a counting sort of their classes.
  std::span<const RaggedSlice> longest_first(Interval groups, int64_t first_key) const {
    constexpr int kClasses = length_class(kMostKeys) + 1;
    int32_t next[kClasses] = {};
    const auto slot = [&](int64_t i) {
      return kClasses - 1 - length_class(job_.grouping.group(groups.first + i).count);
    };
    for (int64_t i = 0; i < groups.count; ++i) ++next[slot(i)];
    std::exclusive_scan(next, next + kClasses, next, 0);
    for (int32_t i = 0; i < groups.count; ++i) {
      const Interval group = job_.grouping.group(groups.first + i);
      by_length_[next[slot(i)]++] = {static_cast<int32_t>(group.first - first_key),
                                     static_cast<int32_t>(group.count), i};
    }
    return {by_length_, by_length_ + groups.count};
  }

  // A lane is busy as far as its slice is as long as the longest.
  bool suit_network(std::span<const RaggedSlice> slices) const {
    int32_t longest = 0;
    int32_t total = 0;
    for (const RaggedSlice& slice : slices) {
      longest = std::max(longest, slice.length);
      total += slice.length;
    }
    return longest <= longest_for_network(kernels_, (total + longest / 2) / longest, job_.q_count());
  }

  void select_in(const RaggedSlice& slice, bool has_nan) {
    const std::span<Key> keys(keys_ + slice.first, slice.length);
    const int64_t nans = has_nan ? kernels_.replace_nans(keys.data(), slice.length) : 0;
    select<Key>({keys, wanted_.ranks_among(job_.definition.numbers(slice.length, nans)), wanted_.values()});
    wanted_.pick(results_.picks(), slice.pick);
  }

  const GroupedJob& job_;
  const Kernels<Key>& kernels_;
  KeyReader<Key> reader_;
  int64_t most_groups_;
  int64_t longest_;  // that suits a network
  Key* keys_;
  RaggedSlice* by_length_;
  Key* rows_;
  Key* tile_;
  Positions positions_;
  Wanted<Key> wanted_;
  Results<Key> results_;
};

// The work on the groups before this one, in keys.
int64_t work_before(const Grouping& grouping, int64_t group) {
  const int64_t end = group == 0 ? grouping.group(0).first : grouping.group(group - 1).end();
  return end - grouping.group(0).first + kKeysPerGroup * group;
}

// The first group that has at least this much work before it.
int64_t group_after(const Grouping& grouping, int64_t work) {
  int64_t low = 0;
  for (int64_t high = grouping.group_count(); low < high;) {
    const int64_t middle = std::midpoint(low, high);
    work_before(grouping, middle) < work ? low = middle + 1 : high = middle;
  }
  return low;
}

template <class Key>
void find_in_sorted(const GroupedJob& job, const Slices& sorted, int64_t series, int threads) {
  const Grouping& grouping = job.grouping;
  const int64_t least_shared = std::max(job.least_shared_keys(1, threads), ChunkSorter<Key>::kMostKeys + 1);
  const auto is_shared = [&](int64_t group) { return grouping.group(group).count >= least_shared; };
  for (int64_t group = 0; threads > 1 && group < grouping.group_count(); ++group) {
    if (is_shared(group)) job.find_long_group(sorted, group, {series, 1}, threads);
  }

  const int64_t work = work_before(grouping, grouping.group_count());
  const int64_t tasks =
      threads == 1 ? 1 : std::clamp<int64_t>(work / kKeysPerTask, 1, kTasksPerThread * threads);
  parallel_for(threads, tasks, [&](int64_t task) {
    const Interval share = even_part(work, tasks, task);
    const int64_t end = group_after(grouping, share.end());
    Scratch scratch;
    ChunkSorter<Key> sorter(job, sorted, scratch);
    for (int64_t first = group_after(grouping, share.first); first < end; checkpoint()) {
      const Interval chunk = sorter.chunk_from(first, end);
      if (chunk.count != 0) {
        sorter.find(series, chunk);
      } else if (!is_shared(first)) {
        job.find_long_group(sorted, first, {series, 1}, 1);
      }
      first += std::max<int64_t>(chunk.count, 1);
    }
  });
}

}  // namespace

template <class Key>
void find_series_by_series(const Context& context, const GroupedJob& job) {
  const Slices& slices = job.slices;
  const int threads = threads_per_slice(
      slices.count(),
      slices.length() + kKeysPerGroup * std::min(job.grouping.group_count(), kMostKeysPerTask),
      thread_limit(context));
  const double nanoseconds = 2.0 * slices.length() + 5.0 * job.grouping.group_count() * job.q_count();
  const Workload workload = {slices.count(), nanoseconds, 1, threads};
  if (job.grouping.is_sorted()) {
    return for_each_chunk(context, workload, [&](int64_t begin, int64_t end) {
      for (int64_t series = begin; series < end; ++series) find_in_sorted<Key>(job, slices, series, threads);
    });
  }
  for_each_chunk(context, workload, [&](int64_t begin, int64_t end) {
    // One copy stands for each series in turn.
    Scratch scratch;
    const Slices copy(scratch.take<std::byte>(slices.length(), slices.element_bytes), slices.dtype,
                      Index({slices.count(), 0}, 0), Index({slices.length(), 1}, 0));
    for (int64_t series = begin; series < end; ++series) {
      job.grouping.scatter(
          static_cast<std::byte*>(slices.data) + slices.kept.offset_of(series) * slices.element_bytes,
          slices.within.step(), slices.element_bytes, copy.data, threads);
      find_in_sorted<Key>(job, copy, series, threads);
    }
  });
}

template void find_series_by_series<int32_t>(const Context&, const GroupedJob&);
template void find_series_by_series<int64_t>(const Context&, const GroupedJob&);
template void find_series_by_series<double>(const Context&, const GroupedJob&);

}  // namespace sheaf::quantile
