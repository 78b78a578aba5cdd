// Sorts one slice in each lane, with Batcher's networks ("Sorting networks and their applications", 1968).
//
// A tile has one row, a vector, for each position in the slices. Runs of 16 or 32 rows are sorted in
// registers by odd-even merging, then joined by bitonic merges, three or four stages to each pass over
// memory. Every comparator puts the smaller key in the lower row, so the padding stays at the top and is
// mostly passed over.
#if defined(SHEAF_QUANTILE_NETWORK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_NETWORK_INL_H
#undef SHEAF_QUANTILE_NETWORK_INL_H
#else
#define SHEAF_QUANTILE_NETWORK_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "core/integer.h"
#include "core/sorting_network.h"
#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"
#include "quantile/network/picks-inl.h"
#include "quantile/tuning.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// The rows that are sorted in registers. AVX-512 has 32 of those.
constexpr int kRunRows = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3 ? 32 : 16;

struct Network {
  std::array<int64_t, 192> low{}, high{};
  size_t size = 0;

  constexpr void add(int64_t low_row, int64_t high_row) {
    low[size] = low_row;
    high[size++] = high_row;
  }
};

constexpr Network merge_exchange(int rows) {
  Network network;
  for_each_comparator(rows, [&](int64_t low, int64_t high) { network.add(low, high); });
  return network;
}

// Sorts a bitonic sequence or, if `mirrored`, merges two ascending halves.
constexpr Network bitonic_merge(int rows, bool mirrored) {
  Network network;
  for (int gap = rows / 2; gap >= 1; gap /= 2) {
    for (int row = 0; row < rows; ++row) {
      if ((row & gap) == 0) network.add(row, mirrored && gap == rows / 2 ? rows - 1 - row : row + gap);
    }
  }
  return network;
}

template <int kRows>
constexpr Network kSort = merge_exchange(kRows);
template <int kRows, bool kMirrored>
constexpr Network kMerge = bitonic_merge(kRows, kMirrored);

// AVX-512 has few units for the minimum or maximum of 64-bit keys. So every other comparator finds the
// greater key by one logical operation.
template <size_t kIndex, class V>
HWY_INLINE void compare_exchange(V& low, V& high) {
  constexpr bool kByXor = simd::kIsAvx512 && sizeof(hn::TFromV<V>) == 8 && kIndex % 2 == 1;
  // Of +0 and -0 a maximum may give one twice, which no result can show unless the slice holds both.
  const V smaller = hn::Min(low, high);
  high = kByXor ? hn::Xor3(high, low, smaller) : hn::Max(low, high);
  low = smaller;
}

template <const Network& kNetwork, class V, size_t... kIndices>
HWY_INLINE void apply(V* rows, std::index_sequence<kIndices...> /*indices*/) {
  (compare_exchange<kIndices>(rows[kNetwork.low[kIndices]], rows[kNetwork.high[kIndices]]), ...);
}

// Runs a network on rows `stride` keys apart: the first half of them from `lower`, the rest from `upper`.
template <const Network& kNetwork, int kRows, class Key>
HWY_INLINE void apply_in_registers(Key* lower, Key* upper, int64_t stride) {
  constexpr int kHalf = kRows / 2;
  const Tag<Key> tag;
  Vector<Key> rows[kRows];
  HWY_UNROLL(16)
  for (int i = 0; i < kHalf; ++i) {
    rows[i] = hn::Load(tag, lower + i * stride);
    rows[kHalf + i] = hn::Load(tag, upper + i * stride);
  }
  apply<kNetwork>(rows, std::make_index_sequence<kNetwork.size>());
  HWY_UNROLL(16)
  for (int i = 0; i < kHalf; ++i) {
    hn::Store(rows[i], tag, lower + i * stride);
    hn::Store(rows[kHalf + i], tag, upper + i * stride);
  }
}

template <int kRows, class Key>
HWY_NOINLINE void sort_run(Key* tile) {
  apply_in_registers<kSort<kRows>, kRows>(tile, tile + kRows / 2 * kLanes<Key>, kLanes<Key>);
}

