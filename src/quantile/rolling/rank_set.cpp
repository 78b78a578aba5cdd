#include "quantile/rolling/rank_set.h"

#include <algorithm>
#include <bit>

#include "core/integer.h"

namespace sheaf::quantile {

RankSet::RankSet(int64_t size, Scratch& scratch) : levels_(scratch.take<uint64_t*>(kLevels + 1)) {
  int64_t words = ceil_div(size, kWordBits);
  words_ = scratch.take<uint64_t>(2 * words + kLevels);
  levels_[0] = words_ + words;
  for (int level = 0; level < kLevels; ++level) {
    words = ceil_div(words, kWordBits);
    levels_[level + 1] = levels_[level] + words;
  }
}

void RankSet::clear() { std::fill(words_, levels_[kLevels], 0); }

void RankSet::flip_above(uint64_t* const* levels, int64_t index) {
  for (int level = 0; level < kLevels; ++level, index /= kWordBits) {
    uint64_t& word = levels[level][index / kWordBits];
    word ^= bit(index);
    if ((word & ~bit(index)) != 0) return;
  }
}

int64_t RankSet::search_up(uint64_t* const* levels, int64_t index) {
  const int64_t parent = index / kWordBits;
  const uint64_t above = (*levels)[parent] & (-bit(index) << 1);
  if (above != 0) return parent * kWordBits + std::countr_zero(above);
  const int64_t next = search_up(levels + 1, parent);
  return next * kWordBits + std::countr_zero((*levels)[next]);
}

int64_t RankSet::search_down(uint64_t* const* levels, int64_t index) {
  const int64_t parent = index / kWordBits;
  const uint64_t below = (*levels)[parent] & (bit(index) - 1);
  if (below != 0) return (parent + 1) * kWordBits - 1 - std::countl_zero(below);
  const int64_t previous = search_down(levels + 1, parent);
  return (previous + 1) * kWordBits - 1 - std::countl_zero((*levels)[previous]);
}

}  // namespace sheaf::quantile
