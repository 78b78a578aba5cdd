// Neighbouring long slices that are read together, and the threads that share them.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <span>

#include "core/error.h"
#include "core/function_ref.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"
#include "quantile/job.h"
#include "quantile/kernels.h"
#include "quantile/random.h"
#include "quantile/wanted.h"

namespace sheaf::quantiles {

// What is read before it is worked on, so that it is still in the first-level cache.
constexpr int64_t kStripBytes = 8 << 10;

template <class Key>
struct Group {
  const Job& job;
  const Kernels<Key>& kernels;
  const KeyReader<Key>& reader;
  Wanted<Key>& wanted;  // for one thread
  Interval slices;
  Picks<Key> picks;  // from the first of the slices on
  int threads;

  int64_t length() const { return job.slices.length(); }

  Group only(int64_t index) const {
    const Picks<Key> its_picks = {picks.lower + index, picks.upper + index, picks.fraction + index,
                                  picks.q_count, picks.pitch};
    return {job, kernels, reader, wanted, {slices.first + index, 1}, its_picks, threads};
  }

  struct Rows {
    Key* keys;
    int64_t pitch;

    Key* operator[](int64_t slice) const { return keys + slice * pitch; }
  };

  // Room for `read`, whose transposes write whole vectors and up to four slices at a time. The pitch is an
  // odd number of cache lines, so that the rows fall into different cache sets.
  Rows take_rows(int64_t elements, Scratch& scratch) const {
    constexpr int64_t kMostElements = std::numeric_limits<int64_t>::max() / 16;  // only a broadcast is longer
    if (elements > kMostElements)
      fail(SHEAF_ERROR_TOO_LARGE, "x: expected slices of at most ", kMostElements, " elements, got ",
           elements);
    const int64_t pitch = round_up(elements, kKeyPadding) + 64 / int64_t{sizeof(Key)};
    return {scratch.take<Key>((slices.count == 1 ? 1 : round_up(slices.count, 4)) * pitch), pitch};
  }

  // To keys[element * slices.count + slice]. Returns whether there is a NaN.
  bool read_interleaved(Interval elements, Key* keys) const {
    return slices.count == 1 ? reader.read_by_slice(slices, elements, keys, elements.count)
                             : reader.read_by_element(slices, elements, keys, slices.count);
  }

  // Returns whether there is a NaN.
  bool read(Interval elements, Rows rows) const {
    if (slices.count == 1) return reader.read_by_slice(slices, elements, rows.keys, rows.pitch);
    const int64_t strip_length =
        round_up(ceil_div(kStripBytes / int64_t{sizeof(Key)}, slices.count), kernels.lanes);
    Scratch scratch;
    Key* strip = scratch.take<Key>(strip_length * slices.count + kKeyPadding);
    bool has_nan = false;
    for (int64_t done = 0; done < elements.count; done += strip_length) {
      const int64_t count = std::min(strip_length, elements.count - done);
      has_nan |= read_interleaved({elements.first + done, count}, strip);
      kernels.transpose(strip, slices.count, count, slices.count, rows.keys + done, rows.pitch);
    }
    return has_nan;
  }

  // Returns whether there is a NaN.
  bool read_sample(int64_t index, int attempt, std::span<Key> sample) const {
    constexpr int64_t kSamplesPerTask = 1 << 14;  // enough that parts which differ by one are sampled alike
    const int64_t parts = ceil_div(std::ssize(sample), kSamplesPerTask);
    const auto share = [&](int64_t total, int64_t part) -> Interval {
      return {total / parts * part + std::min(part, total % parts),
              total / parts + (part < total % parts ? 1 : 0)};
    };
    std::atomic<bool> has_nan = false;
    parallel_for(slices.count == 1 ? threads : 1, parts, [&](int64_t part) {
      const Interval places = share(std::ssize(sample), part);
      if (reader.read_sample(slices.first + index, share(length(), part), Random(attempt * parts + part),
                             sample.subspan(places.first, places.count)))
        has_nan = true;
    });
    return has_nan;
  }

  // Calls `task(elements)` for stretches that cover the slices.
  void for_each_stretch(FunctionRef<void(Interval)> task) const {
    constexpr int64_t kStretchesPerThread = 16;  // so that the threads finish together
    if (threads == 1) return task({0, length()});
    const int64_t stretch = round_up(
        std::max(length() / (kStretchesPerThread * threads), kKeysPerTask / slices.count), kKeyPadding);
    parallel_for(threads, ceil_div(length(), stretch), [&](int64_t index) {
      task({index * stretch, std::min(stretch, length() - index * stretch)});
    });
  }

  // Calls `task(index, wanted, threads)` for each slice, with the threads that it has to itself.
  void for_each_slice(FunctionRef<void(int64_t, Wanted<Key>&, int)> task) const {
    if (threads == 1 || slices.count == 1) {
      for (int64_t index = 0; index < slices.count; ++index) task(index, wanted, threads);
      return;
    }
    parallel_for(threads, slices.count, [&](int64_t index) {
      Scratch scratch;
      Wanted<Key> its_own(job, scratch);
      task(index, its_own, static_cast<int>(std::max<int64_t>(threads / slices.count, 1)));
    });
  }
};

}  // namespace sheaf::quantiles
