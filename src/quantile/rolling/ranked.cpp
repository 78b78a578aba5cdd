// Long windows. A stretch's keys are sorted once, and the window is then a set of their ranks, in which a
// step sets one bit and clears another. The idea of sorting blocks first is Suomela's (2014).
#include <algorithm>

#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/progress.h"
#include "quantile/results.h"
#include "quantile/rolling/kernels.h"
#include "quantile/rolling/radix_sort.h"
#include "quantile/slices/bundle.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

// One thread's scratch.
template <class Key>
class RankedRoller {
 public:
  RankedRoller(const RollingJob& job, int64_t stretch, Scratch& scratch)
      : job_(job),
        reader_(job.slices),
        longest_(std::min(stretch + job.window.length() - 1, job.slices.length())),
        steps_(std::min(steps_per_block(job.q_count() * Results<Key>::kBytesEach), stretch)),
        keys_(scratch.take<Key>(longest_)),
        order_(scratch.take<uint64_t>(longest_)),
        spare_(scratch.take<uint64_t>(longest_)),
        members_(longest_, scratch),
        cursors_(scratch.take<Cursor>(job.q_count())),
        positions_(job.definition, kUsualNanCounts, scratch),
        results_(job, steps_, scratch) {}

  void roll(int64_t series, Interval stretch) {
    const int64_t first = std::max<int64_t>(stretch.first - job_.window.before, 0);
    const int64_t end = std::min(stretch.end() + job_.window.after, job_.slices.length());
    RankedWindow<Key> window = rank(series, {first, end - first});
    fill(window, std::min(stretch.first + job_.window.after, end) - first);

    const int64_t origin = job_.places.offset_of(series);
    for (int64_t place = stretch.first; place < stretch.end(); place += steps_) {
      const int64_t steps = std::min(steps_, stretch.end() - place);
      rolling_kernels_for<Key>().slide_ranked(window, {place - first, steps}, positions_, results_.picks());
      results_.interpolate(steps);
      results_.store(0, 0, 1, origin + place * job_.out_step, {1}, {steps, job_.out_step});
      checkpoint();
    }
  }

 private:
  using Cursor = typename RankedWindow<Key>::Cursor;

  // An empty window.
  RankedWindow<Key> rank(int64_t series, Interval span) {
    bool has_nan = false;
    for (int64_t done = 0; done < span.count; done += kMostKeysPerTask) {
      const int64_t count = std::min(kMostKeysPerTask, span.count - done);
      has_nan |= reader_.read_by_slice({series, 1}, {span.first + done, count}, keys_ + done, count);
      checkpoint();
    }
    sort_places<Key>({keys_, keys_ + span.count}, order_, spare_);
    auto* ranks = reinterpret_cast<uint32_t*>(spare_);
    for_each_with_checkpoints(span.count, [&, order = order_](int64_t rank) {
      ranks[static_cast<uint32_t>(order[rank])] = static_cast<uint32_t>(rank);
    });
    members_.clear();
    std::fill_n(cursors_, job_.q_count(), Cursor{0, 0});
    return {job_.window, keys_, span.count, has_nan, ranks, order_, members_, 0, cursors_};
  }

  // With the first keys of the span.
  static void fill(RankedWindow<Key>& window, int64_t count) {
    for_each_with_checkpoints(count, [&](int64_t i) { window.members.insert(window.ranks[i]); });
    if (window.has_nan) window.nans = std::count_if(window.keys, window.keys + count, marks_nan<Key>);
  }

  const RollingJob& job_;
  KeyReader<Key> reader_;
  int64_t longest_;  // span
  int64_t steps_;    // of a block of results
  Key* keys_;
  uint64_t* order_;
  uint64_t* spare_;  // for the sort, then for the ranks
  RankSet members_;
  Cursor* cursors_;
  Positions positions_;
  Results<Key> results_;
};

}  // namespace

template <class Key>
void roll_ranked_windows(const Context& context, const RollingJob& job, int64_t stretch) {
  const int64_t count = job.slices.count();
  const int64_t length = job.slices.length();
  const double nanoseconds = static_cast<double>(stretch) * (6 + 3.0 * job.q_count());
  for_each_chunk(context, {count * ceil_div(length, stretch), nanoseconds}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    RankedRoller<Key> roller(job, stretch, scratch);
    for (int64_t segment = begin; segment < end; ++segment) {
      const int64_t first = segment / count * stretch;
      roller.roll(segment % count, {first, std::min(stretch, length - first)});
    }
  });
}

template void roll_ranked_windows<int32_t>(const Context&, const RollingJob&, int64_t);
template void roll_ranked_windows<int64_t>(const Context&, const RollingJob&, int64_t);

}  // namespace sheaf::quantile
