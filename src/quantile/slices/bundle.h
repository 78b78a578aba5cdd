// Neighbouring long slices that are read together, and the threads that share them.
#pragma once

#include <cstdint>
#include <span>

#include "core/function_ref.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "quantile/kernels.h"
#include "quantile/slices/reader.h"

namespace sheaf::quantile {

// How many slices to bundle, if each takes this much scratch. Threads share a bundle rather than take fewer
// than `least` slices each.
int64_t bundle_size(const Slices& slices, int64_t bytes_per_slice, int threads,
                    int64_t least = kLeastBundleSlices);

inline int threads_per_bundle(const Slices& slices, int64_t size, int threads) {
  return threads_per_slice(ceil_div(slices.count(), size), std::min(slices.length(), kMostKeysPerTask) * size,
                           threads);
}

template <class Key>
struct Bundle {
  // The keys of each slice.
  struct Rows {
    Key* keys;
    int64_t pitch;

    Key* operator[](int64_t slice) const { return keys + slice * pitch; }
  };

  // The same elements of each slice, with kHighest in place of NaN and as padding.
  struct Buffer {
    Rows rows;
    int64_t length, padded_length;
    Lookahead& upcoming;
  };

  const Kernels<Key>& kernels;
  const KeyReader<Key>& reader;
  Interval slices;
  int threads;

  int64_t length() const { return reader.slices().length(); }
  Bundle only(int64_t index) const { return {kernels, reader, {slices.first + index, 1}, threads}; }

  // Room for `read`.
  Rows take_rows(int64_t elements, Scratch& scratch) const;

  // These three return whether there is a NaN. The first writes to keys[element * slices.count + slice].
  bool read_interleaved(Interval elements, Key* keys) const;
  bool read(Interval elements, Rows rows) const;
  bool read_sample(int64_t index, uint64_t seed, std::span<Key> sample) const;

  // Calls `visit` for buffers that cover the elements, and adds each slice's NaN to `nans`.
  void for_each_buffer(Interval elements, int64_t* nans, FunctionRef<void(const Buffer&)> visit) const;

  // Calls `task(elements)`, on the threads, for stretches that cover the slices.
  void for_each_stretch(FunctionRef<void(Interval)> task) const;
};

}  // namespace sheaf::quantile