// The first log2(kParts) stages of a bitonic merge of `size` rows. They leave kParts bitonic parts, in order.
template <int kParts, bool kMirrored, class Key>
HWY_INLINE void merge_stages(Key* tile, int64_t size) {
  const int64_t part = size / kParts * kLanes<Key>;
  Key* upper = tile + kParts / 2 * part;
  for (int64_t row = 0; row < part; row += kLanes<Key>) {
    apply_in_registers<kMerge<kParts, kMirrored>, kParts>(
        tile + row, upper + (kMirrored ? part - kLanes<Key> - row : row), part);
  }
}

// Which rows of a tile will be read, in 64 equal segments.
class NeededRows {
 public:
  explicit NeededRows(int64_t rows)
      : shift_(std::max(std::countr_zero(static_cast<uint64_t>(rows)) - 6, 0)) {}

  void add(int64_t first, int64_t last) { segments_ |= segments(first, last); }
  bool any_of(int64_t first, int64_t last) const { return (segments_ & segments(first, last)) != 0; }

 private:
  uint64_t segments(int64_t first, int64_t last) const {
    constexpr uint64_t kAll = ~uint64_t{0};
    return kAll << (first >> shift_) & kAll >> (63 - (last >> shift_));
  }

  int shift_;
  uint64_t segments_ = 0;
};

// Sorts each bitonic part of `size` rows, a power of 8, that begins within `length` rows.
template <class Key>
void sort_bitonic_parts(Key* tile, int64_t size, int64_t length) {
  if (size == 8) {
    for (int64_t row = 0; row < length; row += 8) merge_stages<8, false>(tile + row * kLanes<Key>, 8);
    return;
  }
  for (int64_t row = 0; row < length; row += size) {
    merge_stages<8, false>(tile + row * kLanes<Key>, size);
    sort_bitonic_parts(tile + row * kLanes<Key>, size / 8, std::min(size, length - row));
  }
}

// As sort_bitonic_parts for the rows from `begin` to `end`, but passes over the parts that nobody will read.
template <class Key>
void sort_needed_parts(Key* tile, int64_t size, int64_t begin, int64_t end, const NeededRows& needed) {
  for (int64_t row = begin; row < end; row += size) {
    if (!needed.any_of(row, row + size - 1)) continue;
    merge_stages<8, false>(tile + row * kLanes<Key>, size);
    if (size > 8) sort_needed_parts(tile, size / 8, row, std::min(row + size, end), needed);
  }
}

// Sorts the first `length` rows: all of them, or as far as `needed` asks. The rest, up to tile_rows(length),
// hold kHighest.
template <class Key>
void sort_tile(Key* tile, int64_t length, Lookahead& lookahead, const NeededRows* needed = nullptr) {
  if (length <= kRunRows) lookahead.fetch(length * sizeof(Vector<Key>));
  if (length <= 4) return sort_run<4>(tile);
  if (length <= 8) return sort_run<8>(tile);
  if (length <= 10) return sort_run<10>(tile);
  if (length <= 12) return sort_run<12>(tile);
  if (length <= 16) return sort_run<16>(tile);
  if constexpr (kRunRows == 32) {
    if (length <= 24) return sort_run<24>(tile);
    if (length <= 32) return sort_run<32>(tile);
  }
  const int64_t size = tile_rows(length);
  sort_tile(tile, size / 2, lookahead);
  sort_tile(tile + size / 2 * kLanes<Key>, length - size / 2, lookahead);
  // The first pass takes as many stages as leave a multiple of three.
  const int stages = 2 + (std::countr_zero(static_cast<uint64_t>(size)) + 1) % 3;
  if (stages == 2) merge_stages<4, true>(tile, size);
  if (stages == 3) merge_stages<8, true>(tile, size);
  if (stages == 4) merge_stages<16, true>(tile, size);
  if (needed != nullptr) return sort_needed_parts(tile, size >> stages, 0, length, *needed);
  sort_bitonic_parts(tile, size >> stages, length);
}

