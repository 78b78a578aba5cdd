#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/memory/scratch.h"
#include "quantile/kernels.h"
#include "quantile/positions.h"

namespace sheaf::quantile {

// The ranks that a slice's quantiles need, and their keys.
template <class Key>
class Wanted {
 public:
  Wanted(const Definition& definition, int64_t length, Scratch& scratch)
      : q_count_(definition.q_count()),
        length_(length),
        positions_(definition, 1, scratch),
        ranks_(scratch.take<int64_t>(2 * q_count_)),
        lower_index_(scratch.take<int64_t>(q_count_)),
        values_(scratch.take<Key>(2 * q_count_)) {}

  const Definition& definition() const { return positions_.definition(); }

  // Ascending. None if the results are NaN.
  std::span<const int64_t> ranks(int64_t nans) { return ranks_among(definition().numbers(length_, nans)); }

  std::span<const int64_t> ranks_among(int64_t numbers) {
    if (numbers != numbers_) list_ranks(numbers);
    return {ranks_, ranks_ + (numbers == 0 ? 0 : count_)};
  }

  Key* values() const { return values_; }

  // Once the values of the latest ranks are there.
  void pick(const Picks<Key>& picks, int64_t slice) {
    if (numbers_ == 0) values_[0] = 0;
    const Position* position = positions_.among(numbers_);
    for (int64_t q = 0; q < q_count_; ++q) {
      const Key* lower = values_ + lower_index_[q];
      picks.set(q, slice, *lower, lower[position[q].upper - position[q].lower], position[q].fraction);
    }
  }

 private:
  void list_ranks(int64_t numbers) {
    numbers_ = numbers;
    const Position* position = positions_.among(numbers);
    for (int64_t q = 0; q < q_count_; ++q) {
      ranks_[2 * q] = position[q].lower;
      ranks_[2 * q + 1] = position[q].upper;
    }
    std::sort(ranks_, ranks_ + 2 * q_count_);
    count_ = std::unique(ranks_, ranks_ + 2 * q_count_) - ranks_;
    for (int64_t q = 0; q < q_count_; ++q) {
      lower_index_[q] = std::lower_bound(ranks_, ranks_ + count_, position[q].lower) - ranks_;
    }
  }

  int64_t q_count_, length_;
  Positions positions_;
  int64_t* ranks_;
  int64_t* lower_index_;
  Key* values_;
  int64_t numbers_ = -1;
  int64_t count_ = 0;
};

}  // namespace sheaf::quantile
