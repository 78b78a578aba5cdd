// Long slices, one or a few at a time: selects among all their keys, or among those that a sieve keeps.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <span>

#include "core/integer.h"
#include "core/scratch.h"
#include "core/threads.h"
#include "quantile/job.h"
#include "quantile/keys.h"
#include "quantile/results.h"
#include "quantile/sieve.h"

namespace sheaf::quantiles {
namespace {

// Slices that lie side by side are read in groups that span this much of a row, to use cache lines whole.
constexpr int64_t kGroupRowBytes = 128;
// A group shrinks rather than hold more keys than this.
constexpr int64_t kMostGroupBytes = 16 << 20;
// What is read before it is worked on, so that it is still in the first-level cache.
constexpr int64_t kStripBytes = 8 << 10;
// Each call of the sifting kernel sums its counters, so it should get at least this many keys.
constexpr int64_t kLeastSiftedKeys = 1024;
// The least work on one slice that pays for a thread.
constexpr int64_t kKeysPerTask = 1 << 15;
// One quantile in a thousand escapes such brackets.
constexpr double kDeviations = 3.3;

// Balances the cost of the sample against that of the keys kept, about 3.3 length / sqrt(size) for each q.
int64_t sample_size(const Job& job) {
  const double weight = static_cast<double>(job.slices.length()) * static_cast<double>(job.q_count());
  return static_cast<int64_t>(0.5 * std::cbrt(weight * weight));
}

bool suits_sieve(const Job& job) {
  return job.q_count() <= kMostSiftedQ && job.slices.length() >= 3000 * job.q_count();
}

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

// The ranks that a slice's quantiles need, and their keys.
template <class Key>
class Wanted {
 public:
  Wanted(const Job& job, Scratch& scratch)
      : q_count_(job.q_count()),
        positions_(job.q, job.method, job.skip_nan, job.slices.length(), scratch),
        ranks_(scratch.take<int64_t>(2 * q_count_)),
        lower_index_(scratch.take<int64_t>(q_count_)),
        values_(scratch.take<Key>(2 * q_count_)) {}

  // Ascending. None if the results are NaN.
  std::span<const int64_t> ranks(int64_t nans) {
    if (nans != nans_) list_ranks(nans);
    return {ranks_, ranks_ + (positions_.numbers(nans) == 0 ? 0 : count_)};
  }

  Key* values() const { return values_; }

  // Once the values of the latest ranks are there.
  void pick(const Picks<Key>& picks, int64_t slice) {
    if (positions_.numbers(nans_) == 0) values_[0] = 0;
    const Position* position = positions_.with_nans(nans_);
    for (int64_t q = 0; q < q_count_; ++q) {
      const Key* lower = values_ + lower_index_[q];
      picks.set(q, slice, *lower, lower[position[q].upper - position[q].lower], position[q].fraction);
    }
  }

 private:
  void list_ranks(int64_t nans) {
    nans_ = nans;
    const Position* position = positions_.with_nans(nans);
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

  int64_t q_count_;
  Positions positions_;
  int64_t* ranks_;
  int64_t* lower_index_;
  Key* values_;
  int64_t nans_ = -1;
  int64_t count_ = 0;
};

template <class Key>
class LongSlices {
 public:
  explicit LongSlices(const Job& job)
      : job_(job), kernels_(kernels_for<Key>()), reader_(job.slices), length_(job.slices.length()) {}

  void run() {
    const int threads = thread_limit(job_.context);
    const int64_t group = group_size();
    const int64_t count = job_.slices.count();
    // Threads share each group where there are too few groups to keep them equally busy.
    const bool share =
        count < 4 * group * threads && group * length_ >= 4 * kKeysPerTask && count % (group * threads) != 0;
    threads_ = share ? threads : 1;
    const double nanoseconds = static_cast<double>(length_) * sizeof(Key) / 8;
    for_each_chunk(job_.context, {count, nanoseconds, group, share}, [&](int64_t begin, int64_t end) {
      Scratch scratch;
      const Results<Key> results(job_, group, scratch);
      for (int64_t first = begin; first < end; first += group) {
        const Interval slices = {first, std::min(group, end - first)};
        if (sieving_) {
          by_sieve(slices, {results.picks(), first}, 0);
        } else {
          by_copy(slices, {results.picks(), first});
        }
        results.write(slices);
      }
    });
  }

 private:
  static constexpr int64_t kKeyBytes = sizeof(Key);

  struct Target {
    const Picks<Key>& picks;
    int64_t first_slice;
  };

