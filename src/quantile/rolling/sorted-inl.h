// Slides a window in each lane, counts its numbers, and picks from its sorted rows.
#if defined(SHEAF_QUANTILE_SORTED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_SORTED_INL_H
#undef SHEAF_QUANTILE_SORTED_INL_H
#else
#define SHEAF_QUANTILE_SORTED_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "quantile/keys/convert-inl.h"
#include "quantile/keys/vectors-inl.h"
#include "quantile/network/picks-inl.h"
#include "quantile/rolling/kernels.h"
#include "quantile/rolling/orders-inl.h"
#include "simd/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

template <class Key>
HWY_INLINE void prefetch_round(const LanePrefetch& lines, int64_t round, int64_t offset = 0) {
  SHEAF_UNROLLED_FOR(int i = 0; i < kLanes<Key>; ++i) {
    prefetch<Cache::kL2>(lines.data, lines.offsets[i] + round * lines.round_bytes + offset, 1);
  }
}

// Calls `key_at(step, oldest)` for the key that replaces this row of the rings, and `pick(step)` after that.
template <class Order, class Key, class KeyAt, class Pick>
HWY_INLINE void slide(SortedWindows<Key>& given_windows, const Entering<Key>& entering, int64_t q_count,
                      const KeyAt& key_at, const Pick& pick) {
  SortedWindows<Key> windows = given_windows;  // a copy, which the stores of vectors cannot alias
  const int64_t length = windows.window.length();

  Order order(windows);
  for (int64_t step = 0, round = 0; step < entering.steps; ++round) {
    prefetch_round<Key>(entering.next_keys, round);
    for (int64_t q = 0; q < q_count; ++q)
      prefetch_round<Key>(entering.next_results, round, q * entering.q_bytes);
    for (const int64_t end = std::min(step + kLanes<Key>, entering.steps); step < end; ++step) {
      const auto key = key_at(step, windows.oldest);
      order.replace_oldest(windows, key);
      hn::Store(key, Tag<Key>(), windows.keys + windows.oldest * kLanes<Key>);
      windows.oldest = windows.oldest + 1 == length ? 0 : windows.oldest + 1;
      pick(step);
    }
  }
  order.suspend(windows);
  given_windows.oldest = windows.oldest;
}

// One q's results for all lanes.
template <class Key>
HWY_INLINE void interpolate_rows(const Key* sorted, Position position, FloatOf<Key>* results) {
  SHEAF_UNROLLED_FOR(int64_t lane = 0; lane < kLanes<Key>; lane += kLanes<double>) {
    interpolate_vector(sorted + position.lower * kLanes<Key> + lane,
                       sorted + position.upper * kLanes<Key> + lane,
                       hn::Set(Tag<double>(), position.fraction), results + lane);
  }
}

