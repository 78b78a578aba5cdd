// Many series. Each group is a set of plain slices, whose elements a list of offsets picks out of the axis.
#include <algorithm>

#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/grouped/groups.h"
#include "quantile/network/network.h"
#include "quantile/progress.h"
#include "quantile/results.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

template <class Key>
int64_t series_per_block(const GroupedJob& job) {
  if (!job.slices.side_by_side()) return kernels_for<Key>().lanes;
  // Wide enough for groups of the mean length, but not so that the longest would outgrow a thread's scratch.
  const int64_t mean = job.slices.length() / std::max<int64_t>(job.grouping.group_count(), 1);
  return slices_per_block<Key>(
      job, std::max(mean, std::min(job.slices.length(), kLongestTile) * kBlockBytes / kMostBundleBytes));
}

// A vector's worth of series, as a vector for each element in the order of the labels.
template <class Key>
class TransposedSeries {
 public:
  TransposedSeries(const GroupedJob& job, int64_t longest, Scratch& scratch)
      : job_(job),
        kernels_(kernels_for<Key>()),
        reader_(job.slices),
        buffer_(scratch.take<Key>(kPitch * kernels_.lanes)),
        keys_(scratch.take<Key>(job.slices.length() * kernels_.lanes)),
        tile_(scratch.take<Key>(tile_rows(longest) * kernels_.lanes)) {
    std::fill_n(buffer_, kPitch * kernels_.lanes, 0);  // for the idle lanes
  }

  // As BlockSorter's.
  void pick(Interval series, Interval elements, Lookahead upcoming, Positions& positions,
            const Picks<Key>& picks) {
    if (series != series_) read(series);
    const Block<Key> block = {.keys = keys_ + elements.first * kernels_.lanes,
                              .slices = series.count,
                              .slice_pitch = 1,
                              .length = elements.count,
                              .key_pitch = kernels_.lanes,
                              .has_nan = has_nan_,
                              .upcoming = upcoming};
    kernels_.pick_by_network(block, tile_, positions, picks);
  }

 private:
  static constexpr int64_t kPiece = 2 * kBufferBytes / kWidestVectorBytes;
  static constexpr int64_t kPitch = kPiece + kLineBytes / sizeof(Key);

  void read(Interval series) {
    series_ = series;
    has_nan_ = false;
    const int64_t pieces = ceil_div(job_.slices.length(), kPiece);
    for (int64_t piece = 0; piece < pieces; ++piece) {
      const Interval elements = even_part(job_.slices.length(), pieces, piece);
      has_nan_ |= reader_.read_by_slice(series, elements, buffer_, kPitch);
      const int32_t* places = job_.grouping.places() + elements.first;
      kernels_.transpose_to_places(buffer_, kPitch, {places, places + elements.count}, keys_);
    }
  }

  const GroupedJob& job_;
  const Kernels<Key>& kernels_;
  KeyReader<Key> reader_;
  Key* buffer_;
  Key* keys_;
  Key* tile_;
  Interval series_ = {0, 0};
  bool has_nan_ = false;
};

template <class Key>
class AcrossSeries {
 public:
  AcrossSeries(const GroupedJob& job, const Slices& sorted, int threads)
      : job_(job),
        sorted_(sorted),
        threads_(threads),
        least_shared_(job.least_shared_keys(sorted.count(), threads)),
        width_(series_per_block<Key>(job)),
        blocks_(ceil_div(sorted.count(), width_)),
        blocks_run_fastest_(job.slices.side_by_side()) {
    const int64_t limit = longest_for_network(kernels_for<Key>(), sorted.count(), job.q_count());
    int64_t short_keys = 0;
    for (int64_t group = 0; group < job.grouping.group_count(); ++group) {
      const int64_t length = job.grouping.group(group).count;
      if (length > limit) continue;
      longest_short_ = std::max(longest_short_, length);
      short_keys += length;
    }
    transposes_ = job.grouping.places() != nullptr && job.slices.length() >= kShortestRun &&
                  transposing_series_pays(blocks_, threads, short_keys, job.slices.length());
  }

  // How many consecutive items one thread should take.
  int64_t granule() const { return transposes_ ? job_.grouping.group_count() : 1; }

