#include "quantile/network/network.h"

#include <algorithm>

#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/results.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

template <class Key>
int64_t slices_per_block(const Job& job, int64_t length) {
  constexpr int64_t kKeyBytes = sizeof(Key);
  int64_t slices = kBlockBytes / (length * kKeyBytes + job.q_count() * Results<Key>::kBytesEach);
  if (job.slices.side_by_side()) slices = std::max(slices, kLeastRowBytes / kKeyBytes);
  return round_up(std::clamp<int64_t>(slices, 1, std::max<int64_t>(job.slices.count(), 1)),
                  kernels_for<Key>().lanes);
}

// The transposes read a little past the last slice.
template <class Key>
BlockSorter<Key>::BlockSorter(const Slices& slices, int64_t width, int64_t longest, Scratch& scratch)
    : kernels_(kernels_for<Key>()),
      reader_(slices),
      by_element_(slices.side_by_side()),
      keys_(scratch.take<Key>(width * longest + kKeyPadding)),
      tile_(scratch.take<Key>(tile_rows(longest) * kernels_.lanes)) {}

template <class Key>
void BlockSorter<Key>::pick(Interval slices, Interval elements, Lookahead upcoming, Positions& positions,
                            const Picks<Key>& picks) const {
  const int64_t width = round_up(slices.count, kernels_.lanes);
  if (width != slices.count) std::fill_n(keys_, width * elements.count, 0);  // for the idle lanes
  const Block<Key> block = {.keys = keys_,
                            .slices = slices.count,
                            .slice_pitch = by_element_ ? 1 : elements.count,
                            .length = elements.count,
                            .key_pitch = by_element_ ? width : 1,
                            .has_nan = by_element_
                                           ? reader_.read_by_element(slices, elements, keys_, width)
                                           : reader_.read_by_slice(slices, elements, keys_, elements.count),
                            .upcoming = upcoming};
  kernels_.pick_by_network(block, tile_, positions, picks);
}

template <class Key>
void find_by_network(const Context& context, const Job& job) {
  const int64_t length = job.slices.length();
  const int64_t block_slices = slices_per_block<Key>(job, length);
  const double nanoseconds = static_cast<double>(length * int64_t{sizeof(Key)}) / 4 + 1.0 * job.q_count();
  for_each_chunk(context, {job.slices.count(), nanoseconds, block_slices}, [&](int64_t begin, int64_t end) {
    Scratch scratch;
    const BlockSorter<Key> sorter(job.slices, block_slices, length, scratch);
    Positions positions(job.definition, kUsualNanCounts, scratch);
    const Results<Key> results(job, block_slices, scratch);
    for (int64_t first = begin; first < end; first += block_slices) {
      const Interval slices = {first, std::min(block_slices, end - first)};
      const Interval next = {slices.end(), std::min(block_slices, end - slices.end())};
      sorter.pick(slices, {0, length}, job.slices.lookahead(next, {0, length}), positions, results.picks());
      results.write(job.places, slices);
    }
  });
}

template int64_t slices_per_block<int32_t>(const Job&, int64_t);
template int64_t slices_per_block<int64_t>(const Job&, int64_t);
template int64_t slices_per_block<double>(const Job&, int64_t);
template class BlockSorter<int32_t>;
template class BlockSorter<int64_t>;
template class BlockSorter<double>;
template void find_by_network<int32_t>(const Context&, const Job&);
template void find_by_network<int64_t>(const Context&, const Job&);
template void find_by_network<double>(const Context&, const Job&);

}  // namespace sheaf::quantile
