// Three ways to keep a window in order in each lane. Each takes one key out and puts one in, without a branch
// on the keys, and leaves the result in the windows' sorted rows.
#if defined(SHEAF_QUANTILE_ORDERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_ORDERS_INL_H
#undef SHEAF_QUANTILE_ORDERS_INL_H
#else
#define SHEAF_QUANTILE_ORDERS_INL_H
#endif

#include <cstdint>
#include <utility>

#include "quantile/keys/vectors-inl.h"
#include "quantile/network/network-inl.h"
#include "quantile/rolling/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// Into sorted rows t[i], which become max(t[i - 1], m[i]) with m[i] = min(t[i], entering). That is also
// t[i - 1] ^ m[i - 1] ^ m[i], which is cheaper where the keys have 64 bits.
template <class Key>
struct Insertion {
  Vector<Key> entering;
  Vector<Key> previous, previous_least;

  HWY_INLINE explicit Insertion(Vector<Key> key)
      : entering(key), previous(hn::Set(Tag<Key>(), kLowest<Key>)), previous_least(previous) {}

  // For each row in turn.
  HWY_INLINE Vector<Key> row(Vector<Key> here) {
    const auto least = hn::Min(here, entering);
    const auto result =
        sizeof(Key) == 8 ? hn::Xor3(previous, previous_least, least) : hn::Max(previous, least);
    previous = here;
    previous_least = least;
    return result;
  }
};

// Without the leaving key, sorted rows s[i] become s[i] < leaving ? s[i] : s[i + 1].
template <class Key>
struct Replacement {
  Vector<Key> leaving;
  Insertion<Key> insertion;

  HWY_INLINE Replacement(const SortedWindows<Key>& windows, Vector<Key> key)
      : leaving(hn::Load(Tag<Key>(), windows.keys + windows.oldest * kLanes<Key>)), insertion(key) {}

  HWY_INLINE Vector<Key> row(Vector<Key> here, Vector<Key> next) {
    return insertion.row(hn::IfThenElse(hn::Lt(here, leaving), here, next));
  }
};

// All ranks of any window.
template <class Key>
struct OrderInMemory {
  static constexpr bool kMayBeReversed = false;

  HWY_INLINE explicit OrderInMemory(const SortedWindows<Key>& /*windows*/) {}

  HWY_INLINE void replace_oldest(const SortedWindows<Key>& windows, Vector<Key> key) {
    const Tag<Key> tag;
    Replacement<Key> replacement(windows, key);
    auto here = hn::Load(tag, windows.sorted);
    const Key* const end = windows.sorted + windows.capacity * kLanes<Key>;
    for (Key* rows = windows.sorted; rows < end; rows += kRowsAtOnce * kLanes<Key>) {
      SHEAF_UNROLLED_FOR(int i = 0; i < kRowsAtOnce; ++i) {
        const auto next = hn::Load(tag, rows + (i + 1) * kLanes<Key>);
        hn::Store(replacement.row(here, next), tag, rows + i * kLanes<Key>);
        here = next;
      }
    }
  }

  HWY_INLINE void suspend(const SortedWindows<Key>& /*windows*/) const {}
};

// Vectors that stay in registers.
template <class Key, int kRows>
struct HeldRows {
  Vector<Key> rows[kRows];

  HWY_INLINE void load(const Key* from) {
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) rows[i] = hn::Load(Tag<Key>(), from + i * kLanes<Key>);
  }

  HWY_INLINE void store(Key* to) const {
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) hn::Store(rows[i], Tag<Key>(), to + i * kLanes<Key>);
  }

  HWY_INLINE void clear() {
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) rows[i] = hn::Set(Tag<Key>(), kHighest<Key>);
  }

  // Into sorted rows, whose highest key drops out.
  HWY_INLINE void insert(Vector<Key> key) {
    Insertion<Key> insertion(key);
    insertion.row(rows[0]);
    rows[0] = insertion.previous_least;
    SHEAF_UNROLLED_FOR(int i = 1; i < kRows; ++i) rows[i] = insertion.row(rows[i]);
  }
};

// All ranks of a window of up to kRows. So few would spend each step waiting for the stores of the last.
template <class Key, int kRows>
struct OrderInRegisters {
  static constexpr bool kMayBeReversed = false;

  HeldRows<Key, kRows> held;

  HWY_INLINE explicit OrderInRegisters(const SortedWindows<Key>& windows) { held.load(windows.sorted); }

  HWY_INLINE void replace_oldest(const SortedWindows<Key>& windows, Vector<Key> key) {
    Replacement<Key> replacement(windows, key);
    SHEAF_UNROLLED_FOR(int i = 0; i + 1 < kRows; ++i) {
      held.rows[i] = replacement.row(held.rows[i], held.rows[i + 1]);
    }
    held.rows[kRows - 1] = replacement.row(held.rows[kRows - 1], hn::Set(Tag<Key>(), kHighest<Key>));
    held.store(windows.sorted);
  }

  HWY_INLINE void suspend(const SortedWindows<Key>& /*windows*/) const {}
};

// The kDepth lowest ranks, in a time that does not depend on the window, as van Herk (1992) finds a minimum.
// The ring's keys before the oldest are the head, and the rest are the tail. The head only grows, and the
// lowest keys of every tail are listed once a round, from the back. A step merges the two.
template <class Key, int kDepth>
struct OrderAtEnd {
  static constexpr bool kMayBeReversed = true;
  static constexpr int64_t kListKeys = kDepth * kLanes<Key>;

  HeldRows<Key, kDepth> head;

  // The head is kept in place of list 0, which no step reads.
  HWY_INLINE explicit OrderAtEnd(const SortedWindows<Key>& windows) { head.load(windows.tails); }

  HWY_INLINE void replace_oldest(const SortedWindows<Key>& windows, Vector<Key> key) {
    const Tag<Key> tag;
    HeldRows<Key, kDepth> list;
    if (windows.oldest == 0) {
      head.clear();
      list.clear();
      for (int64_t row = windows.window.length(); row > 0; --row) {
        list.store(windows.tails + row * kListKeys);
        list.insert(hn::Load(tag, windows.keys + (row - 1) * kLanes<Key>));
      }
    }
    head.insert(key);

    // The lower half of two sorted lists, which is bitonic.
    const Key* tail = windows.tails + (windows.oldest + 1) * kListKeys;
    SHEAF_UNROLLED_FOR(int i = 0; i < kDepth; ++i) {
      list.rows[i] = hn::Min(head.rows[i], hn::Load(tag, tail + (kDepth - 1 - i) * kLanes<Key>));
    }
    apply<kMerge<kDepth, false>>(list.rows, std::make_index_sequence<kMerge<kDepth, false>.size>());
    if (!windows.end.is_top) return list.store(windows.sorted);
    SHEAF_UNROLLED_FOR(int i = 0; i < kDepth; ++i) {
      hn::Store(hn::Not(list.rows[i]), tag, windows.sorted + (windows.capacity - 1 - i) * kLanes<Key>);
    }
  }

  HWY_INLINE void suspend(const SortedWindows<Key>& windows) const { head.store(windows.tails); }
};

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
