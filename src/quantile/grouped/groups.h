// A checked request for grouped quantiles, and the two methods that serve it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/context.h"
#include "quantile/grouped/grouping.h"
#include "quantile/job.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// The job's slices are the series.
struct GroupedJob : Job {
  const Grouping& grouping;
  int64_t out_step;  // from one group's result to the next

  // The series in the order of the labels, without a copy. The caller hears that none of `items` is done.
  Slices list_by_label(const Context& context, int64_t items, Scratch& scratch) const;

  // As a plain job, by the methods for long slices. `sorted` are the series in the order of the labels.
  void find_long_group(const Slices& sorted, int64_t group, Interval series, int threads) const;

  // A group of this many keys is so much of the work on these series that threads should share it.
  int64_t least_shared_keys(int64_t series, int threads) const {
    if (threads == 1) return std::numeric_limits<int64_t>::max();
    return std::max(4 * kKeysPerTask, series * slices.length() / (2 * int64_t{threads}));
  }
};

// Few series, or long ones: the lanes take different groups of one series.
template <class Key>
void find_series_by_series(const Context& context, const GroupedJob& job);

// Many series: the lanes take one group of different series. An item is a group of a block of series.
template <class Key>
int64_t items_across_series(const GroupedJob& job);
template <class Key>
void find_across_series(const Context& context, const GroupedJob& job);

}  // namespace sheaf::quantile
