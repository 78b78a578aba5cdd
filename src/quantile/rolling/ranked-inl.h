// Moves a window over ranked keys. Its members are bits in the order of the keys, and each q follows its own.
#if defined(SHEAF_QUANTILE_RANKED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_RANKED_INL_H
#undef SHEAF_QUANTILE_RANKED_INL_H
#else
#define SHEAF_QUANTILE_RANKED_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "quantile/rolling/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// The word without its lowest `count` set bits. It has more than that.
HWY_INLINE uint64_t without_lowest_bits(uint64_t word, int64_t count) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3
  return _pdep_u64(~uint64_t{0} << count, word);  // microcoded on some CPUs that have only AVX2
#else
  // Bisects for the longest low part that has no more than `count` of them.
  int length = 0;
  for (int half = 32; half > 0; half /= 2) {
    length += std::popcount(word << (64 - length - half)) <= count ? half : 0;
  }
  return word >> length << length;
#endif
}

// Moves the cursor to the word of the member that has `rank` smaller ones. Returns that word's bits from the
// member on.
template <class Cursor>
HWY_INLINE uint64_t seek(const RankSet& members, Cursor& cursor, int64_t rank) {
  while (HWY_UNLIKELY(rank < cursor.below)) {
    cursor.word = members.previous_word(cursor.word);
    cursor.below -= std::popcount(members.word(cursor.word));
  }
  while (HWY_UNLIKELY(rank >= cursor.below + std::popcount(members.word(cursor.word)))) {
    cursor.below += std::popcount(members.word(cursor.word));
    cursor.word = members.next_word(cursor.word);
  }
  return without_lowest_bits(members.word(cursor.word), rank - cursor.below);
}

template <class Key>
void slide_ranked(RankedWindow<Key>& given, Interval places, Positions& positions,
                  const Picks<Key>& given_picks) {
  // Copies, which the stores cannot alias.
  RankedWindow<Key> ranked = given;
  const Picks<Key> picks = given_picks;
  const Window window = ranked.window;
  const Definition definition = positions.definition();
  constexpr int64_t kNoWord = std::numeric_limits<int64_t>::max();
  const auto key_at = [&](int64_t word, uint64_t bits) {
    return ranked
        .keys[static_cast<uint32_t>(ranked.order[word * RankSet::kWordBits + std::countr_zero(bits)])];
  };

  for (int64_t step = 0; step < places.count; ++step) {
    const int64_t entering = places.first + step + window.after;
    const int64_t leaving = places.first + step - window.before - 1;
    int64_t entered_word = kNoWord;
    int64_t left_word = kNoWord;
    if (entering < ranked.length) {
      entered_word = ranked.members.insert(ranked.ranks[entering]);
      if (ranked.has_nan) ranked.nans += marks_nan(ranked.keys[entering]) ? 1 : 0;
    }
    if (leaving >= 0) {
      left_word = ranked.members.erase(ranked.ranks[leaving]);
      if (ranked.has_nan) ranked.nans -= marks_nan(ranked.keys[leaving]) ? 1 : 0;
    }
    const int64_t present = std::min(entering, ranked.length - 1) - std::max<int64_t>(leaving, -1);
    const int64_t numbers = definition.numbers(present, ranked.nans);
    const bool has_result = numbers >= window.min_count;
    const Position* position = positions.among(has_result ? numbers : 0);

    for (int64_t q = 0; q < picks.q_count; ++q) {
      auto& cursor = ranked.cursors[q];
      cursor.below += int64_t{entered_word < cursor.word} - int64_t{left_word < cursor.word};
      if (!has_result) {
        picks.set(q, step, 0, 0, position[q].fraction);
        continue;
      }
      int64_t word = 0;
      uint64_t bits = seek(ranked.members, cursor, position[q].lower);
      const Key lower = key_at(word = cursor.word, bits);
      bits &= bits - (position[q].upper - position[q].lower);
      if (HWY_UNLIKELY(bits == 0)) bits = ranked.members.word(word = ranked.members.next_word(word));
      picks.set(q, step, lower, key_at(word, bits), position[q].fraction);
    }
  }
  given.nans = ranked.nans;
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
