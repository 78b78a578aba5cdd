// The two passes of quantile/bins/bins.cpp: one that counts keys into bins, and one that finds the keys of a
// few.
#if defined(SHEAF_QUANTILE_BINS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_BINS_INL_H
#undef SHEAF_QUANTILE_BINS_INL_H
#else
#define SHEAF_QUANTILE_BINS_INL_H
#endif

#include <bit>
#include <cstdint>
#include <span>

#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

template <class Key>
HWY_INLINE Vector<double> as_doubles(Vector<Key> keys) {
  if constexpr (std::is_integral_v<Key>) {
    return hn::ConvertTo(Tag<double>(), keys);
  } else {
    return keys;
  }
}

// Vectors work out which counter each key belongs to, and a plain loop then counts.
template <WideKey Key>
void count_bins(const Binning& binning, std::span<const Key> keys, uint8_t* __restrict bins,
                int32_t* __restrict counters, Lookahead& upcoming) {
  constexpr int64_t kBatch = 256;  // short, so that the two loops overlap
  const Tag<double> tag;
  const hn::Rebind<int32_t, decltype(tag)> places_tag;
  const int64_t period = binning.period;
  Lookahead lookahead = upcoming;
  int64_t column = 0;
  for (int64_t done = 0; done < std::ssize(keys); done += kBatch) {
    const int64_t count = std::min(kBatch, std::ssize(keys) - done);
    int32_t places[kBatch];
    for (int64_t i = 0; i < count; i += kLanes<Key>) {
      const auto some = hn::LoadU(Tag<Key>(), keys.data() + done + i);
      const auto distance = hn::Sub(as_doubles<Key>(some), hn::LoadU(tag, binning.origins + column));
      auto bin = hn::Mul(distance, hn::LoadU(tag, binning.scales + column));
      bin = hn::Min(hn::Max(bin, hn::Zero(tag)), hn::Set(tag, kHighestBin));
      if constexpr (!std::is_integral_v<Key>)
        bin = hn::IfThenElse(hn::IsNaN(some), hn::Set(tag, kNanBin), bin);
      const auto first = hn::LoadU(places_tag, binning.first_counters + column);
      hn::StoreU(hn::Add(first, hn::DemoteTo(places_tag, bin)), places_tag, places + i);
      column += kLanes<Key>;
      column -= column >= period ? period : 0;
    }
    for (int64_t i = 0; i < count; ++i) bins[done + i] = static_cast<uint8_t>(places[i]);
    lookahead.fetch(kBatch * sizeof(Key));
    HWY_UNROLL(8)
    for (int64_t i = 0; i < count; ++i) ++counters[static_cast<uint32_t>(places[i])];
  }
  upcoming = lookahead;
}

// Bit i tells whether bins[i] is sought, for 64 bins from `column` on.
HWY_INLINE uint64_t sought_bits(const SoughtBins& sought, const uint8_t* bins, int64_t column) {
  const Tag<uint8_t> tag;
  constexpr int64_t kWidth = kLanes<uint8_t>;
  Vector<uint8_t> least_excess[64 / kWidth];
  for (auto& excess : least_excess) excess = hn::Set(tag, 1);
  for (const SoughtBins::Range& range : std::span(sought.ranges, sought.count)) {
    for (int64_t v = 0; v < 64 / kWidth; ++v) {
      const int64_t at = column + v * kWidth;
      const auto past_first = hn::Sub(hn::LoadU(tag, bins + v * kWidth), hn::LoadU(tag, range.firsts + at));
      least_excess[v] =
          hn::Min(least_excess[v], hn::SaturatedSub(past_first, hn::LoadU(tag, range.spans + at)));
    }
  }
  uint64_t bits = 0;
  for (int64_t v = 0; v < 64 / kWidth; ++v) {
    uint64_t some = 0;
    hn::StoreMaskBits(tag, hn::Eq(least_excess[v], hn::Zero(tag)), reinterpret_cast<uint8_t*>(&some));
    bits |= some << v * kWidth;
  }
  return bits;
}

inline int64_t find_bins(const SoughtBins& sought, std::span<const uint8_t> bins, int32_t* found) {
  // About as many as most runs of 64 hold. Writing that many in any case spares a mispredicted branch.
  constexpr int kUsualHits = 4;
  int32_t* end = found;
  int64_t column = 0;
  for (int32_t first = 0; first < std::ssize(bins); first += 64) {
    uint64_t bits = sought_bits(sought, bins.data() + first, column);
    if (std::ssize(bins) - first < 64) bits &= (uint64_t{1} << (std::ssize(bins) - first)) - 1;
    int32_t* next = end;
    end += std::popcount(bits);
    do {
      for (int i = 0; i < kUsualHits; ++i, bits &= bits - 1)
        *next++ = first + std::countr_zero(bits | uint64_t{1} << 63);
    } while (bits != 0);
    column += 64;
    column -= column >= sought.period ? sought.period : 0;
  }
  return end - found;
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
