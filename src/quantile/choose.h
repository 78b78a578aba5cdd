// The one place that chooses a method for unweighted slices. tuning.h has the thresholds.
#pragma once

#include "core/context.h"
#include "quantile/job.h"

namespace sheaf::quantile {

// Writes the results of all slices.
void find_quantiles(const Context& context, const Job& job);

}  // namespace sheaf::quantile
