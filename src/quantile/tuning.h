// Every threshold that chooses a method or sizes its work. Except as noted, none changes a result.
//
// Those that are not derived were measured with `./dev bench quantile` and `./dev bench windows`: move one,
// and compare the lengths on both sides of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/tuning.h"

namespace sheaf::quantile {

// ---- The machine: the least that current cores have ----

constexpr int64_t kLineBytes = tuning::kCacheLineBytes;
constexpr int64_t kL1Bytes = 32 << 10;
constexpr int64_t kL2Bytes = 1 << 20;
constexpr int64_t kWidestVectorBytes = 64;

// What the thresholds need to know of the SIMD target, for one type of key.
struct VectorUnit {
  int64_t lanes;
  bool has_compress;  // an instruction for it, which doubles the speed of selection
};

// ---- Reading ----

// What is read before it is worked on, so that it is still in the first-level cache.
constexpr int64_t kBufferBytes = kL1Bytes / 4;
// A shorter run of evenly spaced elements fills no vector, and costs more to start than to read.
constexpr int64_t kShortestRun = kWidestVectorBytes / 4;
// Such runs are joined by a table of this many offsets. Their cache lines fit the first-level cache, even if
// strides that are powers of two leave most of its sets unused.
constexpr int64_t kLongestTable = kL1Bytes / 4 / kLineBytes;
// The processor fetches ahead along a row by itself, once it has seen this much of it,
constexpr int64_t kLeadingBytes = 4 * kLineBytes;
// but not from one short row to the next. This many rows cover the latency of memory.
constexpr int64_t kRowsAhead = 8;

// ---- Positions ----

// The counts of NaN in neighbouring slices seldom spread wider.
constexpr int64_t kUsualNanCounts = 64;
// Keeps the table of positions to a quarter of the second-level cache when there are many q.
constexpr int64_t kMostPositions = kL2Bytes / 128;

// ---- Threads ----

// The least work that pays for handing it to another thread.
constexpr int64_t kKeysPerTask = 1 << 15;
// Work is cut into this many tasks for each thread, so that the threads finish together.
constexpr int64_t kTasksPerThread = 16;
// A task of more keys than this, some milliseconds' worth, would delay progress and cancelling.
constexpr int64_t kMostKeysPerTask = 1 << 21;

// Threads share each slice, or each bundle, where those are too few to keep them equally busy, and long
// enough.
constexpr int threads_per_slice(int64_t slices, int64_t keys_each, int threads) {
  return slices < 4 * int64_t{threads} && slices % threads != 0 && keys_each >= 4 * kKeysPerTask ? threads
                                                                                                 : 1;
}

// ---- Bundles of slices that lie side by side ----

// A narrower bundle wastes most of each cache line, and a wider one gains nothing.
constexpr int64_t kLeastBundleSlices = kLineBytes / 4;
constexpr int64_t kMostBundleSlices = 2 * kLeastBundleSlices;
// Selection and bins hold something of every key from one pass to the next. If threads share the bundle, that
// moves between the cores, which costs more than half of each line where they have no cache in common.
constexpr int64_t kLeastHeldBundleSlices = kLeastBundleSlices / 2;
// A bundle shrinks rather than take more scratch than a thread keeps between calls.
constexpr int64_t kMostBundleBytes = 16 << 20;

// ---- Sorting networks ----

// A block's keys and picks share the first-level cache with the tile.
constexpr int64_t kBlockBytes = kL1Bytes / 2;
// Slices that lie side by side are read this much of a row at a time, so that cache lines are used whole.
constexpr int64_t kLeastRowBytes = 2 * kLineBytes;
// Beyond this, a tile outgrows the second-level cache.
constexpr int64_t kLongestTile = kL2Bytes / kWidestVectorBytes;
// Beyond this, the results of a whole block take too much scratch.
constexpr int64_t kMostNetworkQ = 8192;
// With fewer rows for each q, most parts of the last merge are needed, and finding the others does not pay.
constexpr int64_t kLeastPrunedRowsPerQ = 48;

// A q is looked up in two sorted runs by passes over the shorter, whereas their merge takes several passes
// over the whole tile.
constexpr int64_t kMostLookedUpQ = 8;
constexpr bool looking_up_pays(int64_t length, int64_t tile_rows, int64_t q_count) {
  return q_count <= kMostLookedUpQ && q_count * (length - tile_rows / 2) <= 2 * tile_rows;
}
// A network costs the same for any number of q and is shared by the lanes, whereas selection pays for each q
// and each slice. Idle lanes count twice, because a network's cost for each key falls only slowly with the
// length.
constexpr int64_t longest_for_network(VectorUnit unit, int64_t slices, int64_t q_count) {
  if (q_count > kMostNetworkQ) return -1;
  const int64_t length_per_lane = unit.has_compress ? 48 * q_count + 20 : 64 * q_count + 64;
  const int64_t busy = std::min(unit.lanes, slices);
  return std::min(length_per_lane * busy * busy / unit.lanes, kLongestTile);
}

// ---- Selection ----

// A range is sorted after this many partitions for each bit of the count of keys.
constexpr int kPartitionsPerBit = 2;
// A longer range is out of cache, where counting first costs more than the stores that it saves.
constexpr int64_t kMostCountedKeys = 1 << 20;

// A range of this many keys is cheaper to rank whole than to partition.
constexpr int64_t leaf_keys(int64_t lanes) { return std::max<int64_t>(16, 4 * lanes); }

// ---- The sieve ----

// The filter costs a comparison for each cut, and a q takes up to four. With more q, partitions are cheaper.
constexpr int64_t kMostSievedQ = 8;
// Each call of the filter sums its counters, so it should get at least this many keys.
constexpr int64_t kLeastFilteredKeys = 1024;
// Where a sieve keeps fewer than one key in this many, it pays to test for vectors that hold none.
constexpr int64_t kFewKept = 32;
// Kept keys are handed over this many at a time: those of a dozen buffers or more, and still little cache.
constexpr int64_t kKeptAtOnce = 1024;
// After this many samples have missed, the slice is copied whole.
constexpr int kSieveAttempts = 3;

// From this many bytes of keys, a sieve saves more than its sample costs. Where selection is quick, the
// filter's cuts for several q cost nearly as much, and it is a copy that outgrows the cache that decides.
constexpr int64_t least_sieved_bytes(VectorUnit unit, int64_t q_count, bool side_by_side) {
  if (!unit.has_compress) return (56 << 10) * q_count;
  return (side_by_side ? kL2Bytes / 12 : kL2Bytes / 8) * q_count * q_count;
}

// Balances the cost of the sample against that of the keys kept: about 3 length / sqrt(size) for each q.
inline int64_t sample_size(int64_t length, int64_t q_count) {
  const double weight = static_cast<double>(length) * static_cast<double>(q_count);
  return static_cast<int64_t>(std::cbrt(weight * weight) / 2);
}

// So a sieve keeps at most about this many keys for each that it samples.
constexpr int64_t kKeptPerSampled = 8;

// How many standard deviations a bracket reaches. One quantile in 200 escapes, or one in 1000 where another
// pass is slow: out of cache, or with other slices between the elements.
constexpr double bracket_deviations(int64_t length, bool strided) {
  return length < kMostCountedKeys && !strided ? 2.7 : 3.3;
}

// ---- Bins, for 64-bit keys ----

// A shorter slice does not repay its sample and its histogram. A longer one suits a sieve about as well,
// which takes less scratch.
constexpr int64_t shortest_binned(VectorUnit unit, bool side_by_side) {
  return unit.has_compress && !side_by_side ? 8000 : 2400;
}
constexpr int64_t kLongestBinned = 1 << 20;

// With fewer q, the other methods compare each key less often than bins cost.
constexpr int64_t least_binned_q(bool side_by_side) { return side_by_side ? 2 : 3; }

// Enough keys to find the range of the quantiles, and to notice a crowded bin.
constexpr int64_t kBinSample = 96;
// Fewer say too little of the range.
constexpr int64_t kLeastSampledNumbers = kBinSample / 4;
// More keys of the sample in one bin are no accident, and a few such bins would keep too much.
constexpr int64_t kMostSampledInBin = kBinSample / 12;
// A larger share of a slice in the wanted bins is quicker to handle by the other methods.
constexpr int64_t kLeastKeysPerKept = 4;
// Sorted keys hit one counter again and again, so a few slices spread theirs over this many histograms.
constexpr int64_t kLeastHistograms = 4;

// ---- Weights ----
// These four can move a result, where q is within rounding of a step, because they order the sums.

// Beyond this, a tile's keys and weights outgrow the first-level cache.
constexpr int64_t kLongestWeightedTile = 128;
// As many weighted keys sort faster than they part.
constexpr int64_t kWeightedLeafKeys = 8;
// From here on, threads can share a slice, and its weighted keys would outgrow the second-level cache.
constexpr int64_t kShortestBucketed = 4 * kKeysPerTask;

// Enough for any number of threads, while their tallies, of 4 KiB each, stay small beside the slice.
constexpr int64_t weighted_stretches(int64_t length) {
  return std::clamp<int64_t>(length / kKeysPerTask, 1, 4096);
}

// ---- Rolling windows ----

// A stretch of fewer results does not repay the start of its segment.
constexpr int64_t kShortestStretch = 32;

// The results of a block of steps should stay in the first-level cache. With many q they overflow into the
// second, rather than be stored in pieces of cache lines.
constexpr int64_t steps_per_block(int64_t bytes_per_step) {
  return std::max(
      {kL1Bytes / 2 / bytes_per_step, std::min<int64_t>(64, kL2Bytes / 2 / bytes_per_step), int64_t{1}});
}

// Windows that interpolate as they slide keep no picks, which leaves room for more steps.
constexpr int64_t sorted_steps_per_block(int64_t bytes_per_step, bool interpolates) {
  return steps_per_block(bytes_per_step) * (interpolates ? 2 : 1);
}

// Beyond this, the sorted windows of a vector outgrow the first-level cache.
constexpr int64_t kLongestSortedWindow = kL1Bytes * 5 / 4 / kWidestVectorBytes;

// Two lists of this many ranks, from one end of a window, fill the registers of most targets.
constexpr int64_t kDeepestEnd = 8;
// A step that keeps an end costs as much as this many rows of a sorted window.
constexpr int64_t rows_to_keep_end(int64_t depth) { return 2 * depth; }
// The lists of a window's tails are read in order, so they may overflow the second-level cache a little.
constexpr bool keeping_an_end_pays(int64_t window, int64_t depth) {
  return depth <= kDeepestEnd && rows_to_keep_end(depth) <= window &&
         window <= 4 * kL2Bytes / ((depth + 2) * kWidestVectorBytes);
}

// Filling the first window costs as many steps as it is long, which a stretch should dwarf.
constexpr int64_t sorted_stretch(int64_t window) { return std::max<int64_t>(32 * window, 2000); }

// A step of a vector of sorted windows costs its rows, and a result from ranks as much as a fixed number of
// them: more where it is read and written with a stride, a cache line for each element.
constexpr bool sorted_windows_pay(int64_t rows, double steps_per_result, int64_t q_count, bool side_by_side) {
  return steps_per_result * static_cast<double>(rows + 8 + 4 * q_count) <=
         static_cast<double>((side_by_side ? 28 : 20) + 7 * q_count);
}

// Each stretch also sorts a window's worth of its neighbours, which a long stretch spreads thin. But it
// spreads the window's bits too, so that a quantile more often changes its word.
constexpr int64_t ranked_stretch(int64_t window) { return std::max<int64_t>(3 * window, 3072); }

// A radix sort's counters, one for each value of a digit, should be fewer than its keys and fit the
// first-level cache.
constexpr int kWidestDigitBits = 11;
constexpr int digit_bits_for(int64_t keys) { return keys < 1 << kWidestDigitBits ? 8 : kWidestDigitBits; }
// Fewer keys are quicker to sort by comparing them.
constexpr int64_t kLeastRadixSorted = 64;

// ---- Groups ----

// A chunk of groups should hold enough of each length to fill the lanes, and stay in the second-level cache.
constexpr int64_t kRaggedChunkBytes = kL2Bytes / 4;
// A list of the elements' places saves counting them again for each series. It takes a few series to repay
// it, and beyond the caches a scatter waits for its stores anyway.
constexpr bool listing_places_pays(int64_t series, int64_t length, int64_t element_bytes) {
  return series >= 4 && length <= 4 * kL2Bytes / element_bytes;
}

// Transposing a vector's worth of series whole, into the order of their labels, beats gathering each group's
// keys one by one. But one thread then takes all their groups, and those too long for a network gain nothing.
constexpr bool transposing_series_pays(int64_t blocks, int threads, int64_t short_keys, int64_t length) {
  return (threads == 1 || blocks >= 4 * int64_t{threads}) && 2 * short_keys >= length;
}

// Finding and storing a group's result costs about as much as this many of its keys.
constexpr int64_t kKeysPerGroup = 8;
// Sorted labels are compared this far apart. Where two agree, those between them need no visit.
constexpr int64_t kLabelsPerBlock = 8;

// ---- Shards ----

// All slices together sample, or aim to keep, at most this many keys. That bounds the memory of whoever
// merges.
constexpr int64_t kMostSampledOfShards = 1 << 21;
constexpr int64_t kMostKeptOfShards = 5 << 20;
// A shorter slice travels whole, since a further pass would cost more than it does.
constexpr int64_t kLongestSentWhole = 1024;

// A quarter of a percent, at most, is sampled, and half a percent kept, so that all stays under one percent.
inline int64_t sample_of_shards(int64_t length, int64_t q_count, int64_t slices) {
  if (length <= kLongestSentWhole) return length;
  const int64_t most = std::min(length / 400, kMostSampledOfShards / std::max<int64_t>(slices, 1));
  return std::max(std::min(2 * sample_size(length, q_count), most), kLongestSentWhole / 4);
}

constexpr int64_t most_kept_of_shards(int64_t length, int64_t slices) {
  return std::max(std::min(length / 200, kMostKeptOfShards / slices), kLongestSentWhole);
}

// More are kept where that saves a pass, and before a summary overflows.
constexpr int64_t most_kept_at_last(int64_t most_kept) { return std::max<int64_t>(4 * most_kept, 1 << 16); }

// How many standard deviations a bracket reaches, since a miss costs several passes. One quantile in 15,000
// escapes where the bracket is kept, and one in 25 million where it is only counted.
constexpr double kKeptDeviations = 4;
constexpr double kCountedDeviations = 5.5;

// For a histogram of `keys`. Each region costs every shard a bound and a count, and each q later keeps about
// two regions: this balances the two, as far as the next pass can keep that many.
inline double keys_per_region(double keys, int64_t shards, int64_t q_count, int64_t most_kept) {
  const auto count = static_cast<double>(q_count);
  const double balanced = std::sqrt(keys * static_cast<double>(shards) / count);
  return std::max(std::min(balanced, static_cast<double>(most_kept_at_last(most_kept)) / (6 * count)), 16.0);
}

// A range that is still too full is divided evenly. Eight such passes exhaust a 64-bit key.
constexpr int64_t kRegionsPerRange = 256;

}  // namespace sheaf::quantile
