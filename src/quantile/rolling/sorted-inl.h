// Keeps a window sorted in each lane. A step takes one key out and puts one in, without a branch.
#if defined(SHEAF_QUANTILE_SORTED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_SORTED_INL_H
#undef SHEAF_QUANTILE_SORTED_INL_H
#else
#define SHEAF_QUANTILE_SORTED_INL_H
#endif

#include <cstdint>

#include "quantile/keys/vectors-inl.h"
#include "quantile/network/picks-inl.h"
#include "quantile/rolling/kernels.h"
#include "simd/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// Without the leaving key the rows are t[i] = s[i] < leaving ? s[i] : s[i + 1]. With the entering one they
// are max(t[i - 1], min(t[i], entering)).
template <class Key>
HWY_INLINE void replace_key(Key* sorted, int64_t rows, Vector<Key> leaving, Vector<Key> entering) {
  const Tag<Key> tag;
  auto here = hn::Load(tag, sorted);
  auto previous = hn::Set(tag, kLowest<Key>);
  HWY_UNROLL(4)
  for (int64_t row = 0; row < rows; ++row) {
    const auto next = hn::Load(tag, sorted + (row + 1) * kLanes<Key>);
    const auto staying = hn::IfThenElse(hn::Lt(here, leaving), here, next);
    hn::Store(hn::Max(previous, hn::Min(staying, entering)), tag, sorted + row * kLanes<Key>);
    previous = staying;
    here = next;
  }
}

template <class Key>
HWY_INLINE void prefetch_step(const LanePrefetch& lines, size_t step, int64_t offset = 0) {
  const auto round = static_cast<int64_t>(step / kLanes<Key>);
  prefetch<Cache::kL2>(lines.data, lines.offsets[step % kLanes<Key>] + round * lines.round_bytes + offset, 1);
}

// Calls `key_at(step, oldest)` for the key that replaces this row of the rings, and `pick(picks)` after that.
template <class Key, class KeyAt, class Pick>
HWY_INLINE void slide(SortedWindows<Key>& given_windows, const Entering<Key>& entering,
                      const Picks<Key>* given_picks, const KeyAt& key_at, const Pick& pick) {
  // Copies, which the stores of vectors cannot alias.
  const SortedWindows<Key> windows = given_windows;
  const Picks<Key> picks = given_picks != nullptr ? *given_picks : Picks<Key>{};
  const int64_t steps = entering.steps;

  const Tag<Key> tag;
  int64_t oldest = windows.oldest;
  for (int64_t step = 0; step < steps; ++step) {
    prefetch_step<Key>(entering.next_keys, step);
    const auto key = key_at(step, oldest);
    replace_key(windows.sorted, windows.capacity, hn::Load(tag, windows.keys + oldest * kLanes<Key>), key);
    hn::Store(key, tag, windows.keys + oldest * kLanes<Key>);
    oldest = oldest + 1 == windows.window.length() ? 0 : oldest + 1;

    if (given_picks == nullptr) continue;
    for (int64_t q = 0; q < picks.q_count; ++q)
      prefetch_step<Key>(entering.results, step, q * entering.q_bytes);
    pick(picks.from(step * kLanes<Key>));
  }
  given_windows.oldest = oldest;
}

template <class Key>
void slide_sorted(SortedWindows<Key>& windows, const Entering<Key>& entering, Positions& positions,
                  const Picks<Key>* picks) {
  const Tag<Key> tag;
  const auto all = [&](int64_t value) HWY_ATTR { return hn::Set(tag, static_cast<Key>(value)); };
  const Key* const keys = entering.keys;
  const Key* const sorted = windows.sorted;
  const int64_t length = windows.window.length();
  const auto first_step = hn::LoadU(tag, entering.first_step);
  const auto end_step = hn::LoadU(tag, entering.end_step);
  auto numbers = hn::Load(tag, windows.numbers);

  // Windows that are full of numbers, and stay so, need no counting.
  const auto all_exist = hn::And(hn::Eq(first_step, all(0)), hn::Eq(end_step, all(entering.steps)));
  if (!entering.has_nan && hn::AllTrue(tag, hn::And(all_exist, hn::Eq(numbers, all(length))))) {
    const Position* position = positions.among(length >= windows.window.min_count ? length : 0);
    return slide(
        windows, entering, picks,
        [&](int64_t step, int64_t /*oldest*/) HWY_ATTR { return hn::Load(tag, keys + step * kLanes<Key>); },
        [&](const Picks<Key>& its_picks) HWY_ATTR { pick_rows(sorted, position, its_picks); });
  }

  Key* const deficits = windows.deficits;
  const auto highest = all(kHighest<Key>);
  const auto nan_deficit = all(!entering.has_nan ? 0 : positions.definition().skip_nan ? 1 : length);
  const auto too_few = all(windows.window.min_count - 1);
  const auto count_key = [&](int64_t step, int64_t oldest) HWY_ATTR {
    const auto exists = hn::AndNot(hn::Lt(all(step), first_step), hn::Lt(all(step), end_step));
    const auto key = hn::IfThenElse(exists, hn::Load(tag, keys + step * kLanes<Key>), highest);
    const auto deficit =
        hn::IfThenElse(exists, hn::IfThenElseZero(hn::Eq(key, highest), nan_deficit), all(1));
    numbers = hn::Add(numbers, hn::Sub(hn::Load(tag, deficits + oldest * kLanes<Key>), deficit));
    hn::Store(deficit, tag, deficits + oldest * kLanes<Key>);
    return key;
  };
  slide(windows, entering, picks, count_key, [&](const Picks<Key>& its_picks) HWY_ATTR {
    pick_from_tile(sorted, hn::IfThenElseZero(hn::Gt(numbers, too_few), numbers), positions, its_picks);
  });
  hn::Store(numbers, tag, windows.numbers);
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
