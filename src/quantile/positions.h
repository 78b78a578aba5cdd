// Where each quantile lies among a slice's sorted numbers.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <span>

#include "core/memory/scratch.h"

namespace sheaf::quantile {

// The quantile is `fraction` of the way from the number of rank `lower` to that of rank `upper`, counted
// from 0. The fraction lies strictly between 0 and 1, also where the ranks are equal, or is NaN for no
// result.
struct Position {
  int64_t lower, upper;
  double fraction;
};

// The fraction between equal ranks. Any other would do, except that 0 times an infinity is NaN.
constexpr double kAnyFraction = 0.5;

// Neither rank falls as q grows.
Position position_of(sheaf_method method, int64_t numbers, double q);

// Which quantiles are wanted, and how they are defined.
struct Definition {
  std::span<const double> q;
  sheaf_method method;
  bool skip_nan;

  int64_t q_count() const { return std::ssize(q); }
  // How many numbers take part.
  int64_t numbers(int64_t length, int64_t nans) const { return nans == 0 || skip_nan ? length - nans : 0; }
};

// Remembers the positions for recent counts of numbers, which differ between windows, between groups, and
// between slices that skip NaN.
class Positions {
 public:
  // It pays to remember up to `counts` different counts.
  Positions(const Definition& definition, int64_t counts, Scratch& scratch);

  const Definition& definition() const { return definition_; }

  // One position for each q. Valid until the next call.
  const Position* among(int64_t numbers) {
    const int64_t slot = numbers & (slots_ - 1);
    if (numbers_in_slot_[slot] != numbers) fill(slot, numbers);
    return positions_ + slot * definition_.q_count();
  }

 private:
  void fill(int64_t slot, int64_t numbers);

  Definition definition_;
  int64_t slots_;  // a power of two
  int64_t* numbers_in_slot_;
  Position* positions_;
};

}  // namespace sheaf::quantile