  // What the pass over one slice gathers. Threads add to it.
  struct Harvest {
    Sieve<Key> sieve;
    Key* kept;
    int64_t capacity, kept_count, nans;
    int64_t up_to[kMostCuts];
  };

  int64_t group_size() const {
    if (!job_.slices.side_by_side()) return 1;
    const int64_t held = sieving_ ? 8 * sample_size_ : length_;
    const int64_t most =
        std::clamp<int64_t>(kMostGroupBytes / kKeyBytes / held, 1, kGroupRowBytes / kKeyBytes);
    return std::clamp<int64_t>(job_.slices.count(), 1, most);
  }

  // Room for `read`: the transposes write whole vectors, and whole blocks of slices.
  static int64_t rows_for(Interval slices) { return slices.count == 1 ? 1 : round_up(slices.count, 4); }
  // Rows a multiple of 4 KiB apart would share their cache sets.
  static int64_t pitch_for(int64_t elements) { return round_up(elements, kKeyPadding) | (64 / kKeyBytes); }

  // To keys[slice * pitch + element]. Returns whether there is a NaN.
  bool read(Interval slices, Interval elements, Key* keys, int64_t pitch) const {
    if (slices.count == 1) return reader_.read_by_slice(slices, elements, keys, pitch);
    const int64_t strip_length = round_up(ceil_div(kStripBytes / kKeyBytes, slices.count), kernels_.lanes);
    Scratch scratch;
    Key* strip = scratch.take<Key>(strip_length * slices.count + kKeyPadding);
    bool has_nan = false;
    for (int64_t done = 0; done < elements.count; done += strip_length) {
      const int64_t count = std::min(strip_length, elements.count - done);
      has_nan |= reader_.read_by_element(slices, {elements.first + done, count}, strip, slices.count);
      kernels_.transpose(strip, slices.count, count, slices.count, keys + done, pitch);
    }
    return has_nan;
  }

  // Calls `task(elements)` for stretches that cover a slice, on the threads.
  void for_each_stretch(Interval slices, FunctionRef<void(Interval)> task) const {
    if (threads_ == 1) return task({0, length_});
    const int64_t even = length_ / (16 * int64_t{threads_});
    const int64_t stretch = round_up(std::max(even, kKeysPerTask / slices.count), kLeastSiftedKeys);
    parallel_for(threads_, ceil_div(length_, stretch), [&](int64_t index) {
      task({index * stretch, std::min(stretch, length_ - index * stretch)});
    });
  }

  // Calls `task(index, wanted, threads)` for each slice of a group, on the threads.
  void for_each_slice(Interval slices, FunctionRef<void(int64_t, Wanted<Key>&, int)> task) const {
    const int64_t teams = std::min<int64_t>(threads_, slices.count);
    parallel_for(threads_, teams, [&](int64_t team) {
      Scratch scratch;
      Wanted<Key> wanted(job_, scratch);
      for (int64_t i = team; i < slices.count; i += teams)
        task(i, wanted, static_cast<int>(threads_ / teams));
    });
  }

  void by_copy(Interval slices, Target target) const {
    Scratch scratch;
    const int64_t pitch = pitch_for(length_);
    Key* keys = scratch.take<Key>(rows_for(slices) * pitch);
    std::atomic<bool> has_nan = false;
    for_each_stretch(slices, [&](Interval elements) {
      if (read(slices, elements, keys + elements.first, pitch)) has_nan = true;
    });
    for_each_slice(slices, [&](int64_t i, Wanted<Key>& wanted, int threads) {
      const std::span<Key> slice(keys + i * pitch, length_);
      const int64_t nans = has_nan ? kernels_.screen(slice.data(), length_) : 0;
      select_on_threads<Key>({slice, wanted.ranks(nans), wanted.values()}, threads);
      wanted.pick(target.picks, slices.first + i - target.first_slice);
    });
  }

  void plan(int64_t slice, int attempt, Harvest& harvest) const {
    Scratch scratch;
    const std::span<Key> sample(scratch.take<Key>(sample_size_), sample_size_);
    const bool has_nan = reader_.read_sample(slice, Random(attempt), sample);
    const int64_t numbers = sample_size_ - (has_nan ? kernels_.screen(sample.data(), sample_size_) : 0);
    harvest.sieve.bracket(sample, numbers, job_.q, kDeviations);
    harvest.capacity = harvest.sieve.capacity(length_, sample_size_);
    harvest.kept_count = harvest.nans = 0;
    std::ranges::fill(harvest.up_to, 0);
  }

