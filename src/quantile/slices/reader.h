// Reads parts of slices as keys.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "quantile/kernels.h"
#include "quantile/sampling.h"
#include "quantile/slices/slices.h"

namespace sheaf::quantile {

// Each function returns whether it met a NaN.
template <class Key>
class KeyReader {
 public:
  explicit KeyReader(const Slices& slices)
      : slices_(slices), codec_(kernels_for<Key>().codec(slices.dtype)) {}

  const Slices& slices() const { return slices_; }
  const Codec<Key>& codec() const { return codec_; }

  // To keys[slice * pitch + element], both counted from the start of their interval.
  bool read_by_slice(Interval slices, Interval elements, Key* keys, int64_t pitch) const {
    return for_each_grid(slices, elements, [&](int64_t slice, int64_t element, const Grid& grid) {
      return codec_.read(grid, keys + slice * pitch + element, pitch);
    });
  }

  // To keys[element * pitch + slice].
  bool read_by_element(Interval slices, Interval elements, Key* keys, int64_t pitch) const {
    return for_each_grid(slices, elements, [&](int64_t slice, int64_t element, const Grid& grid) {
      return codec_.read(grid.transposed(), keys + element * pitch + slice, pitch);
    });
  }

  bool gather(std::span<const int64_t> offsets, Key* keys) const {
    const int64_t count = std::ssize(offsets);
    return count != 0 && codec_.read({slices_.data, 0, {1}, {count, 0, offsets.data()}}, keys, count);
  }

  // One element at random from each of as many equal stretches as `sample` has room for.
  bool read_sample(int64_t slice, Interval elements, Random random, std::span<Key> sample) const {
    const int64_t origin = slices_.kept.offset_of(slice);
    const int64_t size = std::ssize(sample);
    const int64_t stretch = elements.count / size;
    const int64_t spare = elements.count % size;
    AscendingOffsets offset_of(slices_.within);
    int64_t start = elements.first;
    int64_t carry = 0;  // spreads the spare elements evenly, as in Bresenham's line
    bool has_nan = false;
    for (int64_t done = 0; done < size; done += kLongestTable) {
      int64_t offsets[kLongestTable];
      const std::span<int64_t> some(offsets, std::min(kLongestTable, size - done));
      for (int64_t& offset : some) {
        carry += spare;
        const int64_t extra = carry >= size ? 1 : 0;
        carry -= extra * size;
        offset = origin + offset_of(start + random.below(stretch + extra));
        start += stretch + extra;
      }
      has_nan |= gather(some, &sample[done]);
    }
    return has_nan;
  }

 private:
  // The grids have a row for each slice.
  template <class Read>
  bool for_each_grid(Interval slices, Interval elements, const Read& read) const {
    bool has_nan = false;
    slices_.kept.for_each_run(slices, [&](int64_t slice, int64_t outer, const Run& rows) {
      slices_.within.for_each_run(elements, [&](int64_t element, int64_t inner, const Run& columns) {
        has_nan |= read(slice, element, Grid{slices_.data, outer + inner, rows, columns});
      });
    });
    return has_nan;
  }

  const Slices& slices_;
  Codec<Key> codec_;
};

}  // namespace sheaf::quantile
