// Short windows, and the ends of longer ones. Each lane takes a segment, and they step through their
// stretches together.
#include <algorithm>
#include <cstdlib>

#include "core/dtype.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/results.h"
#include "quantile/rolling/kernels.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

struct Segment {
  int64_t series, start;
};

// Where the lanes' stretches lie in the input or the output.
class LaneOffsets {
 public:
  // `step` leads from one element of a series to the next.
  LaneOffsets(const Index& series, int64_t step) : series_(series), step_(step) {}

  void set(int64_t lane, Interval series, int64_t start) {
    series_.for_each_run(series, [&](int64_t done, int64_t origin, const Run& run) {
      for (int64_t i = 0; i < run.count; ++i) offsets_[lane + done + i] = origin + run[i] + start * step_;
    });
    used_ = lane + series.count;
    const auto apart = [](int64_t a, int64_t b) { return b != a + 1; };
    are_neighbours_ = std::adjacent_find(offsets_, offsets_ + used_, apart) == offsets_ + used_;
  }

  // With a row for each of the lanes, and a column for each of these places in their stretches.
  Grid grid(void* data, Interval lanes, Interval places) const {
    const Run along = {places.count, step_};
    if (are_neighbours_) return {data, offsets_[lanes.first] + places.first * step_, {lanes.count, 1}, along};
    return {data, places.first * step_, {lanes.count, 0, offsets_ + lanes.first}, along};
  }

  bool fills_vectors(int64_t lanes) const { return are_neighbours_ && used_ == lanes; }
  // Of a place in the first lane's stretch.
  int64_t offset_of(int64_t place) const { return offsets_[0] + along(place); }

  // Distances from the start of the first lane's stretch: to a place in it, and to another segment.
  int64_t along(int64_t place) const { return place * step_; }
  int64_t distance_to(Segment segment) const {
    return series_.offset_of(segment.series) + along(segment.start) - offsets_[0];
  }

  // For the places from this far past each lane's start, which need not exist.
  LanePrefetch prefetch(const void* data, int64_t element_bytes, int64_t lanes, int64_t distance) const {
    LanePrefetch lines = {data, step_ * element_bytes * lanes, {}};
    // A vector's worth may span two lines, of which the vector before has fetched the first.
    for (int64_t i = 0; i < lanes; ++i) {
      const int64_t offset = are_neighbours_ ? offsets_[used_ - 1] + along(i)
                                             : offsets_[std::min(i, used_ - 1)] + along(lanes - 1);
      lines.offsets[i] = (offset + distance) * element_bytes;
    }
    return lines;
  }

 private:
  const Index& series_;
  int64_t step_;
  int64_t used_ = 0;
  bool are_neighbours_ = false;
  int64_t offsets_[kMostLanes];
};

// One thread's scratch.
template <class Key>
class SortedRoller {
 public:
  SortedRoller(const RollingJob& job, WindowEnd end, int64_t stretch, Scratch& scratch)
      : job_(job),
        kernels_(kernels_for<Key>()),
        codec_(kernels_.codec(job.slices.dtype)),
        in_(job.slices.kept, job.slices.within.step()),
        out_(job.places, job.out_step),
        lanes_(kernels_.lanes),
        stretch_(stretch),
        out_bytes_(element_bytes(job.out.dtype)),
        gives_floats_(job.out.dtype == job.slices.dtype &&
                      (job.out.dtype == SHEAF_F32 || job.out.dtype == SHEAF_F64)),
        steps_(
            std::min(sorted_steps_per_block(job.q_count() * lanes_ * Results<Key>::kBytesEach, gives_floats_),
                     stretch)),
        pitch_(round_up(steps_, kMostLanes)),
        by_element_(job.slices.side_by_side() && 2 * job.slices.count() > lanes_),
        by_lane_(scratch.take<Key>(lanes_ * pitch_)),
        by_step_(scratch.take<Key>(lanes_ * pitch_)),
        windows_{.window = job.window,
                 .capacity = job.window_capacity(),
                 .sorted = scratch.take<Key>(sorted_rows() * lanes_),
                 .end = end,
                 .tails = scratch.take<Key>((job.window.length() + 1) * end.depth * lanes_),
                 .keys = scratch.take<Key>(job.window.length() * lanes_),
                 .deficits = scratch.take<Key>(job.window.length() * lanes_),
                 .oldest = 0,
                 .numbers = scratch.take<Key>(lanes_)},
        positions_(job.definition, job.window_capacity() + 1, scratch),
        results_(job, steps_ * lanes_, scratch) {
    std::fill_n(by_element_ ? by_step_ : by_lane_, lanes_ * pitch_, 0);  // for the idle lanes
  }

