// A checked request for rolling quantiles, and the two methods that serve it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/context.h"
#include "quantile/job.h"
#include "quantile/quantile.h"

namespace sheaf::quantile {

// The job's slices are the series. Each is cut into stretches of results, which threads and lanes share. A
// segment is one stretch of one series, and segments are numbered with the series running fastest.
struct RollingJob : Job {
  Window window;     // cut down to reach no further than the series does
  int64_t out_step;  // from one result of a series to the next

  // The most elements that a window holds.
  int64_t window_capacity() const { return std::min(window.length(), slices.length()); }
};

// The ranks at one end of a window, if they hold all its quantiles.
struct WindowEnd {
  int64_t depth = 0;  // how many: a power of two, or 0 where the whole window is sorted
  bool is_top = false;
};

// For short windows, or their ends. Time a step grows with the ranks that are kept.
template <class Key>
void roll_sorted_windows(const Context& context, const RollingJob& job, WindowEnd kept, int64_t stretch);

// For long windows. Time a step is nearly constant.
template <class Key>
void roll_ranked_windows(const Context& context, const RollingJob& job, int64_t stretch);

// Ranks are 32 bits wide, and a stretch with its windows spans up to four of them.
constexpr int64_t kLongestWindow = (int64_t{1} << 30) - 1;

}  // namespace sheaf::quantile
