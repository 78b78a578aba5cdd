#include "quantile/weighted/weights.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>

#include "core/dtype.h"
#include "core/error.h"
#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/progress.h"
#include "quantile/weighted/weighted.h"

namespace sheaf::quantile {
namespace {

// The tensor with each broadcast axis cut to one element.
Tensor without_repeats(const Tensor& tensor) {
  Extents shape = tensor.shape();
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.strides()[axis] == 0) shape[axis] = 1;
  }
  return {tensor.data(), tensor.dtype(), shape, tensor.strides().begin(), Tensor::Access::kRead};
}

bool is_weight(double weight) { return weight >= 0 && weight <= std::numeric_limits<double>::max(); }

void check_values(std::span<const double> values) {
  // Without a branch, the top bit tells of a sign or of an exponent that is all ones.
  uint64_t suspects = 0;
  for (const double weight : values) {
    const auto bits = std::bit_cast<uint64_t>(weight);
    suspects |= bits | (bits + (uint64_t{1} << 52));
  }
  const auto bad = suspects >> 63 == 0 ? values.end() : std::ranges::find_if_not(values, is_weight);
  if (bad != values.end())
    fail(SHEAF_ERROR_ARGUMENT, "weights: expected finite values of at least 0, got ", *bad);
}

bool any_positive(std::span<const double> values) {
  return std::ranges::any_of(values, [](double weight) { return weight > 0; });
}

// The elements of these slices, end to end. They fit one buffer.
void visit_weights(const Slices& weights, Interval slices, Interval elements,
                   FunctionRef<void(std::span<const double>)> visit) {
  visit_key(weights.dtype, [&]<class Key>(std::type_identity<Key>) {
    const KeyReader<Key> reader(weights);
    const int64_t count = slices.count * elements.count;
    Key keys[kWeightsPerBuffer];
    double values[kWeightsPerBuffer];
    const bool has_nan = reader.read_by_slice(slices, elements, keys, elements.count);
    reader.codec().to_doubles(keys, count, values);
    for (int64_t i = 0; has_nan && i < count; ++i) {
      if (marks_nan(keys[i])) values[i] = std::numeric_limits<double>::quiet_NaN();
    }
    visit({values, values + count});
  });
}

// These three return whether each slice has a weight above 0.
bool check_short_slices(const Slices& weights, Interval slices) {
  bool have_weight = true;
  visit_weights(weights, slices, {0, weights.length()}, [&](std::span<const double> values) {
    check_values(values);
    for (int64_t i = 0; have_weight && i < slices.count; ++i)
      have_weight = any_positive(values.subspan(i * weights.length(), weights.length()));
  });
  return have_weight;
}

bool check_stretch(const Slices& weights, int64_t slice, Interval elements) {
  bool has_weight = false;
  for_each_weights(weights, slice, elements, [&](int64_t /*first*/, std::span<const double> values) {
    check_values(values);
    has_weight = has_weight || any_positive(values);
  });
  return has_weight;
}

bool check_slice(const Slices& weights, int64_t slice, int threads) {
  if (weights.length() <= kKeysPerTask) return check_stretch(weights, slice, {0, weights.length()});
  std::atomic<bool> has_weight = false;
  const int64_t tasks = ceil_div(weights.length(), kKeysPerTask);
  parallel_for(threads, tasks, [&](int64_t task) {
    if (check_stretch(weights, slice, even_part(weights.length(), tasks, task))) has_weight = true;
  });
  return has_weight;
}

}  // namespace

void for_each_weights(const Slices& weights, int64_t slice, Interval elements,
                      FunctionRef<void(int64_t, std::span<const double>)> visit) {
  for (int64_t first = elements.first; first < elements.end(); first += kWeightsPerBuffer) {
    visit_weights(weights, {slice, 1}, {first, std::min(kWeightsPerBuffer, elements.end() - first)},
                  [&](std::span<const double> values) { visit(first, values); });
  }
}

void check_weights(const Context& context, const Job& job, const Tensor& weights, AxisSet reduced) {
  if (weights.size() == 0) return;
  const Slices distinct(without_repeats(weights), reduced, Order::kOfMemory, Order::kOfMemory);
  const int threads = threads_per_slice(distinct.count(), distinct.length(), thread_limit(context));
  const auto check = [&](int64_t begin, int64_t end) {
    const int64_t step = std::max<int64_t>(kWeightsPerBuffer / distinct.length(), 1);
    for (int64_t first = begin; first < end; first += step) {
      const bool have_weight = step == 1 ? check_slice(distinct, first, threads)
                                         : check_short_slices(distinct, {first, std::min(step, end - first)});
      if (!have_weight && !is_float(job.out.dtype)) {
        fail(SHEAF_ERROR_ARGUMENT, "weights: expected some weight in each slice for an integer output, ",
             "got a slice with none");
      }
    }
  };
  before_first_item(context, job.slices.count(), [&] {
    for_each_chunk(context, {distinct.count(), 2 + 0.5 * static_cast<double>(distinct.length()), 1, threads},
                   check);
  });
}

}  // namespace sheaf::quantile
