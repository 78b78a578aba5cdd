#include "quantile/weighted/weights.h"

#include <algorithm>
#include <atomic>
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

// Returns whether any is above 0.
bool check_stretch(const Slices& weights, int64_t slice, Interval elements) {
  bool has_weight = false;
  for_each_weights(weights, slice, elements, [&](int64_t /*first*/, std::span<const double> values) {
    for (const double weight : values) {
      if (!(weight >= 0 && weight <= std::numeric_limits<double>::max())) {
        fail(SHEAF_ERROR_ARGUMENT, "weights: expected finite values of at least 0, got ", weight);
      }
    }
    has_weight = has_weight || std::ranges::any_of(values, [](double weight) { return weight > 0; });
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
  visit_key(weights.dtype, [&]<class Key>(std::type_identity<Key>) {
    const KeyReader<Key> reader(weights);
    for (int64_t first = elements.first; first < elements.end(); first += kWeightsPerBuffer) {
      const int64_t count = std::min(kWeightsPerBuffer, elements.end() - first);
      Key keys[kWeightsPerBuffer];
      double values[kWeightsPerBuffer];
      const bool has_nan = reader.read_by_slice({slice, 1}, {first, count}, keys, count);
      reader.codec().to_doubles(keys, count, values);
      for (int64_t i = 0; has_nan && i < count; ++i) {
        if (marks_nan(keys[i])) values[i] = std::numeric_limits<double>::quiet_NaN();
      }
      visit(first, {values, values + count});
    }
  });
}

void check_weights(const Context& context, const Job& job, const Tensor& weights, AxisSet reduced) {
  if (weights.size() == 0) return;
  const Slices distinct(without_repeats(weights), reduced, Order::kOfMemory, Order::kOfMemory);
  const int threads = threads_per_slice(distinct.count(), distinct.length(), thread_limit(context));
  const auto check = [&](int64_t begin, int64_t end) {
    for (int64_t slice = begin; slice < end; ++slice) {
      if (!check_slice(distinct, slice, threads) && !is_float(job.out.dtype)) {
        fail(SHEAF_ERROR_ARGUMENT, "weights: expected some weight in each slice for an integer output, ",
             "got a slice with none");
      }
    }
  };
  before_first_item(context, job.slices.count(), [&] {
    for_each_chunk(context, {distinct.count(), 20 + static_cast<double>(distinct.length()), 1, threads},
                   check);
  });
}

}  // namespace sheaf::quantile
