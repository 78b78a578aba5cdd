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
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2
  // AMD's cores before Zen 3 have this instruction in microcode.
  if (HWY_TARGET < HWY_AVX2 || !(__builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h")))
    return _pdep_u64(~uint64_t{0} << count, word);
#endif
  // Bisects for the longest low part that has no more than `count` of them.
  int length = 0;
  for (int half = 32; half > 0; half /= 2) {
    length += std::popcount(word << (64 - length - half)) <= count ? half : 0;
  }
  return word >> length << length;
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

// `kIsSteady` promises that a number enters and another leaves at each step.
template <bool kIsSteady, class Key>
HWY_INLINE void slide_over(RankedWindow<Key>& given, Interval places, Positions& positions,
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

  bool has_result = true;
  const Position* position = kIsSteady ? positions.among(window.length()) : nullptr;
  for (int64_t step = 0; step < places.count; ++step) {
    const int64_t entering = places.first + step + window.after;
    const int64_t leaving = places.first + step - window.before - 1;
    const bool enters = kIsSteady || entering < ranked.length;
    const bool leaves = kIsSteady || leaving >= 0;
    const int64_t entered_word = enters ? ranked.members.insert(ranked.ranks[entering]) : kNoWord;
    const int64_t left_word = leaves ? ranked.members.erase(ranked.ranks[leaving]) : kNoWord;
    if constexpr (!kIsSteady) {
      if (ranked.has_nan && enters) ranked.nans += marks_nan(ranked.keys[entering]) ? 1 : 0;
      if (ranked.has_nan && leaves) ranked.nans -= marks_nan(ranked.keys[leaving]) ? 1 : 0;
      const int64_t present = std::min(entering, ranked.length - 1) - std::max<int64_t>(leaving, -1);
      const int64_t numbers = definition.numbers(present, ranked.nans);
      has_result = numbers >= window.min_count;
      if (has_result) position = positions.among(numbers);
      if (!has_result) picks.set_nan(step);
    }

    for (int64_t q = 0; q < picks.q_count; ++q) {
      auto cursor = ranked.cursors[q];
      cursor.below += int64_t{entered_word < cursor.word} - int64_t{left_word < cursor.word};
      if (has_result) {
        const Position its = position[q];
        uint64_t bits = seek(ranked.members, cursor, its.lower);
        int64_t word = cursor.word;
        const Key lower = key_at(word, bits);
        bits &= bits - (its.upper - its.lower);
        if (HWY_UNLIKELY(bits == 0)) bits = ranked.members.word(word = ranked.members.next_word(word));
        picks.set(q, step, lower, key_at(word, bits), its.fraction);
      }
      ranked.cursors[q] = cursor;
    }
  }
  given.nans = ranked.nans;
}

template <class Key>
void slide_ranked(RankedWindow<Key>& ranked, Interval places, Positions& positions, const Picks<Key>& picks) {
  const Window& window = ranked.window;
  if (ranked.has_nan || window.length() < window.min_count || places.first <= window.before ||
      places.end() + window.after > ranked.length) {
    return slide_over<false>(ranked, places, positions, picks);
  }
  slide_over<true>(ranked, places, positions, picks);
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
