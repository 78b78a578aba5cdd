#pragma once

#include <algorithm>
#include <cstdint>

#include "core/threads/threads.h"
#include "quantile/job.h"
#include "quantile/kernels.h"
#include "quantile/random.h"

namespace sheaf::quantiles {

// Partitions near the median, and gives each side half of the threads.
template <class Key>
void select_on_threads(const Selection<Key>& job, int threads) {
  const Kernels<Key>& kernels = kernels_for<Key>();
  const int64_t count = std::ssize(job.keys);
  if (job.ranks.empty()) return;
  if (threads == 1 || count < 2 * kKeysPerTask || job.ranks.size() <= 2) {
    kernels.select(job, kPartitionsPerBit);
    return;
  }
  constexpr int64_t kSample = 1024;
  constexpr int64_t kMedian[] = {kSample / 2};
  Key sample[kSample];
  Random random(count);
  for (Key& key : sample) key = job.keys[random.below(count)];
  Key pivot{};
  kernels.select({sample, kMedian, &pivot}, kPartitionsPerBit);

  const int64_t lows = kernels.partition(job.keys, pivot);
  const auto low_ranks = std::ranges::lower_bound(job.ranks, job.first_rank + lows) - job.ranks.begin();
  const Selection<Key> sides[] = {
      {job.keys.first(lows), job.ranks.first(low_ranks), job.values, job.first_rank},
      {job.keys.subspan(lows), job.ranks.subspan(low_ranks), job.values + low_ranks, job.first_rank + lows}};
  parallel_for(2, 2,
               [&](int64_t side) { select_on_threads(sides[side], (threads + static_cast<int>(side)) / 2); });
}

}  // namespace sheaf::quantiles
