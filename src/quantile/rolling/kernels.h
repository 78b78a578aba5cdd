// The SIMD kernels of the rolling quantiles. Their keys are integers, so a zero that leaves a window takes
// its sign with it.
#pragma once

#include <cstdint>

#include "quantile/kernels.h"
#include "quantile/rolling/rank_set.h"
#include "quantile/rolling/window.h"

namespace sheaf::quantile {

// A window in each lane. Every array has a vector for each row.
template <class Key>
struct SortedWindows {
  Window window;
  int64_t capacity;
  Key* sorted;  // capacity + 1 rows. Places without a number hold kHighest, as the last always does.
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

// The keys that enter the windows, a row for each step.
template <class Key>
struct Entering {
  const Key* keys;
  int64_t steps;
  LanePrefetch next_keys, results;
  int64_t q_bytes;  // between the results of two q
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
  // Picks after each step, at [step * lanes + lane], unless `picks` is null.
  void (*slide_sorted)(SortedWindows<Key>& windows, const Entering<Key>& entering, Positions& positions,
                       const Picks<Key>* picks);
  // Moves the window to each of these places in the span, from the one before, and picks.
  void (*slide_ranked)(RankedWindow<Key>& window, Interval places, Positions& positions,
                       const Picks<Key>& picks);
};

template <class Key>
const RollingKernels<Key>& rolling_kernels_for();

}  // namespace sheaf::quantile
