// Picks the neighbours of each quantile from a tile whose lanes are sorted.
#if defined(SHEAF_QUANTILE_PICKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_PICKS_INL_H
#undef SHEAF_QUANTILE_PICKS_INL_H
#else
#define SHEAF_QUANTILE_PICKS_INL_H
#endif

#include <cstdint>

#include "quantile/kernels.h"
#include "quantile/keys/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// Where all lanes share their ranks, whole rows are the picks.
template <class Key>
HWY_INLINE void pick_rows(const Key* tile, const Position* positions, const Picks<Key>& picks) {
  const Tag<Key> tag;
  for (int64_t q = 0; q < picks.q_count; ++q) {
    const Position position = positions[q];
    const int64_t at = q * picks.pitch;
    hn::StoreU(hn::Load(tag, tile + position.lower * kLanes<Key>), tag, picks.lower + at);
    hn::StoreU(hn::Load(tag, tile + position.upper * kLanes<Key>), tag, picks.upper + at);
    for (int64_t lane = 0; lane < kLanes<Key>; lane += kLanes<double>) {
      hn::StoreU(hn::Set(Tag<double>(), position.fraction), Tag<double>(), picks.fraction + at + lane);
    }
  }
}

template <class Key>
HWY_INLINE void pick_lane(const Key* lane, const Position* positions, const Picks<Key>& picks,
                          int64_t slice) {
  for (int64_t q = 0; q < picks.q_count; ++q) {
    const Position position = positions[q];
    picks.set(q, slice, lane[position.lower * kLanes<Key>], lane[position.upper * kLanes<Key>],
              position.fraction);
  }
}

// Each lane begins with its count of `numbers`, or has them just before `end_row` if that is not 0.
template <class Key>
HWY_INLINE void pick_from_tile(const Key* tile, Counts<Key> numbers, Positions& positions,
                               const Picks<Key>& picks, int64_t end_row = 0) {
  const CountTag<Key> tag;
  const auto rows_of = [&](int64_t count) {
    return tile + (end_row == 0 ? 0 : end_row - count) * kLanes<Key>;
  };
  const auto first = hn::GetLane(numbers);
  if (hn::AllTrue(tag, hn::Eq(numbers, hn::Set(tag, first))))
    return pick_rows(rows_of(first), positions.among(first), picks);
  hn::TFromD<CountTag<Key>> each[kLanes<Key>];
  hn::StoreU(numbers, tag, each);
  for (int64_t lane = 0; lane < kLanes<Key>; ++lane)
    pick_lane(rows_of(each[lane]) + lane, positions.among(each[lane]), picks, lane);
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
