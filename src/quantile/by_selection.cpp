// Long slices, one or a few at a time: selects among all their keys, or among those that a sieve or bins
// keep.
#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/by_bins.h"
#include "quantile/group.h"
#include "quantile/job.h"
#include "quantile/keys.h"
#include "quantile/results.h"
#include "quantile/select_on_threads.h"
#include "quantile/sieve.h"
#include "quantile/wanted.h"

namespace sheaf::quantiles {
namespace {

// A narrower group of slices that lie side by side wastes most of each cache line.
constexpr int64_t kLeastGroupSlices = 16;
// A group shrinks rather than take more scratch than this.
constexpr int64_t kMostGroupBytes = 16 << 20;
// From this many bytes of keys for each q, a sieve saves more than its sample costs.
constexpr int64_t kLeastSievedBytes = 56 << 10;
// Each call of the sifting kernel sums its counters, so it should get at least this many keys.
constexpr int64_t kLeastSiftedKeys = 1024;
// Where a sieve keeps fewer than one key in this many, it pays to test for runs that hold none.
constexpr int64_t kFewKept = 32;

template <class Key>
void by_copy(const Group<Key>& group) {
  Scratch scratch;
  const auto rows = group.take_rows(group.length(), scratch);
  std::atomic<bool> has_nan = false;
  group.for_each_stretch([&](Interval elements) {
    if (group.read(elements, {rows.keys + elements.first, rows.pitch})) has_nan = true;
  });
  group.for_each_slice([&](int64_t i, Wanted<Key>& wanted, int threads) {
    const int64_t nans = has_nan ? group.kernels.screen(rows[i], group.length()) : 0;
    select_on_threads<Key>({{rows[i], rows[i] + group.length()}, wanted.ranks(nans), wanted.values()},
                           threads);
    wanted.pick(group.picks, i);
  });
}

// What the pass over one slice gathers. Threads add to it.
template <class Key>
struct Harvest {
  Sieve<Key> sieve;
  Key* kept;
  int64_t kept_count;  // may pass the sieve's capacity; the keys past it are lost
  int64_t nans;
  int64_t up_to[kMostCuts];

  void plan(const Group<Key>& group, int64_t index, int attempt) {
    const int64_t size = sample_size(group.length(), group.job.q_count());
    Scratch scratch;
    const std::span<Key> sample(scratch.take<Key>(size), size);
    const bool has_nan = group.read_sample(index, attempt, sample);
    sieve.bracket(sample, size - (has_nan ? group.kernels.screen(sample.data(), size) : 0), group.job.q,
                  group.length(), group.job.slices.side_by_side());
    kept_count = nans = 0;
    std::ranges::fill(up_to, 0);
  }

