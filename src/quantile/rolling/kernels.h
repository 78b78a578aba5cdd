// The SIMD kernels of the rolling quantiles. Their keys are integers, so a zero that leaves a window takes
// its sign with it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "quantile/kernels.h"
#include "quantile/rolling/rank_set.h"
#include "quantile/rolling/window.h"

namespace sheaf::quantile {

// Sorted rows are worked on in whole groups of this many.
constexpr int64_t kRowsAtOnce = 4;

// A window in each lane. Every array has a vector for each row.
template <class Key>
struct SortedWindows {
  Window window;
  int64_t capacity;
  // Whole groups of rows, and one more. Places without a number hold kHighest, as the last always does.
  // Where only the top end is kept, the numbers end with row capacity - 1.
  Key* sorted;
  WindowEnd end;
  Key* tails;  // window.length() + 1 lists of end.depth rows
  // The window's elements in their order, as rings of window.length() rows: each one's key, and how many
  // numbers it costs the window. That is 0 for a number, and all of them for a NaN that is not skipped.
  Key* keys;
  Key* deficits;
  int64_t oldest;  // row of the rings
  Key* numbers;    // one row: the window's length less its deficits
};

constexpr int64_t kMostLanes = kWidestVectorBytes / 4;

// Cache lines to fetch while the windows slide, one for each step. A step takes about as many bytes.
struct LanePrefetch {
  const void* data;
  int64_t round_bytes;          // from a step to the one a vector's worth later
  int64_t offsets[kMostLanes];  // in bytes, for the first steps
};

template <class Key>
using FloatOf = std::conditional_t<sizeof(Key) == 4, float, double>;

// Room for results in the input's own dtype, F32 or F64: a vector at [step * step_stride + q * q_stride].
template <class Key>
struct FloatResults {
  FloatOf<Key>* data = nullptr;
  int64_t step_stride = 0, q_stride = 0;
};

// The keys that enter the windows, a row for each step.
template <class Key>
struct Entering {
  const Key* keys;
  int64_t steps;
  LanePrefetch next_keys, next_results;
  int64_t q_bytes;  // between the results of two q
  FloatResults<Key> floats;
  bool has_nan = false;
  // Of each lane: before the first step, and from the end on, the series has no element.
  Key first_step[kMostLanes] = {}, end_step[kMostLanes] = {};
};

// A window that moves over a span of a series, whose keys have been ranked.
template <class Key>
struct RankedWindow {
  // Where one q was last found: a word of the set, and the members before that word.
  struct Cursor {
    int64_t word, below;
  };

  Window window;
  const Key* keys;
  int64_t length;
  bool has_nan;
  const uint32_t* ranks;  // of each key
  const uint64_t* order;  // the key of each rank, by its place in the low 32 bits
  RankSet members;
  int64_t nans;
  Cursor* cursors;
};

template <class Key>
struct RollingKernels {
  // Picks after each step, at [step * lanes + lane], for as many q as `picks` has: maybe none. Or, where the
  // windows are full of numbers and there is room for floats, writes those and returns true.
  bool (*slide_sorted)(SortedWindows<Key>& windows, const Entering<Key>& entering, Positions& positions,
                       const Picks<Key>& picks);
  // Moves the window to each of these places in the span, from the one before, and picks.
  void (*slide_ranked)(RankedWindow<Key>& window, Interval places, Positions& positions,
                       const Picks<Key>& picks);
};

template <class Key>
const RollingKernels<Key>& rolling_kernels_for();

}  // namespace sheaf::quantile