// Fills the tile with the slices from `first` on. Returns each one's count of NaN.
template <class Key>
HWY_INLINE Counts<Key> load_tile(const Block<Key>& block, int64_t first, Key* tile) {
  const Tag<Key> tag;
  const Key* from = block.keys + first * block.slice_pitch;
  int64_t pitch = block.key_pitch;
  if (block.slice_pitch != 1) {
    transpose(from, block.slice_pitch, kLanes<Key>, block.length, tile, kLanes<Key>);
    for (int64_t row = block.length; row < 4; ++row) {
      hn::Store(hn::Set(tag, kHighest<Key>), tag, tile + row * kLanes<Key>);
    }
    from = tile;
    pitch = kLanes<Key>;
  }
  auto nans = hn::Zero(CountTag<Key>());
  if (block.has_nan) {
    for (int64_t row = 0; row < block.length; ++row) {
      hn::Store(without_nans<Key>(hn::LoadU(tag, from + row * pitch), nans), tag, tile + row * kLanes<Key>);
    }
  } else if (from != tile) {
    for (int64_t row = 0; row < block.length; ++row) {
      hn::Store(hn::LoadU(tag, from + row * pitch), tag, tile + row * kLanes<Key>);
    }
  }
  return nans;
}

// Ranks never fall as a slice gains numbers, so the lanes with the fewest and the most bound the others.
template <class Count, size_t kCount>
NeededRows needed_rows(int64_t length, const Count (&numbers)[kCount], Positions& positions) {
  const int64_t fewest = std::ranges::min(numbers);
  const int64_t most = std::ranges::max(numbers);
  NeededRows needed(tile_rows(length));
  for (int64_t q = 0; q < positions.definition().q_count(); ++q) {
    const int64_t first = positions.among(fewest)[q].lower;
    needed.add(first, positions.among(most)[q].upper);
  }
  return needed;
}

// The key of this rank among two sorted runs of rows. Of all the ways to take rank + 1 keys from their
// fronts, the right one has the least greatest key.
template <class Key>
HWY_INLINE Vector<Key> key_of_rank(const Key* tile, int64_t first_run, int64_t length, int64_t rank) {
  const Tag<Key> tag;
  const auto row = [&](int64_t i) HWY_ATTR { return hn::Load(tag, tile + i * kLanes<Key>); };
  const int64_t second_run = length - first_run;
  auto key = hn::Set(tag, kHighest<Key>);
  if (rank < first_run) key = row(rank);
  if (rank < second_run) key = hn::Min(key, row(first_run + rank));
  for (int64_t j = std::max<int64_t>(rank - first_run, 0); j < std::min(rank, second_run); ++j)
    key = hn::Min(key, hn::Max(row(rank - 1 - j), row(first_run + j)));
  return key;
}

// For a few q and no NaN: leaves out the last merge, and sets just the rows that will be read.
template <class Key>
HWY_NOINLINE void sort_and_look_up(Key* tile, int64_t length, Positions& positions, Lookahead& upcoming) {
  const int64_t half = tile_rows(length) / 2;
  const int64_t q_count = positions.definition().q_count();
  const auto* wanted = &positions.among(length)[0];
  sort_tile(tile, half, upcoming);
  sort_tile(tile + half * kLanes<Key>, length - half, upcoming);
  Vector<Key> found[kMostLookedUpQ][2];
  for (int64_t q = 0; q < q_count; ++q) {
    found[q][0] = found[q][1] = key_of_rank(tile, half, length, wanted[q].lower);
    if (wanted[q].upper != wanted[q].lower) found[q][1] = key_of_rank(tile, half, length, wanted[q].upper);
  }
  for (int64_t q = 0; q < q_count; ++q) {
    hn::Store(found[q][0], Tag<Key>(), tile + wanted[q].lower * kLanes<Key>);
    hn::Store(found[q][1], Tag<Key>(), tile + wanted[q].upper * kLanes<Key>);
  }
}

// Sorts as much of the tile as the quantiles of these counts of numbers need.
template <class Key>
HWY_INLINE void sort_for_picks(Key* tile, int64_t length, Counts<Key> numbers, Positions& positions,
                               Lookahead& upcoming) {
  const auto lengths = hn::Set(CountTag<Key>(), static_cast<hn::TFromD<CountTag<Key>>>(length));
  if (length > kRunRows && looking_up_pays(length, tile_rows(length), positions.definition().q_count()) &&
      hn::AllTrue(CountTag<Key>(), hn::Eq(numbers, lengths))) {
    return sort_and_look_up(tile, length, positions, upcoming);
  }
  if (length < kLeastPrunedRowsPerQ * positions.definition().q_count())
    return sort_tile(tile, length, upcoming);
  hn::TFromD<CountTag<Key>> each[kLanes<Key>];
  hn::StoreU(numbers, CountTag<Key>(), each);
  const NeededRows needed = needed_rows(length, each, positions);
  sort_tile(tile, length, upcoming, &needed);
}

