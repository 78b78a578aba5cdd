// Reads weights of any dtype as doubles.
#pragma once

#include <cstdint>
#include <span>

#include "core/function_ref.h"
#include "quantile/slices/reader.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {

// Keys and weights are converted this many at a time, on the stack.
constexpr int64_t kWeightsPerBuffer = kBufferBytes / 2 / sizeof(double);

// Calls `visit(first, weights)` for buffers that cover these elements of a slice.
void for_each_weights(const Slices& weights, int64_t slice, Interval elements,
                      FunctionRef<void(int64_t, std::span<const double>)> visit);

template <class Key>
struct WeightedBuffer {
  int64_t first;
  std::span<const Key> keys;
  const double* weights;
  bool has_nan;

  // Whether the element is a number that has weight.
  size_t takes_part(size_t i) const {
    return size_t{weights[i] > 0} & ~(size_t{has_nan} & size_t{marks_nan(keys[i])});
  }
};

// One slice of x, and its weights.
template <class Key>
struct WeightedSlice {
  const KeyReader<Key>& reader;
  const Slices& weights;
  int64_t index;

  // Calls `visit` for buffers that cover the elements. Returns whether there is a NaN.
  template <class Visit>
  bool for_each_buffer(Interval elements, const Visit& visit) const {
    bool any_nan = false;
    for_each_weights(weights, index, elements, [&](int64_t first, std::span<const double> values) {
      Key keys[kWeightsPerBuffer];
      const bool has_nan =
          reader.read_by_slice({index, 1}, {first, std::ssize(values)}, keys, kWeightsPerBuffer);
      any_nan |= has_nan;
      visit(WeightedBuffer<Key>{first, {keys, values.size()}, values.data(), has_nan});
    });
    return any_nan;
  }
};

}  // namespace sheaf::quantile