  // At most one for each lane.
  void roll(Interval segments) {
    assign_lanes(segments);
    empty_windows();
    // Step 0 gives the first result. Those before it fill the windows, as far as any series reaches back.
    int64_t step = -std::min(job_.window.before, starts_[used_ - 1]) - job_.window.after;
    for (; step < 0; step += std::min(steps_, -step)) slide({step, std::min(steps_, -step)}, {}, {});
    // Steps whose windows are not full yet are slower, so their block ends early.
    const int64_t filling = round_up(std::max<int64_t>(job_.window.before - starts_[0], 0), kMostLanes);
    for (int64_t count = 0; step < end_step(); step += count) {
      count = std::min(steps_, (step < filling ? std::min(filling, end_step()) : end_step()) - step);
      find({step, count});
      checkpoint();
    }
  }

 private:
  int64_t sorted_rows() const { return round_up(job_.window_capacity(), kRowsAtOnce) + 1; }

  int64_t end_step() const { return std::min(stretch_, job_.slices.length() - starts_[0]); }

  void assign_lanes(Interval segments) {
    const int64_t count = job_.slices.count();
    int64_t first = segments.first % count;
    int64_t start = segments.first / count * stretch_;
    for (used_ = 0; used_ < segments.count; first = 0, start += stretch_) {
      const Interval series = {first, std::min(count - first, segments.count - used_)};
      in_.set(used_, series, start);
      out_.set(used_, series, start);
      used_ = std::fill_n(starts_ + used_, series.count, start) - starts_;
    }
    next_ = {segments.end() % count, segments.end() / count * stretch_};
  }

  // Calls `visit(lanes, existing)` for neighbouring lanes in whose stretches the same of these places exist.
  template <class Visit>
  void for_like_lanes(Interval places, const Visit& visit) const {
    const auto existing = [&](int64_t lane) {
      const int64_t first = std::clamp(-starts_[lane], places.first, places.end());
      return Interval{first, std::clamp(job_.slices.length() - starts_[lane], first, places.end()) - first};
    };
    for (int64_t first = 0, end = 0; first < used_; first = end) {
      const Interval shared = existing(first);
      for (end = used_; existing(end - 1) != shared;) --end;
      if (shared.count != 0) visit(Interval{first, end - first}, shared);
    }
  }

  void empty_windows() {
    std::fill_n(windows_.sorted, sorted_rows() * lanes_, kHighest<Key>);
    std::fill_n(windows_.keys, job_.window.length() * lanes_, kHighest<Key>);
    std::fill_n(windows_.deficits, job_.window.length() * lanes_, 1);
    std::fill_n(windows_.numbers, lanes_, 0);
    std::fill_n(windows_.tails, windows_.end.depth * lanes_, kHighest<Key>);
    windows_.oldest = 0;
  }

  void find(Interval steps) {
    const Picks<Key>& picks = results_.picks();
    const bool is_direct = gives_floats_ && out_.fills_vectors(lanes_) &&
                           starts_[used_ - 1] + steps.end() <= job_.slices.length();
    FloatResults<Key> floats;
    if (is_direct) {
      floats = {static_cast<FloatOf<Key>*>(job_.out.data) + out_.offset_of(steps.first), job_.out_step,
                job_.out.q_stride};
    } else if (gives_floats_) {
      floats = {static_cast<FloatOf<Key>*>(results_.values()), lanes_, picks.pitch};
    }
    const bool gave_floats = slide(steps, picks, floats);
    if (!gave_floats) results_.interpolate(steps.count * lanes_);
    if (!gave_floats || !is_direct) store(steps);
  }

