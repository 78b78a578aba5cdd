// A network sorts the keys alone, and each q is then sought among them by bisection. The weight up to a key
// is summed in the order of the elements, so it never falls as the key grows, and is the same on every
// target.
#include "quantile/weighted/tiles.h"

#include <algorithm>
#include <bit>

#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/results.h"
#include "quantile/weighted/selector.h"
#include "quantile/weighted/weights.h"

namespace sheaf::quantile {
namespace {

// To tile[element * kWeightedLanes + slice], with 0 in the idle lanes. Returns whether there is a NaN.
template <class Key>
bool read_tile(const Slices& all, Interval slices, Key* tile) {
  const KeyReader<Key> reader(all);
  const int64_t length = all.length();
  Key by_slice[kWeightedLanes * kLongestWeightedTile + kKeyPadding];
  const bool by_element = all.side_by_side();
  if (slices.count < kWeightedLanes) std::fill_n(by_element ? tile : by_slice, kWeightedLanes * length, 0);
  if (by_element) return reader.read_by_element(slices, {0, length}, tile, kWeightedLanes);
  const bool has_nan = reader.read_by_slice(slices, {0, length}, by_slice, length);
  kernels_for<Key>().transpose(by_slice, length, kWeightedLanes, length, tile, kWeightedLanes);
  return has_nan;
}

// One thread's scratch.
template <class Key>
class TileWeigher {
 public:
  TileWeigher(const Job& job, const Slices& weights, std::span<const int64_t> order, Scratch& scratch)
      : job_(job),
        weights_(weights),
        order_(order),
        kernels_(kernels_for<Key>()),
        length_(job.slices.length()),
        size_(length_ * kWeightedLanes),
        keys_(scratch.take<Key>(size_ + kKeyPadding)),
        sorted_(scratch.take<Key>(tile_rows(length_) * kWeightedLanes)),
        tile_{scratch.take<int64_t>(size_), scratch.take<double>(size_), length_},
        sums_(scratch.take<double>(size_)),
        weight_keys_(scratch.take<int64_t>(size_ + kKeyPadding)) {
    for (int64_t lane = 0; lane < kWeightedLanes; ++lane) {
      sorted_lanes_[lane] =
          sorted_ + (lane - lane % kernels_.lanes) * tile_rows(length_) + lane % kernels_.lanes;
    }
  }

  // Up to kWeightedLanes slices.
  void pick(Interval slices, const Picks<Key>& picks) {
    read(slices);
    scale_weights();
    for (int64_t lane = 0; lane < slices.count; lane += kernels_.lanes)
      kernels_.sort_lanes(keys_ + lane, kWeightedLanes, length_, sorted_lanes_[lane]);

    // Bisections that would visit most rows give way to one walk through all.
    if (job_.q_count() * static_cast<int64_t>(std::bit_width<uint64_t>(length_)) > length_) {
      walk(slices.count, picks);
    } else {
      for (int64_t index = 0; index < job_.q_count(); ++index) bisect(index, slices.count, picks);
    }
    for (int64_t lane = 0; lane < slices.count; ++lane) {
      if (survey_.total[lane] == 0) picks.set_nan(lane);
    }
  }

 private:
  // A NaN loses its weight. Unless it is skipped, so does its slice.
  void read(Interval slices) {
    visit_key(weights_.dtype, [&]<class WeightKey>(std::type_identity<WeightKey>) {
      auto* keys = static_cast<WeightKey*>(weight_keys_);
      read_tile(weights_, slices, keys);
      kernels_for<WeightKey>().codec(weights_.dtype).to_doubles(keys, size_, tile_.weights);
    });
    const bool has_nan = read_tile(job_.slices, slices, keys_);
    std::copy_n(keys_, size_, tile_.keys);
    if (!has_nan) return;
    bool lane_has_nan[kWeightedLanes] = {};
    for (int64_t row = 0; row < size_; row += kWeightedLanes) {
      for (int64_t lane = 0; lane < kWeightedLanes; ++lane) {
        const bool is_nan = marks_nan(keys_[row + lane]);
        tile_.weights[row + lane] *= is_nan ? 0 : 1;
        lane_has_nan[lane] |= is_nan;
      }
    }
    for (int64_t lane = 0; lane < kWeightedLanes && !job_.definition.skip_nan; ++lane) {
      for (int64_t i = lane; lane_has_nan[lane] && i < size_; i += kWeightedLanes) tile_.weights[i] = 0;
    }
  }

