#include "quantile/choose.h"

#include <algorithm>

#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/bins/bins.h"
#include "quantile/keys/keys.h"
#include "quantile/network/network.h"
#include "quantile/results.h"
#include "quantile/selection/selection.h"
#include "quantile/sieve/sieve.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

// Slices that are too long or too few for a network, a bundle at a time.
template <class Key>
class LongSlices {
 public:
  LongSlices(const Job& job, int threads)
      : job_(job), sieves_(suits_sieve()), tries_bins_(suits_bins()), size_(size_for(threads)) {}

  int64_t size() const { return size_; }

  void find(Interval slices, int threads) const {
    const KeyReader<Key> reader(job_.slices);
    Scratch scratch;
    const Results<Key> results(job_, size_, scratch);
    Wanted<Key> wanted(job_.definition, job_.slices.length(), scratch);
    for (int64_t first = slices.first; first < slices.end(); first += size_) {
      const Interval bundled = {first, std::min(size_, slices.end() - first)};
      pick({{kernels_for<Key>(), reader, bundled, threads}, wanted, results.picks()});
      results.write(job_.places, bundled);
    }
  }

 private:
  static constexpr int64_t kKeyBytes = sizeof(Key);

  bool suits_sieve() const {
    return job_.q_count() <= kMostSievedQ &&
           job_.slices.length() >=
               least_sieved_bytes(kernels_for<Key>(), job_.q_count(), job_.slices.side_by_side()) / kKeyBytes;
  }

  bool suits_bins() const {
    return WideKey<Key> && job_.q_count() >= least_binned_q(job_.slices.side_by_side()) &&
           job_.q_count() <= kMostSievedQ &&
           job_.slices.length() >= shortest_binned(kernels_for<Key>(), job_.slices.side_by_side()) &&
           job_.slices.length() <= kLongestBinned;
  }

  int64_t size_for(int threads) const {
    const int64_t length = job_.slices.length();
    const int64_t held = sieves_ ? kKeptPerSampled * sample_size(length, job_.q_count()) : length;
    const int64_t key_bytes =
        std::max(std::min(held, kMostBundleBytes) * kKeyBytes, tries_bins_ ? kBinBytesPerKey * length : 0);
    const int64_t result_bytes = std::min(job_.q_count(), kMostBundleBytes) * Results<Key>::kBytesEach;
    return bundle_size(job_.slices, key_bytes + result_bytes, threads,
                       sieves_ && !tries_bins_ ? kLeastBundleSlices : kLeastHeldBundleSlices);
  }

  void pick(const Search<Key>& search) const {
    if constexpr (WideKey<Key>) {
      if (tries_bins_ && try_bins(search)) return;
    }
    sieves_ ? pick_by_sieve(search) : pick_by_selection(search);
  }

  const Job& job_;
  bool sieves_, tries_bins_;
  int64_t size_;  // of a bundle
};

template <class Key>
void find_in_bundles(const Context& context, const Job& job) {
  const LongSlices<Key> slices(job, thread_limit(context));
  const int threads = threads_per_bundle(job.slices, slices.size(), thread_limit(context));
  const double nanoseconds = static_cast<double>(job.slices.length()) * sizeof(Key) / 8;
  for_each_chunk(context, {job.slices.count(), nanoseconds, slices.size(), threads},
                 [&](int64_t begin, int64_t end) {
                   slices.find({begin, end - begin}, threads);
                 });
}

}  // namespace

void find_quantiles(const Context& context, const Job& job) {
  visit_key(job.slices.dtype, [&]<class Key>(std::type_identity<Key>) {
    const int64_t longest = longest_for_network(kernels_for<Key>(), job.slices.count(), job.q_count());
    job.slices.length() <= longest ? find_by_network<Key>(context, job) : find_in_bundles<Key>(context, job);
  });
}

void find_in_long_slices(const Job& job, Interval slices, int threads) {
  visit_key(job.slices.dtype,
            [&]<class Key>(std::type_identity<Key>) { LongSlices<Key>(job, 1).find(slices, threads); });
}

}  // namespace sheaf::quantile
