// Short slices: reads a block of them as keys, and sorts one in each lane.
#pragma once

#include <cstdint>

#include "core/context.h"
#include "core/memory/scratch.h"
#include "quantile/job.h"
#include "quantile/slices/reader.h"

namespace sheaf::quantile {

// How many slices to take at a time, for this many elements of each: a multiple of the lanes.
template <class Key>
int64_t slices_per_block(const Job& job, int64_t length);

// One thread's scratch for blocks.
template <class Key>
class BlockSorter {
 public:
  // For blocks of up to `width` slices, a multiple of the lanes.
  BlockSorter(const Slices& slices, int64_t width, int64_t longest, Scratch& scratch);

  // The quantiles of these elements of each slice. `picks` has room for whole vectors of slices.
  void pick(Interval slices, Interval elements, Lookahead upcoming, Positions& positions,
            const Picks<Key>& picks) const;

 private:
  const Kernels<Key>& kernels_;
  KeyReader<Key> reader_;
  bool by_element_;
  Key* keys_;
  Key* tile_;
};

template <class Key>
void find_by_network(const Context& context, const Job& job);

}  // namespace sheaf::quantile
