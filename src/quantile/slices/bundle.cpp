#include "quantile/slices/bundle.h"

#include <algorithm>
#include <atomic>

#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/keys/keys.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Bundles of about equal size and, if they stay wide enough, the same number for each thread: sharing a
// bundle moves its keys between the cores.
int64_t bundle_size(const Slices& slices, int64_t bytes_per_slice, int threads, int64_t least) {
  if (!slices.side_by_side() || slices.count() == 0) return 1;
  const int64_t most = std::clamp<int64_t>(kMostBundleBytes / bytes_per_slice, 1, kMostBundleSlices);
  if (slices.kept.has_short_runs() && slices.within.has_short_runs()) return std::min(most, slices.count());
  const int64_t row = slices.kept.run_length();
  const int64_t bundles = ceil_div(row, most);
  const int64_t even_size = ceil_div(row, round_up(bundles, threads));
  return even_size >= least ? even_size : ceil_div(row, bundles);
}

// The transposes write whole vectors and up to four slices at a time. The pitch is an odd number of cache
// lines, so that the rows fall into different cache sets.
template <class Key>
auto Bundle<Key>::take_rows(int64_t elements, Scratch& scratch) const -> Rows {
  require_countable_bytes(elements);
  const int64_t pitch = round_up(elements, kKeyPadding) + kLineBytes / int64_t{sizeof(Key)};
  return {scratch.take<Key>((slices.count == 1 ? 1 : round_up(slices.count, 4)) * pitch), pitch};
}

template <class Key>
bool Bundle<Key>::read_interleaved(Interval elements, Key* keys) const {
  return slices.count == 1 ? reader.read_by_slice(slices, elements, keys, elements.count)
                           : reader.read_by_element(slices, elements, keys, slices.count);
}

template <class Key>
bool Bundle<Key>::read(Interval elements, Rows rows) const {
  const Index& within = reader.slices().within;
  if (slices.count == 1 || (within.has_short_runs() && !within.is_list())) {
    return reader.read_by_slice(slices, elements, rows.keys, rows.pitch);
  }
  const int64_t step = round_up(ceil_div(kBufferBytes / int64_t{sizeof(Key)}, slices.count), kernels.lanes);
  Scratch scratch;
  Key* interleaved = scratch.take<Key>(step * slices.count + kKeyPadding);
  bool has_nan = false;
  for (int64_t done = 0; done < elements.count; done += step) {
    const int64_t count = std::min(step, elements.count - done);
    has_nan |= read_interleaved({elements.first + done, count}, interleaved);
    kernels.transpose(interleaved, slices.count, count, slices.count, rows.keys + done, rows.pitch);
  }
  return has_nan;
}

template <class Key>
bool Bundle<Key>::read_sample(int64_t index, uint64_t seed, std::span<Key> sample) const {
  constexpr int64_t kSamplesPerTask = 1 << 14;  // enough that parts which differ by one are sampled alike
  const int64_t parts = ceil_div(std::ssize(sample), kSamplesPerTask);
  std::atomic<bool> has_nan = false;
  parallel_for(slices.count == 1 ? threads : 1, parts, [&](int64_t part) {
    const Interval places = even_part(std::ssize(sample), parts, part);
    if (reader.read_sample(slices.first + index, even_part(length(), parts, part),
                           Random(seed * parts + part), sample.subspan(places.first, places.count))) {
      has_nan = true;
    }
  });
  return has_nan;
}

template <class Key>
void Bundle<Key>::for_each_buffer(Interval elements, int64_t* nans,
                                  FunctionRef<void(const Buffer&)> visit) const {
  const int64_t step = slices.count == 1 ? kBufferBytes / int64_t{sizeof(Key)} : kLeastFilteredKeys;
  Scratch scratch;
  const Rows rows = take_rows(step, scratch);
  for (int64_t first = elements.first; first < elements.end(); first += step) {
    const int64_t count = std::min(step, elements.end() - first);
    const int64_t padded = round_up(count, kKeyPadding);
    const bool has_nan = read({first, count}, rows);
    for (int64_t i = 0; i < slices.count; ++i) {
      if (has_nan) nans[i] += kernels.replace_nans(rows[i], count);
      std::fill(rows[i] + count, rows[i] + padded, kHighest<Key>);
    }
    Lookahead upcoming =
        reader.slices().lookahead(slices, {first + count, std::min(step, elements.end() - first - count)});
    visit({rows, count, padded, upcoming});
  }
}

template <class Key>
void Bundle<Key>::for_each_stretch(FunctionRef<void(Interval)> task) const {
  const int64_t share = threads == 1 ? length() : length() / (kTasksPerThread * threads);
  const int64_t stretch =
      round_up(std::clamp(share, kKeysPerTask / slices.count, kMostKeysPerTask / slices.count), kKeyPadding);
  if (length() <= stretch) return task({0, length()});
  parallel_for(threads, ceil_div(length(), stretch), [&](int64_t index) {
    task({index * stretch, std::min(stretch, length() - index * stretch)});
  });
}

template struct Bundle<int32_t>;
template struct Bundle<int64_t>;
template struct Bundle<double>;

}  // namespace sheaf::quantile