  bool slide(Interval steps, const Picks<Key>& picks, const FloatResults<Key>& floats) {
    const Interval places = {steps.first + job_.window.after, steps.count};
    // The last block fetches for the next segments, as far as they lie like these.
    const bool is_last = steps.end() >= end_step();
    Entering<Key> entering = {
        .keys = by_step_,
        .steps = steps.count,
        .next_keys = in_.prefetch(job_.slices.data, job_.slices.element_bytes, lanes_,
                                  is_last ? in_.distance_to(next_) : in_.along(places.end())),
        .next_results = out_.prefetch(job_.out.data, out_bytes_, lanes_,
                                      is_last ? out_.distance_to(next_) : out_.along(steps.end())),
        .q_bytes = job_.out.q_stride * out_bytes_,
        .floats = floats};
    for_like_lanes(places, [&](Interval lanes, Interval existing) {
      const int64_t first = existing.first - places.first;
      // Idle lanes count along with the last, since lanes that agree are quicker to pick from.
      const int64_t counted = lanes.end() == used_ ? lanes_ - lanes.first : lanes.count;
      std::fill_n(entering.first_step + lanes.first, counted, static_cast<Key>(first));
      std::fill_n(entering.end_step + lanes.first, counted, static_cast<Key>(first + existing.count));
      const Grid grid = in_.grid(job_.slices.data, lanes, existing);
      entering.has_nan |=
          by_element_ ? codec_.read(grid.transposed(), by_step_ + first * lanes_ + lanes.first, lanes_)
                      : codec_.read(grid, by_lane_ + lanes.first * pitch_ + first, pitch_);
    });
    if (!by_element_) kernels_.transpose(by_lane_, pitch_, lanes_, steps.count, by_step_, lanes_);
    return rolling_kernels_for<Key>().slide_sorted(windows_, entering, positions_, picks);
  }

  void store(Interval steps) const {
    const bool series_are_closer = by_element_ && std::abs(job_.places.step()) < std::abs(job_.out_step);
    for_like_lanes(steps, [&](Interval lanes, Interval existing) {
      const Grid grid = out_.grid(nullptr, lanes, existing);
      if (series_are_closer)
        return results_.store(lanes.first, lanes_, 1, grid.offset, grid.columns, grid.rows);
      results_.store(lanes.first, 1, lanes_, grid.offset, grid.rows, grid.columns);
    });
  }

  const RollingJob& job_;
  const Kernels<Key>& kernels_;
  Codec<Key> codec_;
  LaneOffsets in_, out_;
  int64_t used_ = 0;            // lanes
  int64_t starts_[kMostLanes];  // of their stretches, which ascend
  Segment next_ = {};           // after the last lane's
  int64_t lanes_, stretch_;
  int64_t out_bytes_;
  bool gives_floats_;  // of the input's dtype, and as wide as the keys
  int64_t steps_;      // of a block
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
void roll_sorted_windows(const Context& context, const RollingJob& job, WindowEnd kept, int64_t stretch) {
  const int64_t lanes = kernels_for<Key>().lanes;
  const int64_t segments = job.slices.count() * ceil_div(job.slices.length(), stretch);
  const int64_t rows = kept.depth == 0 ? job.window_capacity() : rows_to_keep_end(kept.depth);
  const double nanoseconds = static_cast<double>(stretch) * (1.0 * job.q_count() + 0.3 * rows / lanes);
  for_each_chunk(context, {segments, nanoseconds, lanes}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    SortedRoller<Key> roller(job, kept, stretch, scratch);
    for (int64_t first = begin; first < end; first += lanes)
      roller.roll({first, std::min(lanes, end - first)});
  });
}

template void roll_sorted_windows<int32_t>(const Context&, const RollingJob&, WindowEnd, int64_t);
template void roll_sorted_windows<int64_t>(const Context&, const RollingJob&, WindowEnd, int64_t);

}  // namespace sheaf::quantile
