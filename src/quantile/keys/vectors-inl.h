// Vectors of keys: what the kernels need beyond Highway's operations.
#if defined(SHEAF_QUANTILE_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_VECTORS_INL_H
#undef SHEAF_QUANTILE_VECTORS_INL_H
#else
#define SHEAF_QUANTILE_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "quantile/keys/keys.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = sheaf::simd::HWY_NAMESPACE;

template <class Key>
using Tag = hn::ScalableTag<Key>;
template <class Key>
using Vector = hn::Vec<Tag<Key>>;
template <class Key>
constexpr int64_t kLanes = HWY_LANES(Key);

// Counters in lanes as wide as the keys.
template <class Key>
using CountTag = hn::RebindToSigned<Tag<Key>>;
template <class Key>
using Counts = hn::Vec<CountTag<Key>>;

// -1 in the lanes of the mask, else 0.
template <class Key>
HWY_INLINE Counts<Key> minus_one_if(hn::Mask<Tag<Key>> mask) {
  return hn::BitCast(CountTag<Key>(), hn::VecFromMask(Tag<Key>(), mask));
}

// Adds 1 in the lanes of the mask: in one operation, whether masks are vectors or registers of their own.
template <class Key>
HWY_INLINE Counts<Key> plus_one_if(hn::Mask<Tag<Key>> mask, Counts<Key> counts) {
  const CountTag<Key> tag;
  if constexpr (sizeof(mask) < sizeof(counts)) {
    return hn::IfThenElse(hn::RebindMask(tag, mask), hn::Add(counts, hn::Set(tag, 1)), counts);
  } else {
    return hn::Sub(counts, minus_one_if<Key>(mask));
  }
}

template <class Key>
HWY_INLINE int64_t total(Counts<Key> counts) {
  return hn::GetLane(hn::SumOfLanes(CountTag<Key>(), counts));
}

// Turns the marks of NaN into kHighest, and adds them to `nans`.
template <class Key>
HWY_INLINE Vector<Key> without_nans(Vector<Key> keys, Counts<Key>& nans) {
  const auto highest = hn::Set(Tag<Key>(), kHighest<Key>);
  if constexpr (std::is_integral_v<Key>) {
    nans = hn::Sub(nans, minus_one_if<Key>(hn::Eq(keys, highest)));
    return keys;
  } else {
    nans = hn::Sub(nans, minus_one_if<Key>(hn::IsNaN(keys)));
    return hn::IfThenElse(hn::IsNaN(keys), highest, keys);
  }
}

// For each mask, the order of 32-bit words that puts its lanes last. (GCC copies the table of Highway 1.0's
// Compress to the stack on every call.)
template <int kLaneCount, int kWordsPerLane>
alignas(64) constexpr auto kSplitOrders = [] {
  std::array<int32_t, (size_t{1} << kLaneCount) * kLaneCount * kWordsPerLane> words{};
  size_t next = 0;
  for (int mask = 0; mask < 1 << kLaneCount; ++mask) {
    for (int side = 0; side < 2; ++side) {
      for (int word = 0; word < kLaneCount * kWordsPerLane; ++word) {
        if ((mask >> word / kWordsPerLane & 1) == side) words[next++] = word;
      }
    }
  }
  return words;
}();

// Whether one instruction moves the lanes of a mask to the front. Otherwise a table of orders does.
constexpr bool kHasCompress = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3;

// Highway's Compress zeroes the spare lanes. On AMD's cores that form waits for whatever its destination last
// held, which halves the speed of selection.
template <class V, class M>
HWY_INLINE V native_compress(V keys, [[maybe_unused]] M kept) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  using Key = hn::TFromV<V>;
  if constexpr (sizeof(Key) == 4) {
    keys.raw = _mm512_mask_compress_epi32(keys.raw, kept.raw, keys.raw);
  } else if constexpr (std::is_integral_v<Key>) {
    keys.raw = _mm512_mask_compress_epi64(keys.raw, kept.raw, keys.raw);
  } else {
    keys.raw = _mm512_mask_compress_pd(keys.raw, kept.raw, keys.raw);
  }
#endif
  return keys;
}

