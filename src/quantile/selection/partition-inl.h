// Parting keys at a bound, in place and by vectors (Bramas, 2017). All of these need two vectors of keys.
//
// Their cost lies in the stores, which are unaligned. So keeping one side takes half the time of keeping
// both.
#if defined(SHEAF_QUANTILE_PARTITION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_PARTITION_INL_H
#undef SHEAF_QUANTILE_PARTITION_INL_H
#else
#define SHEAF_QUANTILE_PARTITION_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/threads/checkpoint.h"
#include "quantile/keys/vectors-inl.h"
#include "quantile/tuning.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// Writes keys up to a bound forwards from `low_end`, and the others backwards from `high_begin`. Both stores
// are of whole vectors, so each end needs a vector of free room.
template <class Key>
struct TwoEnds {
  Key* low_end;
  Key* high_begin;

  HWY_INLINE void put(Vector<Key> keys, hn::Mask<Tag<Key>> high, int64_t count = kLanes<Key>) {
    const int64_t highs = split<Key>(keys, high);
    hn::StoreU(keys, Tag<Key>(), low_end);
    hn::StoreU(keys, Tag<Key>(), high_begin - kLanes<Key>);
    low_end += count - highs;
    high_begin -= highs;
  }

  // As `put`, where the two stores cannot overlap. Without a table of orders, it saves joining the sides.
  HWY_INLINE void put_apart(Vector<Key> keys, hn::Mask<Tag<Key>> high) {
    if constexpr (kLanes<Key> <= 8) return put(keys, high);
    auto high_keys = keys;
    const int64_t highs = compress_to_back<Key>(high_keys, high);
    compress<Key>(keys, hn::Not(high));
    hn::StoreU(keys, Tag<Key>(), low_end);
    hn::StoreU(high_keys, Tag<Key>(), high_begin - kLanes<Key>);
    low_end += kLanes<Key> - highs;
    high_begin -= highs;
  }

  template <bool kAreApart>
  HWY_INLINE void put_vectors(const Key* from, int64_t step, int64_t vectors, Vector<Key> bound) {
    HWY_UNROLL(2)
    for (int64_t v = 0; v < vectors; ++v) {
      const auto keys = hn::LoadU(Tag<Key>(), from + v * step);
      kAreApart ? put_apart(keys, hn::Gt(keys, bound)) : put(keys, hn::Gt(keys, bound));
    }
  }
};

// Setting aside a block from each end makes room there. Reading on at the end with less room then keeps a
// block's worth free at the other.
template <class Key>
int64_t partition(std::span<Key> keys, Key bound) {
  constexpr int64_t kN = kLanes<Key>;
  constexpr int64_t kBlockVectors = 16;  // the choice of an end waits for the counts, so it is made seldom
  const Tag<Key> tag;
  const auto bounds = hn::Set(tag, bound);
  const int64_t odd = std::ssize(keys) % kN;
  const int64_t held = std::min(std::ssize(keys) / kN, 2 * kBlockVectors);

  TwoEnds<Key> ends = {keys.data(), keys.data() + keys.size()};
  const auto odd_keys = hn::LoadU(tag, keys.data());
  Key* unread = ends.low_end + odd;
  Key* unread_end = ends.high_begin;
  HWY_ALIGN Key aside[2 * kBlockVectors * kN];
  for (int64_t v = 0; v < held; v += 2) {
    hn::Store(hn::LoadU(tag, unread), tag, aside + v * kN);
    hn::Store(hn::LoadU(tag, unread_end - kN), tag, aside + (v + 1) * kN);
    unread += kN;
    unread_end -= kN;
  }
  for (int64_t block = 1; unread < unread_end; ++block) {
    if (block % (kMostKeysPerTask / (kBlockVectors * kN)) == 0) checkpoint();
    const int64_t vectors = std::min(kBlockVectors, (unread_end - unread) / kN);
    const bool forwards = unread - ends.low_end <= ends.high_begin - unread_end;
    ends.template put_vectors<true>(forwards ? unread : unread_end - kN, forwards ? kN : -kN, vectors,
                                    bounds);
    unread += forwards ? vectors * kN : 0;
    unread_end -= forwards ? 0 : vectors * kN;
  }
  // After the odd keys the room is whole vectors, so that the last two stores coincide.
  ends.put(odd_keys, hn::And(hn::Gt(odd_keys, bounds), hn::FirstN(tag, odd)), odd);
  ends.template put_vectors<false>(aside, kN, held, bounds);
  return ends.low_end - keys.data();
}

template <class Key>
int64_t count_above(std::span<const Key> keys, Key bound) {
  const Tag<Key> tag;
  const auto bounds = hn::Set(tag, bound);
  const int64_t odd = std::ssize(keys) % kLanes<Key>;
  const auto above = [&](int64_t i) HWY_ATTR { return hn::Gt(hn::LoadU(tag, &keys[i]), bounds); };
  const auto none = hn::Zero(CountTag<Key>());
  auto count = plus_one_if<Key>(hn::And(above(0), hn::FirstN(tag, odd)), none);
  int64_t i = odd;
  for (; i + 4 * kLanes<Key> <= std::ssize(keys); i += 4 * kLanes<Key>) {
    auto sum = none;  // apart from `count`, so that no addition waits for the last round's
    for (int64_t k = 0; k < 4; ++k) sum = plus_one_if<Key>(above(i + k * kLanes<Key>), sum);
    count = hn::Add(count, sum);
  }
  for (; i < std::ssize(keys); i += kLanes<Key>) count = plus_one_if<Key>(above(i), count);
  return total<Key>(count);
}

// Gathers the keys of one side where `partition` would put them, and leaves the other side's places
// undefined.
template <bool kHigh, class Key>
void keep_side(std::span<Key> keys, Key bound) {
  constexpr int64_t kN = kLanes<Key>;
  constexpr int64_t kStep = kHigh ? -kN : kN;
  const Tag<Key> tag;
  const auto bounds = hn::Set(tag, bound);
  const int64_t odd = std::ssize(keys) % kN;
  Key* to = kHigh ? keys.data() + keys.size() - kN : keys.data();
  const auto put = [&](Vector<Key> vector, hn::Mask<Tag<Key>> high) HWY_ATTR {
    const int64_t count = kHigh ? compress_to_back<Key>(vector, high) : compress<Key>(vector, hn::Not(high));
    hn::StoreU(vector, tag, to);
    to += kHigh ? -count : count;
  };
  // The odd keys are the outermost. Their vector overlaps the next, which is loaded before either is stored.
  const Key* from = kHigh ? to - odd : to + odd;
  const auto outer = hn::LoadU(tag, to);
  const auto next = hn::LoadU(tag, from);
  put(outer, kHigh ? hn::AndNot(hn::FirstN(tag, kN - odd), hn::Gt(outer, bounds))
                   : hn::Or(hn::Not(hn::FirstN(tag, odd)), hn::Gt(outer, bounds)));
  put(next, hn::Gt(next, bounds));
  const int64_t vectors = std::ssize(keys) / kN;
  HWY_UNROLL(2)
  for (int64_t v = 1; v < vectors; ++v) {
    const auto vector = hn::LoadU(tag, from + v * kStep);
    put(vector, hn::Gt(vector, bounds));
  }
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