template <class Order, class Key>
HWY_NOINLINE bool slide_in_order(SortedWindows<Key>& windows, const Entering<Key>& entering,
                                 Positions& positions, const Picks<Key>& given_picks) {
  const Tag<Key> tag;
  const auto all = [&](int64_t value) HWY_ATTR { return hn::Set(tag, static_cast<Key>(value)); };
  const Picks<Key> picks = given_picks;
  const Key* const keys = entering.keys;
  const Key* const sorted = windows.sorted;
  const int64_t length = windows.window.length();
  const auto first_step = hn::LoadU(tag, entering.first_step);
  const auto end_step = hn::LoadU(tag, entering.end_step);
  auto numbers = hn::Load(tag, windows.numbers);

  // The highest keys are the lowest of their complements.
  const bool is_top = Order::kMayBeReversed && windows.end.is_top;
  const auto reversal = all(is_top ? -1 : 0);

  // Windows that are full of numbers, and stay so, need no counting.
  const auto all_exist = hn::And(hn::Eq(first_step, all(0)), hn::Eq(end_step, all(entering.steps)));
  if (!entering.has_nan && length >= windows.window.min_count &&
      hn::AllTrue(tag, hn::And(all_exist, hn::Eq(numbers, all(length))))) {
    const Position* position = positions.among(length);
    const auto key_at = [&](int64_t step, int64_t /*oldest*/)
                            HWY_ATTR { return hn::Xor(hn::Load(tag, keys + step * kLanes<Key>), reversal); };
    const FloatResults<Key> out = entering.floats;
    if (out.data == nullptr) {
      slide<Order>(windows, entering, picks.q_count, key_at, [&](int64_t step) HWY_ATTR {
        pick_rows(sorted, position, picks.from(step * kLanes<Key>));
      });
    } else if (picks.q_count == 1) {
      slide<Order>(windows, entering, 1, key_at, [&, only = *position](int64_t step) HWY_ATTR {
        interpolate_rows(sorted, only, out.data + step * out.step_stride);
      });
    } else {
      slide<Order>(windows, entering, picks.q_count, key_at, [&](int64_t step) HWY_ATTR {
        for (int64_t q = 0; q < picks.q_count; ++q)
          interpolate_rows(sorted, position[q], out.data + step * out.step_stride + q * out.q_stride);
      });
    }
    return out.data != nullptr;
  }

  Key* const deficits = windows.deficits;
  const auto highest = all(kHighest<Key>);
  const auto nan_deficit = all(!entering.has_nan ? 0 : positions.definition().skip_nan ? 1 : length);
  const auto too_few = all(windows.window.min_count - 1);
  const auto count_key = [&](int64_t step, int64_t oldest) HWY_ATTR {
    const auto exists = hn::AndNot(hn::Lt(all(step), first_step), hn::Lt(all(step), end_step));
    const auto key = hn::Load(tag, keys + step * kLanes<Key>);
    const auto deficit =
        hn::IfThenElse(exists, hn::IfThenElseZero(hn::Eq(key, highest), nan_deficit), all(1));
    numbers = hn::Add(numbers, hn::Sub(hn::Load(tag, deficits + oldest * kLanes<Key>), deficit));
    hn::Store(deficit, tag, deficits + oldest * kLanes<Key>);
    return hn::IfThenElse(hn::Eq(deficit, all(0)), hn::Xor(key, reversal), highest);
  };
  const int64_t end_row = is_top ? windows.capacity : 0;
  slide<Order>(windows, entering, picks.q_count, count_key, [&](int64_t step) HWY_ATTR {
    if (picks.q_count == 0) return;
    pick_from_tile(sorted, hn::IfThenElseZero(hn::Gt(numbers, too_few), numbers), positions,
                   picks.from(step * kLanes<Key>), end_row);
  });
  hn::Store(numbers, tag, windows.numbers);
  return false;
}

template <class Key>
bool slide_sorted(SortedWindows<Key>& windows, const Entering<Key>& entering, Positions& positions,
                  const Picks<Key>& picks) {
  const auto by = [&]<class Order>(std::type_identity<Order>)
                      HWY_ATTR { return slide_in_order<Order>(windows, entering, positions, picks); };
  static_assert(kDeepestEnd == 8 && kRowsAtOnce == 4);
  if (windows.end.depth == 2) return by(std::type_identity<OrderAtEnd<Key, 2>>());
  if (windows.end.depth == 4) return by(std::type_identity<OrderAtEnd<Key, 4>>());
  if (windows.end.depth == 8) return by(std::type_identity<OrderAtEnd<Key, 8>>());
  if (windows.capacity <= 3) return by(std::type_identity<OrderInRegisters<Key, 3>>());
  if (windows.capacity <= 4) return by(std::type_identity<OrderInRegisters<Key, 4>>());
  if (windows.capacity <= 5) return by(std::type_identity<OrderInRegisters<Key, 5>>());
  if (windows.capacity <= 8) return by(std::type_identity<OrderInRegisters<Key, 8>>());
  if (windows.capacity <= 12) return by(std::type_identity<OrderInRegisters<Key, 12>>());
  return by(std::type_identity<OrderInMemory<Key>>());
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
