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
void slide_sorted(SortedWindows<Key>& given_windows, const Entering<Key>& given_entering,
                  Positions& positions, const Picks<Key>* given_picks) {
  // Copies, which the stores of vectors cannot alias.
  SortedWindows<Key> windows = given_windows;
  const Entering<Key> entering = given_entering;
  const Picks<Key> picks = given_picks != nullptr ? *given_picks : Picks<Key>{};

  const Tag<Key> tag;
  const auto all = [&](int64_t value) HWY_ATTR { return hn::Set(tag, static_cast<Key>(value)); };
  const int64_t length = windows.window.length();
  const auto highest = all(kHighest<Key>);
  const auto nan_deficit = all(!entering.has_nan ? 0 : positions.definition().skip_nan ? 1 : length);
  const auto too_few = all(windows.window.min_count - 1);
  const auto first_step = hn::LoadU(tag, entering.first_step);
  const auto end_step = hn::LoadU(tag, entering.end_step);
  auto numbers = hn::Load(tag, windows.numbers);

  for (int64_t step = 0; step < entering.steps; ++step) {
    const auto exists = hn::AndNot(hn::Lt(all(step), first_step), hn::Lt(all(step), end_step));
    const auto key = hn::IfThenElse(exists, hn::Load(tag, entering.keys + step * kLanes<Key>), highest);
    const auto deficit =
        hn::IfThenElse(exists, hn::IfThenElseZero(hn::Eq(key, highest), nan_deficit), all(1));

    Key* oldest_key = windows.keys + windows.oldest * kLanes<Key>;
    Key* oldest_deficit = windows.deficits + windows.oldest * kLanes<Key>;
    windows.oldest = windows.oldest + 1 == length ? 0 : windows.oldest + 1;
    numbers = hn::Add(numbers, hn::Sub(hn::Load(tag, oldest_deficit), deficit));
    replace_key(windows.sorted, windows.capacity, hn::Load(tag, oldest_key), key);
    hn::Store(key, tag, oldest_key);
    hn::Store(deficit, tag, oldest_deficit);

    if (given_picks == nullptr) continue;
    pick_from_tile(windows.sorted, hn::IfThenElseZero(hn::Gt(numbers, too_few), numbers), positions,
                   picks.from(step * kLanes<Key>));
  }
  hn::Store(numbers, tag, windows.numbers);
  given_windows.oldest = windows.oldest;
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
