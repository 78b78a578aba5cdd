// Short slices: reads a block of them as keys, and sorts one in each lane.
#include <algorithm>

#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/job.h"
#include "quantile/keys.h"
#include "quantile/results.h"

namespace sheaf::quantiles {
namespace {

// A block's keys and picks should stay in the first-level cache.
constexpr int64_t kBlockBytes = 16 << 10;
// Slices that lie side by side are read this much of a row at a time, so that cache lines are used whole.
constexpr int64_t kLeastRowBytes = 128;
// A network costs the same for any number of q and is shared by the lanes, whereas selection pays for each q
// and each slice. They break even at about this length for each lane and q.
constexpr int64_t kLengthPerLaneAndQ = 64;
// Beyond this, a tile outgrows the second-level cache.
constexpr int64_t kLongestSlice = 16384;
// Beyond this, the results of a whole block take too much scratch.
constexpr int64_t kMostQ = 8192;

template <class Key>
int64_t slices_per_block(const Job& job, int64_t lanes) {
  constexpr int64_t kKeyBytes = sizeof(Key);

  int64_t slices = kBlockBytes / (job.slices.length() * kKeyBytes + job.q_count() * Results<Key>::kBytesEach);
  if (job.slices.side_by_side()) slices = std::max(slices, kLeastRowBytes / kKeyBytes);
  return round_up(std::clamp<int64_t>(slices, 1, std::max<int64_t>(job.slices.count(), 1)), lanes);
}

template <class Key>
void run(const Job& job) {
  const Kernels<Key>& kernels = kernels_for<Key>();
  const KeyReader<Key> reader(job.slices);
  const int64_t length = job.slices.length();
  const int64_t block_slices = slices_per_block<Key>(job, kernels.lanes);
  const bool by_element = job.slices.side_by_side();
  // A little for the transposes, which read past the last slice.
  const int64_t block_keys = block_slices * length + kKeyPadding;
  const int64_t tile_keys = tile_rows(length) * kernels.lanes;

  const double nanoseconds = static_cast<double>(length * int64_t{sizeof(Key)}) / 4 + 1.0 * job.q_count();
  for_each_chunk(
      job.context, {job.slices.count(), nanoseconds, block_slices}, [&](int64_t begin, int64_t end) {
        Scratch scratch;
        Key* keys = scratch.take<Key>(block_keys);
        Key* tile = scratch.take<Key>(tile_keys);
        std::fill_n(tile + length * kernels.lanes, tile_keys - length * kernels.lanes, kHighest<Key>);
        Positions positions(job.q, job.method, job.skip_nan, length, scratch);
        const Results<Key> results(job, block_slices, scratch);

        for (int64_t first = begin; first < end; first += block_slices) {
          const Interval slices = {first, std::min(block_slices, end - first)};
          if (slices.count % kernels.lanes != 0) std::fill_n(keys, block_keys, 0);  // for the idle lanes
          const Interval next = {slices.end(), std::min(block_slices, end - slices.end())};
          Lookahead upcoming = job.slices.lookahead(next, {0, length});
          const Block<Key> block = {
              .keys = keys,
              .slices = slices.count,
              .slice_pitch = by_element ? 1 : length,
              .length = length,
              .key_pitch = by_element ? block_slices : 1,
              .has_nan = by_element ? reader.read_by_element(slices, {0, length}, keys, block_slices)
                                    : reader.read_by_slice(slices, {0, length}, keys, length),
              .upcoming = upcoming};
          kernels.pick_by_network(block, tile, positions, results.picks());
          results.write(slices);
        }
      });
}

}  // namespace

bool suits_network(const Job& job) {
  int64_t lanes = 0;
  visit_key(job.slices.x.dtype(),
            [&]<class Key>(std::type_identity<Key>) { lanes = kernels_for<Key>().lanes; });
  if (job.q_count() > kMostQ) return false;
  // Idle lanes count twice, because a network's cost for each key falls only slowly with the length.
  const int64_t busy = std::min(lanes, job.slices.count());
  const int64_t longest = kLengthPerLaneAndQ * (job.q_count() + 1) * busy * busy / lanes;
  return job.slices.length() <= std::min(longest, kLongestSlice);
}

void quantiles_by_network(const Job& job) {
  visit_key(job.slices.x.dtype(), [&]<class Key>(std::type_identity<Key>) { run<Key>(job); });
}

}  // namespace sheaf::quantiles
