// The SIMD kernels of the quantiles, as tables of functions for the target in use.
#pragma once

#include <sheaf/sheaf.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>

#include "quantile/positions.h"
#include "quantile/selection/guard.h"
#include "quantile/slices/grid.h"
#include "quantile/slices/lookahead.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Buffers of keys are padded to a multiple of this: four of the widest vectors.
constexpr int64_t kKeyPadding = 64;

// The two neighbours and the fraction of each result, at [q * pitch + slice].
template <class Key>
struct Picks {
  Key* lower;
  Key* upper;
  double* fraction;
  int64_t q_count, pitch;

  void set(int64_t q, int64_t slice, Key lower_key, Key upper_key, double between) const {
    lower[q * pitch + slice] = lower_key;
    upper[q * pitch + slice] = upper_key;
    fraction[q * pitch + slice] = between;
  }

  void set_nan(int64_t slice) const {
    for (int64_t q = 0; q < q_count; ++q) set(q, slice, 0, 0, std::numeric_limits<double>::quiet_NaN());
  }

  Picks from(int64_t slice) const { return {lower + slice, upper + slice, fraction + slice, q_count, pitch}; }
};

// All that depends on the dtype of the input.
template <class Key>
struct Codec {
  // Writes element [i, j] to keys[i * pitch + j]. Returns whether any is a NaN, which replace_nans must then
  // count.
  bool (*read)(const Grid& grid, Key* keys, int64_t pitch);
  void (*to_doubles)(const Key* keys, int64_t count, double* values);
  // As to_doubles, but so that rounding on to F32 gives the nearest to the element.
  void (*to_doubles_for_f32)(const Key* keys, int64_t count, double* values);
  // Into the input's own dtype; null for halves. It may read and write up to a whole vector of keys more.
  void (*interpolate)(const Picks<Key>& picks, int64_t count, void* values);
};

// Into a float dtype.
using RoundDoubles = void (*)(const double* values, int64_t count, void* rounded);

// Whole slices, with key i of slice s at [s * slice_pitch + i * key_pitch]. One of the pitches is 1.
template <class Key>
struct Block {
  const Key* keys;
  int64_t slices, slice_pitch;
  int64_t length, key_pitch;
  bool has_nan;
  Lookahead& upcoming;
};

// Some consecutive keys of a buffer, and the index of their picks.
struct RaggedSlice {
  int32_t first, length, pick;
};

// Slices of uneven length, at most one for each lane.
template <class Key>
struct RaggedBlock {
  const Key* keys;  // with a vector to spare
  std::span<const RaggedSlice> slices;
  bool has_nan;
  Key* rows;  // room for the longest slice in each lane, rounded up to whole vectors
};

// The vectors in the tile that sorts slices of this length.
constexpr int64_t tile_rows(int64_t length) {
  return static_cast<int64_t>(std::bit_ceil(std::max<uint64_t>(length, 16)));
}

// Asks for values[i] = the key of rank ranks[i] - first_rank. The ranks ascend; the keys get overwritten.
template <class Key>
struct Selection {
  std::span<Key> keys;
  std::span<const int64_t> ranks;
  Key* values;
  int64_t first_rank = 0;
};

// Parts the keys up to `bound` from those above it.
template <class Key>
struct Cut {
  Key bound;
  bool edge;  // the keys on exactly one side are kept
};

// A q takes up to four cuts.
constexpr int64_t kMostCuts = 4 * kMostSievedQ + 1;

template <class Key>
struct Filtering {
  std::span<Key> keys;             // padded with kHighest
  std::span<const Cut<Key>> cuts;  // ascending
  bool keeps_few;                  // so few that most vectors of keys hold none
  Lookahead& upcoming;
};

// Twice as many 32-bit keys fit a vector, and they gain nothing from bins.
template <class Key>
concept WideKey = sizeof(Key) == 8;

// A bin is a byte. Those of numbers come first.
constexpr int kBinCount = 256;
constexpr uint8_t kHighestBin = 253;
constexpr uint8_t kEmptyBin = 254;
constexpr uint8_t kNanBin = 255;

// The keys of a bundle's slices take turns, so key i reads its slice's entry in column i % period of a table.
// The period is at least the widest vector, and a table repeats for that much after it.
constexpr int64_t kMostColumns = 2 * kWidestVectorBytes + kMostBundleSlices;

