#include "quantile/selection/selection.h"

#include <algorithm>
#include <atomic>

#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/sampling.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

template <class Key>
void Search<Key>::for_each_slice(FunctionRef<void(int64_t, Wanted<Key>&, int)> task) const {
  const int64_t count = bundle.slices.count;
  if (bundle.threads == 1 || count == 1) {
    for (int64_t index = 0; index < count; ++index) task(index, wanted, bundle.threads);
    return;
  }
  parallel_for(bundle.threads, count, [&](int64_t index) {
    Scratch scratch;
    Wanted<Key> its_own(definition(), bundle.length(), scratch);
    task(index, its_own, static_cast<int>(std::max<int64_t>(bundle.threads / count, 1)));
  });
}

// Partitions near the median, and gives each side half of the threads.
template <class Key>
void select_on_threads(const Selection<Key>& job, int threads) {
  const Kernels<Key>& kernels = kernels_for<Key>();
  const int64_t count = std::ssize(job.keys);
  if (job.ranks.empty()) return;
  if (threads == 1 || count < 2 * kKeysPerTask || job.ranks.size() <= 2) {
    select(job);
    return;
  }
  constexpr int64_t kSample = 1024;
  constexpr int64_t kMedian[] = {kSample / 2};
  Key sample[kSample];
  Random random(count);
  for (Key& key : sample) key = job.keys[random.below(count)];
  Key pivot{};
  select<Key>({sample, kMedian, &pivot});

  const int64_t lows = kernels.partition(job.keys, pivot);
  const auto low_ranks = std::ranges::lower_bound(job.ranks, job.first_rank + lows) - job.ranks.begin();
  const Selection<Key> sides[] = {
      {job.keys.first(lows), job.ranks.first(low_ranks), job.values, job.first_rank},
      {job.keys.subspan(lows), job.ranks.subspan(low_ranks), job.values + low_ranks, job.first_rank + lows}};
  parallel_for(2, 2,
               [&](int64_t side) { select_on_threads(sides[side], (threads + static_cast<int>(side)) / 2); });
}

template <class Key>
void pick_by_selection(const Search<Key>& search) {
  const Bundle<Key>& bundle = search.bundle;
  Scratch scratch;
  const auto rows = bundle.take_rows(bundle.length(), scratch);
  std::atomic<bool> has_nan = false;
  bundle.for_each_stretch([&](Interval elements) {
    if (bundle.read(elements, {rows.keys + elements.first, rows.pitch})) has_nan = true;
  });
  search.for_each_slice([&](int64_t i, Wanted<Key>& wanted, int threads) {
    const int64_t nans = has_nan ? bundle.kernels.replace_nans(rows[i], bundle.length()) : 0;
    select_on_threads<Key>({{rows[i], rows[i] + bundle.length()}, wanted.ranks(nans), wanted.values()},
                           threads);
    wanted.pick(search.picks, i);
  });
}

template struct Search<int32_t>;
template struct Search<int64_t>;
template struct Search<double>;
template void select_on_threads(const Selection<int32_t>&, int);
template void select_on_threads(const Selection<int64_t>&, int);
template void select_on_threads(const Selection<double>&, int);
template void pick_by_selection(const Search<int32_t>&);
template void pick_by_selection(const Search<int64_t>&);
template void pick_by_selection(const Search<double>&);

}  // namespace sheaf::quantile
