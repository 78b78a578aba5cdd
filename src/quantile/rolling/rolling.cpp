// Checks a request for rolling quantiles, and chooses the method and the length of its stretches.
#include <algorithm>
#include <bit>

#include "core/error.h"
#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/kernels.h"
#include "quantile/keys/keys.h"
#include "quantile/quantile.h"
#include "quantile/request.h"
#include "quantile/rolling/window.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

Window checked_window(const Window& reach, const Tensor& x, int axis, const OutputLayout& layout) {
  if (reach.before < 0) fail(SHEAF_ERROR_ARGUMENT, "before: expected at least 0, got ", reach.before);
  if (reach.after < 0) fail(SHEAF_ERROR_ARGUMENT, "after: expected at least 0, got ", reach.after);
  if (reach.min_count < 1)
    fail(SHEAF_ERROR_ARGUMENT, "min_count: expected at least 1, got ", reach.min_count);
  if (x.size() == 0) return {0, 0, 1};
  const int64_t last = x.shape()[axis] - 1;
  const int64_t before = std::min(reach.before, last);
  const int64_t after = std::min(reach.after, last);
  if (std::min(before, last - after) + after >= kLongestWindow) {
    fail(SHEAF_ERROR_TOO_LARGE, "before, after: expected windows of at most ", kLongestWindow,
         " elements, got ", std::min(before, last - after) + after + 1);
  }
  const int64_t shortest = std::min(before, after) + 1;
  if (layout.holds_integers() && shortest < reach.min_count) {
    fail(SHEAF_ERROR_SHAPE, "min_count: expected at most ", shortest,
         ", the shortest window, for an integer output, got ", reach.min_count);
  }
  return {before, after, std::min(reach.min_count, before + after + 2)};
}

// Equal stretches of about `best` results. They shrink, down to `least`, until the segments are a multiple
// of `at_once`.
int64_t stretch_near(int64_t best, int64_t least, int64_t at_once, const Slices& series) {
  const int64_t enough =
      ceil_div(round_up(ceil_div(series.length(), best) * series.count(), at_once), series.count());
  const int64_t stretches = series.count() >= at_once ? ceil_div(series.length(), best) : enough;
  return ceil_div(series.length(), std::min(stretches, ceil_div(series.length(), least)));
}

// For every count of numbers that gives a result.
WindowEnd end_with_all_quantiles(const RollingJob& job) {
  const int64_t window = job.window_capacity();
  const auto [least_q, greatest_q] = std::ranges::minmax(job.definition.q);
  int64_t from_bottom = 2;
  int64_t from_top = 2;
  for (int64_t numbers = window;; --numbers) {
    from_bottom = std::max(from_bottom, position_of(job.definition.method, numbers, greatest_q).upper + 1);
    from_top = std::max(from_top, numbers - position_of(job.definition.method, numbers, least_q).lower);
    const auto depth = static_cast<int64_t>(std::bit_ceil<uint64_t>(std::min(from_bottom, from_top)));
    if (!keeping_an_end_pays(window, depth)) return {};
    if (numbers <= job.window.min_count) return {depth, from_top < from_bottom};
  }
}

template <class Key>
void choose_and_roll(const Context& context, const RollingJob& job) {
  const int64_t lanes = kernels_for<Key>().lanes;
  const int threads = thread_limit(context);
  const int64_t window = job.window_capacity();
  const int64_t least = std::max(window / 2, kShortestStretch);

  const WindowEnd end = end_with_all_quantiles(job);
  const int64_t rows = end.depth == 0 ? window : rows_to_keep_end(end.depth);
  if (rows <= kLongestSortedWindow && job.q_count() <= kMostNetworkQ) {
    const int64_t stretch = stretch_near(sorted_stretch(window), least, lanes * threads, job.slices);
    const int64_t stretches = ceil_div(job.slices.length(), stretch);
    const int64_t steps = stretch + (stretches == 1 ? job.window.after : job.window.length());
    const double steps_per_result = static_cast<double>(ceil_div(stretches * job.slices.count(), lanes)) *
                                    static_cast<double>(steps) /
                                    static_cast<double>(job.slices.count() * job.slices.length());
    if (sorted_windows_pay(rows, steps_per_result, job.q_count(), job.slices.side_by_side())) {
      return roll_sorted_windows<Key>(context, job, end, stretch);
    }
  }
  roll_ranked_windows<Key>(context, job, stretch_near(ranked_stretch(window), least, threads, job.slices));
}

}  // namespace

void roll(const Context& context, const Tensor& x, const Request& request, int32_t axis, const Window& reach,
          Output& out) {
  const Definition definition = checked_definition(request, x.dtype(), kFlagsAlongAxis);
  axis = checked_axis("axis", axis, x.rank());
  const OutputLayout layout(request, x.dtype(), x.shape(), {}, out);
  const Window window = checked_window(reach, x, axis, layout);
  const Destination destination = layout.prepare({{"x", &x}}, out);
  if (x.size() == 0) return for_each_chunk(context, {0, 0}, [](int64_t, int64_t) {});

  const AxisSet along = AxisSet().set(axis);
  const Slices series(x, along, Order::kOfMemory, Order::kOfIndices);
  const Extents out_strides = layout.strides(out);
  const Index places = index_axes(x, ~along, Order::kOfMemory, out_strides);
  const RollingJob job = {{definition, series, destination, places}, window, out_strides[axis]};
  visit_integer_key(x.dtype(),
                    [&]<class Key>(std::type_identity<Key>) { choose_and_roll<Key>(context, job); });
}

}  // namespace sheaf::quantile