// Definition::numbers for each lane.
template <class Key>
HWY_INLINE Counts<Key> numbers_among(Counts<Key> lengths, Counts<Key> nans, const Definition& definition) {
  if (definition.skip_nan) return hn::Sub(lengths, nans);
  return hn::IfThenElseZero(hn::Eq(nans, hn::Zero(CountTag<Key>())), lengths);
}

template <class Key>
HWY_INLINE void pad_tile(Key* tile, int64_t length) {
  std::fill(tile + length * kLanes<Key>, tile + tile_rows(length) * kLanes<Key>, kHighest<Key>);
}

template <class Key>
void pick_by_network(const Block<Key>& given_block, Key* tile, Positions& positions,
                     const Picks<Key>& given_picks) {
  // Copies, which the stores of vectors cannot alias.
  const Block<Key> block = given_block;
  const Picks<Key> picks = given_picks;
  const auto lengths = hn::Set(CountTag<Key>(), static_cast<hn::TFromD<CountTag<Key>>>(block.length));

  pad_tile(tile, block.length);
  for (int64_t first = 0; first < block.slices; first += kLanes<Key>) {
    const auto numbers = numbers_among<Key>(lengths, load_tile(block, first, tile), positions.definition());
    sort_for_picks(tile, block.length, numbers, positions, block.upcoming);
    pick_from_tile(tile, numbers, positions, picks.from(first));
  }
}

template <class Key>
void sort_lanes(const Key* keys, int64_t pitch, int64_t length, Key* tile) {
  Lookahead nothing;
  pad_tile(tile, length);
  load_tile<Key>({keys, kLanes<Key>, 1, length, pitch, false, nothing}, 0, tile);
  sort_tile(tile, length, nothing);
}

template <class Key>
void pick_ragged(const RaggedBlock<Key>& given_block, Key* tile, Positions& positions,
                 const Picks<Key>& given_picks) {
  const RaggedBlock<Key> block = given_block;
  const Picks<Key> picks = given_picks;
  using Count = hn::TFromD<CountTag<Key>>;
  const Tag<Key> tag;
  const CountTag<Key> count_tag;

  // Idle lanes repeat the first slice's length, and hold anything.
  Count counts[kLanes<Key>];
  std::fill_n(counts, kLanes<Key>, block.slices[0].length);
  int64_t longest = 0;
  int64_t shortest = counts[0];
  for (size_t lane = 0; lane < block.slices.size(); ++lane) {
    longest = std::max<int64_t>(longest, counts[lane] = block.slices[lane].length);
    shortest = std::min<int64_t>(shortest, counts[lane]);
  }
  const int64_t pitch = round_up(longest, kLanes<Key>);
  for (size_t lane = 0; lane < block.slices.size(); ++lane) {
    const RaggedSlice slice = block.slices[lane];
    for (int64_t i = 0; i < slice.length; i += kLanes<Key>) {
      hn::Store(hn::LoadU(tag, block.keys + slice.first + i), tag, block.rows + lane * pitch + i);
    }
  }
  transpose(block.rows, pitch, kLanes<Key>, longest, tile, kLanes<Key>);

  const auto lengths = hn::LoadU(count_tag, counts);
  auto nans = hn::Zero(count_tag);
  for (int64_t row = block.has_nan ? 0 : shortest; row < longest; ++row) {
    const auto exists = hn::RebindMask(tag, hn::Lt(hn::Set(count_tag, static_cast<Count>(row)), lengths));
    auto keys = hn::Load(tag, tile + row * kLanes<Key>);
    if (block.has_nan) keys = without_nans<Key>(hn::IfThenElseZero(exists, keys), nans);
    hn::Store(hn::IfThenElse(exists, keys, hn::Set(tag, kHighest<Key>)), tag, tile + row * kLanes<Key>);
  }
  pad_tile(tile, longest);

  const auto numbers = numbers_among<Key>(lengths, nans, positions.definition());
  Lookahead nothing;
  sort_for_picks(tile, longest, numbers, positions, nothing);
  hn::StoreU(numbers, count_tag, counts);
  for (size_t lane = 0; lane < block.slices.size(); ++lane) {
    pick_lane(tile + lane, positions.among(counts[lane]), picks, block.slices[lane].pick);
  }
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
