// Where each quantile lies among a slice's sorted numbers.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <span>

#include "core/memory/scratch.h"

namespace sheaf::quantiles {

// The quantile is `fraction` of the way from the number of rank `lower` to that of rank `upper`, counted
// from 0. The fraction lies strictly between 0 and 1, also where the ranks are equal, or is NaN for no
// result.
struct Position {
  int64_t lower, upper;
  double fraction;
};

// The fraction between equal ranks. Any other would do, except that 0 times an infinity is NaN.
constexpr double kAnyFraction = 0.5;

// Whether the method's result is always one of the slice's elements.
bool picks_an_element(sheaf_method method);

// Remembers the positions for recent counts of numbers, which differ between slices that skip NaN.
class Positions {
 public:
  Positions(std::span<const double> q, sheaf_method method, bool skip_nan, int64_t length, Scratch& scratch);

  // One position for each q, for a slice with this many NaN. Valid until the next call.
  const Position* with_nans(int64_t nans) {
    const int64_t slot = nans & (slots_ - 1);
    if (nans_in_slot_[slot] != nans) fill(slot, nans);
    return positions_ + slot * std::ssize(q_);
  }

  // How many numbers take part.
  int64_t numbers(int64_t nans) const { return nans == 0 || skip_nan_ ? length_ - nans : 0; }

 private:
  // The NaN counts of neighbouring slices seldom spread wider.
  static constexpr int64_t kMostSlots = 64;
  // Keeps the table within the second-level cache when there are many q.
  static constexpr int64_t kMostPositions = 8192;

  void fill(int64_t slot, int64_t nans);

  std::span<const double> q_;
  sheaf_method method_;
  bool skip_nan_;
  int64_t length_;
  int64_t slots_;  // a power of two
  int64_t nans_in_slot_[kMostSlots];
  Position* positions_;
};

}  // namespace sheaf::quantiles
