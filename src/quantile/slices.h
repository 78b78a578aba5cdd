// A tensor seen as a list of slices, each a list of elements.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <span>

#include "batch/batch_index.h"
#include "core/tensor/tensor.h"
#include "quantile/kernels.h"
#include "quantile/random.h"

namespace sheaf::quantiles {

using AxisSet = std::bitset<SHEAF_MAX_RANK>;

struct Interval {
  int64_t first, count;

  int64_t end() const { return first + count; }
};

// Calls `visit(done, count, offsets)` for each run of evenly spaced items, after `done` others.
template <size_t kOperands, class Visit>
void visit_runs(const BatchIndex<kOperands>& index, Interval items, const Visit& visit) {
  for (int64_t done = 0; done < items.count;) {
    const auto position = index.locate(items.first + done);
    const int64_t count = std::min(position.run, items.count - done);
    visit(done, count, position.offsets);
    done += count;
  }
}

struct Slices {
  enum class Order {
    kOfMemory,   // axes are reordered and reversed to suit the strides
    kOfIndices,  // row-major, so tensors of one shape agree
  };
  static constexpr size_t kInput = 0;
  static constexpr size_t kOutput = 1;

  // `out_strides` has an entry for each axis of x: 0 for a reduced one.
  Slices(const Tensor& x, AxisSet reduced, const Extents& out_strides, Order order);

  int64_t count() const { return kept.count(); }
  int64_t length() const { return within.count(); }
  int64_t origin_of(int64_t slice) const { return origin[kInput] + kept.locate(slice).offsets[kInput]; }
  // Whether neighbours in memory belong to neighbouring slices, as along a leading axis.
  bool side_by_side() const;

  // For these elements, as far as their first runs go. It does nothing if no two of them are neighbours.
  Lookahead lookahead(Interval slices, Interval elements) const;

  const Tensor& x;
  BatchIndex<2> kept;               // from slice to slice, in the input and the output
  BatchIndex<1> within;             // from element to element
  BatchIndex<2>::Offsets origin{};  // of the first slice's first element, and of its results
};

// From the start of a slice to its elements, asked for in ascending order.
class ElementOffsets {
 public:
  explicit ElementOffsets(const Slices& slices) : within_(slices.within), step_(within_.steps()[0]) {}

  int64_t operator()(int64_t element) {
    if (element >= run_.end()) {
      const auto position = within_.locate(element);
      run_ = {element, position.run};
      run_offset_ = position.offsets[0];
    }
    return run_offset_ + (element - run_.first) * step_;
  }

 private:
  const BatchIndex<1>& within_;
  int64_t step_;
  Interval run_ = {0, 0};
  int64_t run_offset_ = 0;
};

// Reads parts of slices as keys. Each function returns whether it met a NaN.
template <class Key>
class KeyReader {
 public:
  explicit KeyReader(const Slices& slices)
      : slices_(slices), codec_(kernels_for<Key>().codec(slices.x.dtype())) {}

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
      const Grid turned = {grid.data,          grid.offset, grid.columns,
                           grid.column_stride, grid.rows,   grid.row_stride};
      return codec_.read(turned, keys + element * pitch + slice, pitch);
    });
  }

  // One element at random from each of as many equal stretches as `sample` has room for.
  bool read_sample(int64_t slice, Interval elements, Random random, std::span<Key> sample) const {
    constexpr int64_t kBatch = 256;
    const int64_t origin = slices_.origin_of(slice);
    const int64_t size = std::ssize(sample);
    const int64_t stretch = elements.count / size;
    const int64_t spare = elements.count % size;
    ElementOffsets offset_of(slices_);
    int64_t start = elements.first;
    int64_t carry = 0;  // spreads the spare elements evenly, as in Bresenham's line
    bool has_nan = false;
    for (int64_t done = 0; done < size; done += kBatch) {
      int64_t offsets[kBatch];
      const std::span<int64_t> batch(offsets, std::min(kBatch, size - done));
      for (int64_t& offset : batch) {
        carry += spare;
        const int64_t extra = carry >= size ? 1 : 0;
        carry -= extra * size;
        offset = origin + offset_of(start + random.below(stretch + extra));
        start += stretch + extra;
      }
      has_nan |= codec_.gather(slices_.x.data(), batch, &sample[done]);
    }
    return has_nan;
  }

 private:
  // The grids have a row for each slice.
  template <class Read>
  bool for_each_grid(Interval slices, Interval elements, const Read& read) const {
    bool has_nan = false;
    visit_runs(slices_.kept, slices, [&](int64_t slice, int64_t rows, const auto& outer) {
      visit_runs(slices_.within, elements, [&](int64_t element, int64_t columns, const auto& inner) {
        const Grid grid = {.data = slices_.x.data(),
                           .offset = slices_.origin[Slices::kInput] + outer[Slices::kInput] + inner[0],
                           .rows = rows,
                           .row_stride = slices_.kept.steps()[Slices::kInput],
                           .columns = columns,
                           .column_stride = slices_.within.steps()[0]};
        has_nan |= read(slice, element, grid);
      });
    });
    return has_nan;
  }

  const Slices& slices_;
  Codec<Key> codec_;
};

}  // namespace sheaf::quantiles