// Moves the lanes whose bit in the mask differs from that in `flipped` behind the others. Returns the mask's
// bits.
template <class Key>
HWY_INLINE uint64_t split_by_table(Vector<Key>& keys, hn::Mask<Tag<Key>> mask, uint64_t flipped) {
  constexpr int kWordsPerLane = sizeof(Key) / 4;
  const Tag<Key> tag;
  const hn::Repartition<int32_t, Tag<Key>> words;
  uint8_t bits[8];
  hn::StoreMaskBits(tag, mask, bits);
  const int32_t* order =
      &kSplitOrders<kLanes<Key>, kWordsPerLane>[(bits[0] ^ flipped) * kLanes<Key> * kWordsPerLane];
  keys = hn::BitCast(tag, hn::TableLookupLanes(hn::BitCast(words, keys), hn::SetTableIndices(words, order)));
  return bits[0];
}

// Moves the lanes of `last` behind the others, which keep their order. Returns how many are behind.
template <class Key>
HWY_INLINE int64_t split(Vector<Key>& keys, hn::Mask<Tag<Key>> last) {
  const Tag<Key> tag;
  if constexpr (kLanes<Key> == 1) {
    return static_cast<int64_t>(hn::CountTrue(tag, last));
  } else if constexpr (kLanes<Key> > 8) {
    const size_t behind = hn::CountTrue(tag, last);
    keys = hn::IfThenElse(hn::FirstN(tag, kLanes<Key> - behind), native_compress(keys, hn::Not(last)),
                          hn::Reverse(tag, native_compress(keys, last)));
    return static_cast<int64_t>(behind);
  } else {
    return std::popcount(split_by_table<Key>(keys, last, 0));
  }
}

// Moves the lanes of `kept` to the front, in their order, and counts them. The other lanes may hold anything.
template <class Key>
HWY_INLINE int64_t compress(Vector<Key>& keys, hn::Mask<Tag<Key>> kept) {
  if constexpr (kHasCompress || kLanes<Key> == 1) {
    keys = native_compress(keys, kept);
    return static_cast<int64_t>(hn::CountTrue(Tag<Key>(), kept));
  } else {
    return std::popcount(split_by_table<Key>(keys, kept, (1 << kLanes<Key>)-1));
  }
}

// As `compress`, but to the back, and in any order.
template <class Key>
HWY_INLINE int64_t compress_to_back(Vector<Key>& keys, hn::Mask<Tag<Key>> kept) {
  if constexpr (kHasCompress) {
    const int64_t count = compress<Key>(keys, kept);
    keys = hn::Reverse(Tag<Key>(), keys);
    return count;
  } else {
    return split<Key>(keys, kept);
  }
}

// Loads cross the 16-byte blocks of a vector for free, which leaves one small transpose inside each block.
// A row of `from` for each lane; column j goes to the vector at `place_of(j)`.
template <class Key, class PlaceOf>
HWY_INLINE void transpose_lanes(const Key* from, int64_t from_pitch, int64_t columns,
                                const PlaceOf& place_of) {
  constexpr int kSide = simd::kBlockLanes<Key>;
  const Tag<Key> tag;
  const int64_t last_column = std::max<int64_t>(columns - kSide, 0);  // the last block overlaps
  for (int64_t next = 0; next < columns; next += kSide) {
    const int64_t column = std::min(next, last_column);
    Vector<Key> v[kSide];
    for (int64_t i = 0; i < kSide; ++i) {
      v[i] = simd::load_blocks(tag, from + i * from_pitch + column, kSide * from_pitch);
    }
    simd::transpose_blocks(tag, v);
    for (int64_t i = 0; i < kSide; ++i) hn::StoreU(v[i], tag, place_of(column + i));
  }
}

template <class Key>
void transpose(const Key* from, int64_t from_pitch, int64_t rows, int64_t columns, Key* to,
               int64_t to_pitch) {
  for (int64_t row = 0; row < rows; row += kLanes<Key>) {
    transpose_lanes(from + row * from_pitch, from_pitch, columns,
                    [=](int64_t column) { return to + column * to_pitch + row; });
  }
}

template <class Key>
void transpose_to_places(const Key* from, int64_t from_pitch, std::span<const int32_t> places, Key* to) {
  transpose_lanes(from, from_pitch, std::ssize(places),
                  [=](int64_t column) { return to + places[column] * kLanes<Key>; });
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
