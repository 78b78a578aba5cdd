// A set of ranks, as bits.
#pragma once

#include <cstdint>

#include "core/memory/scratch.h"

namespace sheaf::quantile {

// Above the words of the ranks stands a tree, whose bits tell which words of the level below are not 0. So
// crossing any gap takes time logarithmic in the size. Copies share the bits.
class RankSet {
 public:
  static constexpr int64_t kWordBits = 64;

  // For ranks below `size`, which is at most 2^32.
  RankSet(int64_t size, Scratch& scratch);

  void clear();

  uint64_t word(int64_t index) const { return words_[index]; }

  // Both return the index of the rank's word.
  int64_t insert(uint32_t rank) {
    const int64_t index = rank / kWordBits;
    if (words_[index] == 0) flip_above(levels_, index);
    words_[index] |= bit(rank);
    return index;
  }

  int64_t erase(uint32_t rank) {
    const int64_t index = rank / kWordBits;
    words_[index] &= ~bit(rank);
    if (words_[index] == 0) flip_above(levels_, index);
    return index;
  }

  // The nearest word that is not 0, on one side. There must be one.
  int64_t next_word(int64_t index) const {
    return words_[index + 1] != 0 ? index + 1 : search_up(levels_, index);
  }
  int64_t previous_word(int64_t index) const {
    return words_[index - 1] != 0 ? index - 1 : search_down(levels_, index);
  }

 private:
  static constexpr int kLevels = 5;  // above the words: 64^5 words hold more than 2^32 ranks

  static uint64_t bit(uint64_t index) { return uint64_t{1} << index % kWordBits; }

  // For a word that becomes 0, or ceases to be.
  static void flip_above(uint64_t* const* levels, int64_t index);
  static int64_t search_up(uint64_t* const* levels, int64_t index);
  static int64_t search_down(uint64_t* const* levels, int64_t index);

  uint64_t* words_;
  uint64_t** levels_;  // and the end of the last
};

}  // namespace sheaf::quantile