  // The least and greatest keys stay those that had weight before, however little.
  void scale_weights() {
    kernels_.survey_weights(tile_, survey_);
    for (int64_t lane = 0; lane < kWeightedLanes; ++lane) {
      const WeightScale scale(survey_.lightest[lane] == survey_.heaviest[lane], survey_.total[lane]);
      scales_[lane] = scale;
      if (scale.changes_nothing() || (scale.are_equal() && survey_.heaviest[lane] == 1)) continue;
      double total = 0;
      for (int64_t i = lane; i < size_; i += kWeightedLanes)
        total += tile_.weights[i] = tile_.weights[i] > 0 ? scale(tile_.weights[i]) : 0;
      survey_.total[lane] = total;
    }
  }

  Key sorted_key(int64_t lane, int64_t row) const { return sorted_lanes_[lane][row * kernels_.lanes]; }

  // The weights up to the key of one sorted row in each lane.
  template <class RowOf>
  void weigh(int64_t lanes, const RowOf& row_of, double* sums) const {
    int64_t bounds[kWeightedLanes] = {};
    for (int64_t lane = 0; lane < lanes; ++lane) bounds[lane] = sorted_key(lane, row_of(lane));
    kernels_.weigh_up_to(tile_, bounds, sums);
  }

  bool reaches(int64_t lane, double weight, double q) const {
    return scales_[lane].reaches(weight, survey_.total[lane], q);
  }

  void settle(int64_t index, int64_t lane, int64_t row, const Picks<Key>& picks) const {
    const double q = job_.definition.q[index];
    const auto key = static_cast<Key>(q == 0   ? survey_.least_key[lane]
                                      : q == 1 ? survey_.greatest_key[lane]
                                               : sorted_key(lane, row));
    picks.set(index, lane, key, key, kAnyFraction);
  }

  void bisect(int64_t index, int64_t lanes, const Picks<Key>& picks) const {
    const double q = job_.definition.q[index];
    int64_t first[kWeightedLanes] = {};
    for (int64_t rows = length_; rows > 1; rows -= rows / 2) {
      const int64_t half = rows / 2;
      double sums[kWeightedLanes];
      weigh(
          lanes, [&](int64_t lane) { return first[lane] + half - 1; }, sums);
      for (int64_t lane = 0; lane < lanes; ++lane)
        first[lane] += half * int64_t{!reaches(lane, sums[lane], q)};
    }
    for (int64_t lane = 0; lane < lanes; ++lane) settle(index, lane, first[lane], picks);
  }

  void walk(int64_t lanes, const Picks<Key>& picks) const {
    for (int64_t row = 0; row + 1 < length_; ++row)
      weigh(
          lanes, [=](int64_t) { return row; }, sums_ + row * kWeightedLanes);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      int64_t row = 0;
      for (const int64_t index : order_) {
        while (row + 1 < length_ &&
               !reaches(lane, sums_[row * kWeightedLanes + lane], job_.definition.q[index]))
          ++row;
        settle(index, lane, row, picks);
      }
    }
  }

  const Job& job_;
  const Slices& weights_;
  std::span<const int64_t> order_;
  const Kernels<Key>& kernels_;
  int64_t length_, size_;
  Key* keys_;
  Key* sorted_;  // a tile for each vector of lanes
  WeightedTile tile_;
  double* sums_;
  void* weight_keys_;
  Key* sorted_lanes_[kWeightedLanes];
  WeightSurvey survey_;
  WeightScale scales_[kWeightedLanes];
};

}  // namespace

template <class Key>
void find_in_weighted_tiles(const Context& context, const Job& job, const Slices& weights,
                            std::span<const int64_t> order) {
  const double nanoseconds = 1.5 * static_cast<double>(job.slices.length()) + 10.0 * job.q_count();
  for_each_chunk(context, {job.slices.count(), nanoseconds, kWeightedLanes}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    TileWeigher<Key> weigher(job, weights, order, scratch);
    const Results<Key> results(job, std::min(kWeightedLanes, end - begin), scratch);
    for (int64_t first = begin; first < end; first += kWeightedLanes) {
      const Interval slices = {first, std::min(kWeightedLanes, end - first)};
      weigher.pick(slices, results.picks());
      results.write(job.places, slices);
    }
  });
}

template void find_in_weighted_tiles<int32_t>(const Context&, const Job&, const Slices&,
                                              std::span<const int64_t>);
template void find_in_weighted_tiles<int64_t>(const Context&, const Job&, const Slices&,
                                              std::span<const int64_t>);

}  // namespace sheaf::quantile