// A key falls into the bin (key - origin) * scale, clamped.
struct Binning {
  int64_t period;
  double origins[kMostColumns], scales[kMostColumns];
  int32_t first_counters[kMostColumns];  // multiples of kBinCount
};

struct SoughtBins {
  // The bins from first to first + span.
  struct Range {
    uint8_t firsts[kMostColumns], spans[kMostColumns];
  };

  int64_t period, count;
  Range ranges[kMostSievedQ];
};

constexpr int64_t kWeightedLanes = kWidestVectorBytes / 4;

// Short slices with their weights, at [element * kWeightedLanes + slice].
struct WeightedTile {
  int64_t* keys;
  double* weights;
  int64_t length;
};

// Of the elements that have weight, in each slice of a tile.
struct WeightSurvey {
  double total[kWeightedLanes], lightest[kWeightedLanes], heaviest[kWeightedLanes];
  int64_t least_key[kWeightedLanes], greatest_key[kWeightedLanes];
};

template <class Key>
struct Kernels : VectorUnit {
  Codec<Key> (*codec)(sheaf_dtype dtype);
  RoundDoubles (*round_doubles)(sheaf_dtype dtype);
  // Overwrites `lower` with the results.
  void (*interpolate)(double* lower, const double* upper, const double* fraction, int64_t count);
  // Turns the marks of NaN into kHighest, and counts them.
  int64_t (*replace_nans)(Key* keys, int64_t count);
  // Both pitches are in keys. Rounds `rows` up to whole vectors and `columns` up to at least 16 bytes.
  void (*transpose)(const Key* from, int64_t from_pitch, int64_t rows, int64_t columns, Key* to,
                    int64_t to_pitch);
  // From a row for each lane. Column j becomes vector places[j] of `to`. There are at least four columns.
  void (*transpose_to_places)(const Key* from, int64_t from_pitch, std::span<const int32_t> places, Key* to);
  // As store_grid, for elements as wide as the keys. Returns false, and does nothing, unless the grid's rows
  // are dense and fill a vector.
  bool (*store_by_vectors)(const Key* values, int64_t row_pitch, int64_t column_pitch, const Grid& grid);
  // `tile` has room for tile_rows vectors.
  void (*pick_by_network)(const Block<Key>& block, Key* tile, Positions& positions, const Picks<Key>& picks);
  void (*pick_ragged)(const RaggedBlock<Key>& block, Key* tile, Positions& positions,
                      const Picks<Key>& picks);
  // Sorts a vector's worth of slices without NaN, with key i of slice s at keys[i * pitch + s], into `tile`.
  void (*sort_lanes)(const Key* keys, int64_t pitch, int64_t length, Key* tile);
  void (*select)(const Selection<Key>& selection, Guard<Key> guard);
  // Moves the keys up to `bound` to the front, and counts them. Needs at least kKeyPadding keys.
  int64_t (*partition)(std::span<Key> keys, Key bound);
  // Adds to up_to[i] the keys up to cuts[i].bound. Moves to the front, and counts, the keys that have an odd
  // number of edges at or above them.
  int64_t (*filter)(const Filtering<Key>& filtering, int64_t* up_to);
  // Writes each key's bin, and counts it. It may read up to kKeyPadding keys more. Null for 32-bit keys.
  void (*count_bins)(const Binning& binning, std::span<const Key> keys, uint8_t* bins, int32_t* counters,
                     Lookahead& upcoming);
  // Lists and counts the places of the sought bins. Both arrays need kWidestVectorBytes entries to spare.
  int64_t (*find_bins)(const SoughtBins& sought, std::span<const uint8_t> bins, int32_t* found);
  void (*survey_weights)(const WeightedTile& tile, WeightSurvey& survey);
  // For each slice, the weight of the keys up to its bound.
  void (*weigh_up_to)(const WeightedTile& tile, const int64_t* bounds, double* sums);
};

template <class Key>
const Kernels<Key>& kernels_for();

// Selection's last resort, shared by all targets.
template <class Key>
void sort_keys(std::span<Key> keys);

}  // namespace sheaf::quantile