  void find_shared_groups() const {
    for (int64_t group = 0; group < job_.grouping.group_count(); ++group) {
      if (is_shared(group)) job_.find_long_group(sorted_, group, {0, sorted_.count()}, threads_);
    }
  }

  void find_others(Interval items) const {
    Scratch scratch;
    if (transposes_) return find_with(TransposedSeries<Key>(job_, longest_short_, scratch), items, scratch);
    find_with(BlockSorter<Key>(sorted_, width_, longest_short_, scratch), items, scratch);
  }

 private:
  template <class Sorter>
  void find_with(Sorter sorter, Interval items, Scratch& scratch) const {
    Positions positions(job_.definition, longest_short_ + 1, scratch);
    const Results<Key> results(job_, width_, scratch);
    for (int64_t index = items.first; index < items.end(); ++index) {
      if (transposes_) checkpoint();
      const auto [group, series] = item(index);
      const Interval elements = job_.grouping.group(group);
      if (elements.count > longest_short_) {
        if (!is_shared(group)) job_.find_long_group(sorted_, group, series, 1);
        continue;
      }
      sorter.pick(series, elements, lookahead(index), positions, results.picks());
      results.write(job_.places, series, group * job_.out_step);
    }
  }

  struct Item {
    int64_t group;
    Interval series;
  };

  // Consecutive items share cache lines: those of a row, or those of a series.
  Item item(int64_t index) const {
    const int64_t groups = job_.grouping.group_count();
    const int64_t first = (blocks_run_fastest_ ? index % blocks_ : index / groups) * width_;
    return {blocks_run_fastest_ ? index / blocks_ : index % groups,
            {first, std::min(width_, sorted_.count() - first)}};
  }

  // For the next item or, where a block's groups take turns, for this group's share of the next block.
  Lookahead lookahead(int64_t index) const {
    const int64_t groups = job_.grouping.group_count();
    const int64_t later = index + (blocks_run_fastest_ ? 1 : groups);
    if (later >= blocks_ * groups) return {};
    const Item next = item(later);
    return (blocks_run_fastest_ ? sorted_ : job_.slices)
        .lookahead(next.series, job_.grouping.group(next.group));
  }

  bool is_shared(int64_t group) const {
    const int64_t length = job_.grouping.group(group).count;
    return length > longest_short_ && length * std::min(width_, sorted_.count()) >= least_shared_;
  }

  const GroupedJob& job_;
  const Slices& sorted_;
  int threads_;
  int64_t least_shared_;
  int64_t width_, blocks_;
  bool blocks_run_fastest_;
  bool transposes_ = false;
  int64_t longest_short_ = 0;  // of the groups that suit a network
};

}  // namespace

template <class Key>
int64_t items_across_series(const GroupedJob& job) {
  return ceil_div(job.slices.count(), series_per_block<Key>(job)) * job.grouping.group_count();
}

template <class Key>
void find_across_series(const Context& context, const GroupedJob& job) {
  const Slices& series = job.slices;
  const int64_t items = items_across_series<Key>(job);
  Scratch scratch;
  const Slices sorted = job.list_by_label(context, items, scratch);
  const AcrossSeries<Key> across(job, sorted, thread_limit(context));
  before_first_item(context, items, [&] { across.find_shared_groups(); });
  const double keys = static_cast<double>(series.count() * series.length()) / static_cast<double>(items);
  const double nanoseconds = keys * sizeof(Key) / 4 + 1.0 * series_per_block<Key>(job) * job.q_count();
  for_each_chunk(context, {items, nanoseconds, across.granule()}, [&](int64_t begin, int64_t end) {
    across.find_others({begin, end - begin});
  });
}

template int64_t items_across_series<int32_t>(const GroupedJob&);
template int64_t items_across_series<int64_t>(const GroupedJob&);
template int64_t items_across_series<double>(const GroupedJob&);
template void find_across_series<int32_t>(const Context&, const GroupedJob&);
template void find_across_series<int64_t>(const Context&, const GroupedJob&);
template void find_across_series<double>(const Context&, const GroupedJob&);

}  // namespace sheaf::quantile
