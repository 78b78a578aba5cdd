// The one place that chooses a method for unweighted slices. tuning.h has the thresholds.
#pragma once

#include "core/context.h"
#include "quantile/job.h"

namespace sheaf::quantile {

// Writes the results of all slices.
void find_quantiles(const Context& context, const Job& job);

// For some slices that are too long for a network, within a call that reports its own progress.
void find_in_long_slices(const Job& job, Interval slices, int threads);

}  // namespace sheaf::quantile