  // Returns false if the sieve has missed a rank, or caught more than there is room for.
  bool select(Wanted<Key>& wanted, int threads) const {
    int64_t ranks[2 * kMostSiftedQ];
    Key* destinations[2 * kMostSiftedQ];
    const int64_t count = sieve.resolve(up_to, wanted.ranks(nans), wanted.values(), ranks, destinations);
    if (count <= 0) return count == 0;
    if (kept_count > sieve.capacity()) return false;
    Key values[2 * kMostSiftedQ];
    select_on_threads<Key>({{kept, kept + kept_count}, {ranks, ranks + count}, values}, threads);
    for (int64_t i = 0; i < count; ++i) *destinations[i] = values[i];
    return true;
  }
};

// Adds the first found[i] keys of each row to its harvest. All the room is claimed first, because an atomic
// operation waits for the stores before it.
template <class Key>
void keep(typename Group<Key>::Rows rows, const int64_t* found, std::span<Harvest<Key>> harvests) {
  int64_t at[kMostGroupSlices];
  for (size_t i = 0; i < harvests.size(); ++i)
    at[i] = std::atomic_ref(harvests[i].kept_count).fetch_add(found[i]);
  for (size_t i = 0; i < harvests.size(); ++i) {
    if (at[i] + found[i] <= harvests[i].sieve.capacity())
      std::copy_n(rows[i], found[i], harvests[i].kept + at[i]);
  }
}

template <class Key>
void sift(const Group<Key>& group, Interval elements, std::span<Harvest<Key>> harvests) {
  const int64_t slices = group.slices.count;
  const int64_t step = slices == 1 ? kStripBytes / int64_t{sizeof(Key)} : kLeastSiftedKeys;
  Scratch scratch;
  const auto rows = group.take_rows(step, scratch);
  int64_t nans[kMostGroupSlices] = {};
  int64_t* up_to = scratch.take<int64_t>(slices * kMostCuts);
  std::fill_n(up_to, slices * kMostCuts, 0);

  for (int64_t first = elements.first; first < elements.end(); first += step) {
    const int64_t count = std::min(step, elements.end() - first);
    const int64_t padded = round_up(count, kKeyPadding);
    const bool has_nan = group.read({first, count}, rows);
    Lookahead upcoming = group.job.slices.lookahead(
        group.slices, {first + count, std::min(step, elements.end() - first - count)});

    int64_t found[kMostGroupSlices];
    for (int64_t i = 0; i < slices; ++i) {
      const Harvest<Key>& harvest = harvests[i];
      if (has_nan) nans[i] += group.kernels.screen(rows[i], count);
      std::fill(rows[i] + count, rows[i] + padded, kHighest<Key>);
      const Sifting<Key> sifting = {.keys = {rows[i], rows[i] + padded},
                                    .cuts = harvest.sieve.cuts(),
                                    .keeps_few = harvest.sieve.capacity() < group.length() / kFewKept,
                                    .upcoming = upcoming};
      found[i] = group.kernels.sift(sifting, up_to + i * kMostCuts);
    }
    keep(rows, found, harvests);
  }
  for (int64_t i = 0; i < slices; ++i) {
    std::atomic_ref(harvests[i].nans) += nans[i];
    for (size_t cut = 0; cut < harvests[i].sieve.cuts().size(); ++cut) {
      std::atomic_ref(harvests[i].up_to[cut]) += up_to[i * kMostCuts + cut];
    }
  }
}

// Sets missed[i] for each slice that needs another attempt.
template <class Key>
void try_sieve(const Group<Key>& group, int attempt, bool* missed) {
  Scratch scratch;
  const std::span harvests(scratch.take<Harvest<Key>>(group.slices.count), group.slices.count);
  parallel_for(group.threads, group.slices.count, [&](int64_t i) { harvests[i].plan(group, i, attempt); });
  int64_t capacity = 0;
  for (const Harvest<Key>& harvest : harvests) capacity += harvest.sieve.capacity();
  Key* kept = scratch.take<Key>(capacity);
  for (Harvest<Key>& harvest : harvests) harvest.kept = std::exchange(kept, kept + harvest.sieve.capacity());

  group.for_each_stretch([&](Interval elements) { sift(group, elements, harvests); });
  group.for_each_slice([&](int64_t i, Wanted<Key>& wanted, int threads) {
    missed[i] = !harvests[i].select(wanted, threads);
    if (!missed[i]) wanted.pick(group.picks, i);
  });
}

template <class Key>
void by_sieve(const Group<Key>& group, int attempt) {
  if (attempt == kSieveAttempts) return by_copy(group);
  bool missed[kMostGroupSlices] = {};
  try_sieve(group, attempt, missed);
  for (int64_t i = 0; i < group.slices.count; ++i) {
    if (missed[i]) by_sieve(group.only(i), attempt + 1);
  }
}

template <class Key>
void pick(const Group<Key>& group, bool bins, bool sieves) {
  if constexpr (WideKey<Key>) {
    if (bins && try_bins(group)) return;
  }
  sieves ? by_sieve(group, 0) : by_copy(group);
}

// Groups of about equal size and, if they stay wide enough, the same number for each thread: sharing a group
// moves its keys between the cores.
int64_t group_size(const Slices& slices, int64_t bytes_per_slice, int threads) {
  if (!slices.side_by_side()) return 1;
  const int64_t most = std::clamp<int64_t>(kMostGroupBytes / bytes_per_slice, 1, kMostGroupSlices);
  const int64_t row = slices.kept.run_length();
  const int64_t groups = ceil_div(row, most);
  const int64_t even_size = ceil_div(row, round_up(groups, threads));
  return even_size >= kLeastGroupSlices ? even_size : ceil_div(row, groups);
}

template <class Key>
void run(const Job& job) {
  constexpr int64_t kKeyBytes = sizeof(Key);
  constexpr int64_t kKeptPerSampled = 8;  // at most; see sample_size
  const Kernels<Key>& kernels = kernels_for<Key>();
  const KeyReader<Key> reader(job.slices);
  const int64_t count = job.slices.count();
  const int64_t length = job.slices.length();
  const bool sieves =
      job.q_count() <= kMostSiftedQ && length / job.q_count() >= kLeastSievedBytes / kKeyBytes;
  const bool bins = WideKey<Key> && suits_bins(job);
  const int64_t held = sieves ? kKeptPerSampled * sample_size(length, job.q_count()) : length;
  const int64_t bytes_per_slice =
      std::max(std::min(held, kMostGroupBytes) * kKeyBytes, bins ? kBinBytesPerKey * length : 0) +
      std::min(job.q_count(), kMostGroupBytes) * Results<Key>::kBytesEach;
  const int threads = thread_limit(job.context);
  const int64_t size = group_size(job.slices, bytes_per_slice, threads);

  // Threads share each group where there are too few groups to keep them equally busy.
  const int64_t groups = ceil_div(count, size);
  const bool share =
      groups < 4 * int64_t{threads} && groups % threads != 0 && length >= 4 * kKeysPerTask / size;
  const double nanoseconds = static_cast<double>(length) * kKeyBytes / 8;
  for_each_chunk(job.context, {count, nanoseconds, size, share ? threads : 1},
                 [&](int64_t begin, int64_t end) {
                   Scratch scratch;
                   const Results<Key> results(job, size, scratch);
                   Wanted<Key> wanted(job, scratch);
                   for (int64_t first = begin; first < end; first += size) {
                     const Interval slices = {first, std::min(size, end - first)};
                     const Group<Key> group = {
                         job, kernels, reader, wanted, slices, results.picks(), share ? threads : 1};
                     pick(group, bins, sieves);
                     results.write(slices);
                   }
                 });
}

}  // namespace

void quantiles_by_selection(const Job& job) {
  visit_key(job.slices.x.dtype(), [&]<class Key>(std::type_identity<Key>) { run<Key>(job); });
}

}  // namespace sheaf::quantiles
