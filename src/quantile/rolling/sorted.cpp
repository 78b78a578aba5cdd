// Short windows. Each lane takes a segment, and they step through their stretches together.
#include <algorithm>
#include <span>

#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/results.h"
#include "quantile/rolling/kernels.h"
#include "quantile/slices/reader.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

constexpr int64_t kMostLanes = kWidestVectorBytes / 4;

// Neighbouring lanes that take the same stretch of neighbouring series.
struct LaneRun {
  int64_t first_lane;
  Interval series;
  int64_t start;  // of the stretch
};

// One thread's scratch.
template <class Key>
class SortedRoller {
 public:
  SortedRoller(const RollingJob& job, int64_t stretch, Scratch& scratch)
      : job_(job),
        kernels_(kernels_for<Key>()),
        reader_(job.slices),
        lanes_(kernels_.lanes),
        stretch_(stretch),
        steps_(std::min(steps_per_block(job.q_count() * lanes_ * Results<Key>::kBytesEach), stretch)),
        pitch_(round_up(steps_, kMostLanes)),
        by_element_(job.slices.side_by_side() && 2 * job.slices.count() > lanes_),
        by_lane_(scratch.take<Key>(lanes_ * pitch_)),
        by_step_(scratch.take<Key>(lanes_ * pitch_)),
        windows_{.window = job.window,
                 .capacity = job.window_capacity(),
                 .sorted = scratch.take<Key>((job.window_capacity() + 1) * lanes_),
                 .keys = scratch.take<Key>(job.window.length() * lanes_),
                 .deficits = scratch.take<Key>(job.window.length() * lanes_),
                 .oldest = 0,
                 .numbers = scratch.take<Key>(lanes_)},
        positions_(job.definition, job.window_capacity() + 1, scratch),
        results_(job, steps_ * lanes_, scratch) {}

  // At most one for each lane.
  void roll(Interval segments) {
    LaneRun storage[kMostLanes];
    const std::span<const LaneRun> runs = split(segments, storage);
    empty_windows();
    // Step 0 gives the first result. Those before it fill the windows, as far as any series reaches back.
    int64_t step = -std::min(job_.window.before, runs.back().start) - job_.window.after;
    for (; step < 0; step += std::min(steps_, -step)) slide(runs, {step, std::min(steps_, -step)}, nullptr);
    const int64_t end = std::min(stretch_, job_.slices.length() - runs.front().start);
    for (; step < end; step += steps_) {
      const Interval steps = {step, std::min(steps_, end - step)};
      slide(runs, steps, &results_.picks());
      results_.interpolate(steps.count * lanes_);
      for (const LaneRun& run : runs) store(run, steps);
    }
  }

 private:
  std::span<const LaneRun> split(Interval segments, LaneRun* runs) const {
    const int64_t count = job_.slices.count();
    LaneRun* end = runs;
    int64_t series = segments.first % count;
    int64_t start = segments.first / count * stretch_;
    for (int64_t lane = 0; lane < segments.count; series = 0, start += stretch_) {
      *end = {lane, {series, std::min(count - series, segments.count - lane)}, start};
      lane += end++->series.count;
    }
    return {runs, end};
  }

  void empty_windows() {
    std::fill_n(windows_.sorted, (windows_.capacity + 1) * lanes_, kHighest<Key>);
    std::fill_n(windows_.keys, job_.window.length() * lanes_, kHighest<Key>);
    std::fill_n(windows_.deficits, job_.window.length() * lanes_, 1);
    std::fill_n(windows_.numbers, lanes_, 0);
  }

  void slide(std::span<const LaneRun> runs, Interval steps, const Picks<Key>* picks) {
    Key first_step[kMostLanes] = {};
    Key end_step[kMostLanes] = {};
    bool has_nan = false;
    for (const LaneRun& run : runs) {
      const int64_t entering = run.start + job_.window.after + steps.first;
      const int64_t first = std::clamp<int64_t>(-entering, 0, steps.count);
      const int64_t end = std::clamp(job_.slices.length() - entering, first, steps.count);
      std::fill_n(first_step + run.first_lane, run.series.count, static_cast<Key>(first));
      std::fill_n(end_step + run.first_lane, run.series.count, static_cast<Key>(end));
      const Interval elements = {entering + first, end - first};
      has_nan |= by_element_ ? reader_.read_by_element(run.series, elements,
                                                       by_step_ + first * lanes_ + run.first_lane, lanes_)
                             : reader_.read_by_slice(run.series, elements,
                                                     by_lane_ + run.first_lane * pitch_ + first, pitch_);
    }
    if (!by_element_) kernels_.transpose(by_lane_, pitch_, lanes_, steps.count, by_step_, lanes_);
    rolling_kernels_for<Key>().slide_sorted(windows_, {by_step_, steps.count, has_nan, first_step, end_step},
                                            positions_, picks);
  }

  void store(const LaneRun& run, Interval steps) const {
    const int64_t first = run.start + steps.first;
    const Run along = {std::min(steps.count, job_.slices.length() - first), job_.out_step};
    if (along.count <= 0) return;
    const bool series_are_closer = std::abs(job_.places.step()) < std::abs(job_.out_step) && by_element_;
    job_.places.for_each_run(run.series, [&](int64_t done, int64_t origin, const Run& across) {
      const int64_t offset = origin + first * job_.out_step;
      if (series_are_closer) return results_.store(run.first_lane + done, lanes_, 1, offset, along, across);
      results_.store(run.first_lane + done, 1, lanes_, offset, across, along);
    });
  }

  const RollingJob& job_;
  const Kernels<Key>& kernels_;
  KeyReader<Key> reader_;
  int64_t lanes_, stretch_;
  int64_t steps_;  // of a block
  int64_t pitch_;
  bool by_element_;
  Key* by_lane_;
  Key* by_step_;
  SortedWindows<Key> windows_;
  Positions positions_;
  Results<Key> results_;
};

}  // namespace

template <class Key>
void roll_sorted_windows(const Context& context, const RollingJob& job, int64_t stretch) {
  const int64_t lanes = kernels_for<Key>().lanes;
  const int64_t segments = job.slices.count() * ceil_div(job.slices.length(), stretch);
  const double nanoseconds =
      static_cast<double>(stretch) * (1.0 * job.q_count() + 0.3 * job.window_capacity() / lanes);
  for_each_chunk(context, {segments, nanoseconds, lanes}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    SortedRoller<Key> roller(job, stretch, scratch);
    for (int64_t first = begin; first < end; first += lanes)
      roller.roll({first, std::min(lanes, end - first)});
  });
}

template void roll_sorted_windows<int32_t>(const Context&, const RollingJob&, int64_t);
template void roll_sorted_windows<int64_t>(const Context&, const RollingJob&, int64_t);

}  // namespace sheaf::quantile