  void sift(Interval slices, Interval elements, Harvest* harvests) const {
    const int64_t step =
        round_up(std::max(kStripBytes / kKeyBytes / slices.count, kLeastSiftedKeys), kKeyPadding);
    const int64_t pitch = pitch_for(step);
    Scratch scratch;
    Key* keys = scratch.take<Key>(rows_for(slices) * pitch);
    Key* kept = scratch.take<Key>(step + kKeyPadding);
    int64_t* up_to = scratch.take<int64_t>(slices.count * kMostCuts);
    std::fill_n(up_to, slices.count * kMostCuts, 0);
    for (int64_t first = elements.first; first < elements.end(); first += step) {
      const int64_t count = std::min(step, elements.end() - first);
      const int64_t padded = round_up(count, kKeyPadding);
      const bool has_nan = read(slices, {first, count}, keys, pitch);
      for (int64_t i = 0; i < slices.count; ++i) {
        Harvest& harvest = harvests[i];
        Key* row = keys + i * pitch;
        if (has_nan) std::atomic_ref(harvest.nans) += kernels_.screen(row, count);
        std::fill(row + count, row + padded, kHighest<Key>);
        const int64_t found =
            kernels_.sift({row, row + padded}, harvest.sieve.cuts(), up_to + i * kMostCuts, kept);
        const int64_t at = std::atomic_ref(harvest.kept_count).fetch_add(found);
        if (at + found <= harvest.capacity) std::copy_n(kept, found, harvest.kept + at);
      }
    }
    for (int64_t i = 0; i < slices.count; ++i) {
      for (size_t cut = 0; cut < harvests[i].sieve.cuts().size(); ++cut) {
        std::atomic_ref(harvests[i].up_to[cut]) += up_to[i * kMostCuts + cut];
      }
    }
  }

  // Returns false if the sieve has missed a rank, or caught more than there is room for.
  static bool select_in(const Harvest& harvest, Wanted<Key>& wanted, int threads) {
    const auto ranks = wanted.ranks(harvest.nans);
    int64_t kept_ranks[2 * kMostSiftedQ];
    Key* destinations[2 * kMostSiftedQ];
    const int64_t count =
        harvest.sieve.resolve(harvest.up_to, ranks, wanted.values(), kept_ranks, destinations);
    if (count <= 0) return count == 0;
    if (harvest.kept_count > harvest.capacity) return false;
    Key values[2 * kMostSiftedQ];
    select_on_threads<Key>(
        {{harvest.kept, harvest.kept + harvest.kept_count}, {kept_ranks, kept_ranks + count}, values},
        threads);
    for (int64_t i = 0; i < count; ++i) *destinations[i] = values[i];
    return true;
  }

  // Sets `missed[i]` for each slice that needs another attempt.
  void try_sieve(Interval slices, Target target, int attempt, bool* missed) const {
    Scratch scratch;
    auto* harvests = scratch.take<Harvest>(slices.count);
    parallel_for(threads_, slices.count, [&](int64_t i) { plan(slices.first + i, attempt, harvests[i]); });
    for (int64_t i = 0; i < slices.count; ++i) harvests[i].kept = scratch.take<Key>(harvests[i].capacity);
    for_each_stretch(slices, [&](Interval elements) { sift(slices, elements, harvests); });
    for_each_slice(slices, [&](int64_t i, Wanted<Key>& wanted, int threads) {
      missed[i] = !select_in(harvests[i], wanted, threads);
      if (!missed[i]) wanted.pick(target.picks, slices.first + i - target.first_slice);
    });
  }

  void by_sieve(Interval slices, Target target, int attempt) const {
    if (attempt == 3) return by_copy(slices, target);
    bool missed[256];
    try_sieve(slices, target, attempt, missed);
    for (int64_t i = 0; i < slices.count; ++i) {
      if (missed[i]) by_sieve({slices.first + i, 1}, target, attempt + 1);
    }
  }

  const Job& job_;
  const Kernels<Key>& kernels_;
  KeyReader<Key> reader_;
  int64_t length_;
  bool sieving_ = suits_sieve(job_);
  int64_t sample_size_ = sample_size(job_);
  int threads_ = 1;  // that share one group
};

}  // namespace

void quantiles_by_selection(const Job& job) {
  visit_key(job.slices.x.dtype(), [&]<class Key>(std::type_identity<Key>) { LongSlices<Key>(job).run(); });
}

}  // namespace sheaf::quantiles
