#include "quantile/sieve/sieve.h"

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/sieve/brackets.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

// What the pass over one slice gathers. Threads add to it.
template <class Key>
struct Candidates {
  Sieve<Key> sieve;
  Key* kept;
  int64_t kept_count;  // may pass the sieve's capacity; the keys past it are lost
  int64_t nans;
  int64_t up_to[kMostCuts];

  void plan(const Search<Key>& search, int64_t index, int attempt) {
    const Bundle<Key>& bundle = search.bundle;
    const int64_t size = sample_size(bundle.length(), search.definition().q_count());
    Scratch scratch;
    const std::span<Key> sample(scratch.take<Key>(size), size);
    const bool has_nan = bundle.read_sample(index, attempt, sample);
    sieve.bracket(sample, size - (has_nan ? bundle.kernels.replace_nans(sample.data(), size) : 0),
                  search.definition().q, bundle.length(), bundle.reader.slices().side_by_side());
    kept_count = nans = 0;
    std::ranges::fill(up_to, 0);
  }

  void keep(const Key* keys, int64_t count) {
    const int64_t at = std::atomic_ref(kept_count).fetch_add(count);
    if (at + count <= sieve.capacity()) std::copy_n(keys, count, kept + at);
  }

  // Returns false if the sieve has missed a rank, or caught more than there is room for.
  bool select(Wanted<Key>& wanted, int threads) const {
    int64_t ranks[2 * kMostSievedQ];
    Key* destinations[2 * kMostSievedQ];
    const int64_t count = sieve.resolve(up_to, wanted.ranks(nans), wanted.values(), ranks, destinations);
    if (count <= 0) return count == 0;
    if (kept_count > sieve.capacity()) return false;
    Key values[2 * kMostSievedQ];
    select_on_threads<Key>({{kept, kept + kept_count}, {ranks, ranks + count}, values}, threads);
    for (int64_t i = 0; i < count; ++i) *destinations[i] = values[i];
    return true;
  }
};

// One thread's keys for one slice's candidates. They are handed over in batches, because claiming room moves
// a cache line between the cores, and waits for all loads and stores before it.
template <class Key>
struct Batch {
  int64_t count;
  Key keys[kKeptAtOnce];

  void add(const Key* found, int64_t found_count, Candidates<Key>& candidates) {
    if (count + found_count > kKeptAtOnce) candidates.keep(keys, std::exchange(count, 0));
    if (found_count > kKeptAtOnce) return candidates.keep(found, found_count);
    count = std::copy_n(found, found_count, keys + count) - keys;
  }
};

template <class Key>
void count_and_keep(const Bundle<Key>& bundle, Interval elements, std::span<Candidates<Key>> candidates) {
  const int64_t slices = bundle.slices.count;
  Scratch scratch;
  int64_t nans[kMostBundleSlices] = {};
  int64_t* up_to = scratch.take<int64_t>(slices * kMostCuts);
  std::fill_n(up_to, slices * kMostCuts, 0);
  auto* batches = scratch.take<Batch<Key>>(slices);
  for (int64_t i = 0; i < slices; ++i) batches[i].count = 0;

  bundle.for_each_buffer(elements, nans, [&](const typename Bundle<Key>::Buffer& buffer) {
    for (int64_t i = 0; i < slices; ++i) {
      const Sieve<Key>& sieve = candidates[i].sieve;
      const Filtering<Key> filtering = {.keys = {buffer.rows[i], buffer.rows[i] + buffer.padded_length},
                                        .cuts = sieve.cuts(),
                                        .keeps_few = sieve.capacity() < bundle.length() / kFewKept,
                                        .upcoming = buffer.upcoming};
      batches[i].add(buffer.rows[i], bundle.kernels.filter(filtering, up_to + i * kMostCuts), candidates[i]);
    }
  });
  for (int64_t i = 0; i < slices; ++i) {
    candidates[i].keep(batches[i].keys, batches[i].count);
    std::atomic_ref(candidates[i].nans) += nans[i];
    for (size_t cut = 0; cut < candidates[i].sieve.cuts().size(); ++cut) {
      std::atomic_ref(candidates[i].up_to[cut]) += up_to[i * kMostCuts + cut];
    }
  }
}

// Sets missed[i] for each slice that needs another attempt.
template <class Key>
void try_sieve(const Search<Key>& search, int attempt, bool* missed) {
  const Bundle<Key>& bundle = search.bundle;
  Scratch scratch;
  const std::span candidates(scratch.take<Candidates<Key>>(bundle.slices.count), bundle.slices.count);
  parallel_for(bundle.threads, bundle.slices.count,
               [&](int64_t i) { candidates[i].plan(search, i, attempt); });
  int64_t capacity = 0;
  for (const Candidates<Key>& slice : candidates) capacity += slice.sieve.capacity();
  Key* kept = scratch.take<Key>(capacity);
  for (Candidates<Key>& slice : candidates) slice.kept = std::exchange(kept, kept + slice.sieve.capacity());

  bundle.for_each_stretch([&](Interval elements) { count_and_keep(bundle, elements, candidates); });
  search.for_each_slice([&](int64_t i, Wanted<Key>& wanted, int threads) {
    missed[i] = !candidates[i].select(wanted, threads);
    if (!missed[i]) wanted.pick(search.picks, i);
  });
}

template <class Key>
void pick_from_attempt(const Search<Key>& search, int attempt) {
  if (attempt == kSieveAttempts) return pick_by_selection(search);
  bool missed[kMostBundleSlices] = {};
  try_sieve(search, attempt, missed);
  for (int64_t i = 0; i < search.bundle.slices.count; ++i) {
    if (missed[i]) pick_from_attempt(search.only(i), attempt + 1);
  }
}

}  // namespace

template <class Key>
void pick_by_sieve(const Search<Key>& search) {
  pick_from_attempt(search, 0);
}

template void pick_by_sieve(const Search<int32_t>&);
template void pick_by_sieve(const Search<int64_t>&);
template void pick_by_sieve(const Search<double>&);

}  // namespace sheaf::quantile
