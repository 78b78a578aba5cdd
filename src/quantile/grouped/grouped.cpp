// Checks a request for grouped quantiles, and chooses the method.
#include <limits>

#include "core/dtype.h"
#include "core/error.h"
#include "core/threads/threads.h"
#include "quantile/choose.h"
#include "quantile/grouped/groups.h"
#include "quantile/kernels.h"
#include "quantile/keys/keys.h"
#include "quantile/progress.h"
#include "quantile/quantile.h"
#include "quantile/request.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

void check_labels(const Tensor& labels, int64_t group_count, int64_t length) {
  constexpr int64_t kMostGroups = std::numeric_limits<int64_t>::max() / 16;
  if (is_float(real_dtype(labels.dtype()))) {
    fail(SHEAF_ERROR_DTYPE, "labels: expected an integer dtype, got ", dtype_name(labels.dtype()));
  }
  if (labels.rank() != 1 || labels.size() != length) {
    fail(SHEAF_ERROR_SHAPE, "labels: expected shape [", length, "], got ", labels.shape());
  }
  if (group_count < 0) fail(SHEAF_ERROR_ARGUMENT, "group_count: expected at least 0, got ", group_count);
  if (group_count > kMostGroups) {
    fail(SHEAF_ERROR_TOO_LARGE, "group_count: expected at most ", kMostGroups, ", got ", group_count);
  }
}

void require_members(const Grouping& grouping) {
  for (int64_t group = 0; group < grouping.group_count(); ++group) {
    if (grouping.group(group).count == 0) {
      fail(SHEAF_ERROR_SHAPE,
           "labels: expected an element in each group for an integer output, got none in group ", group);
    }
  }
}

// Half the lanes must be busy. And a group's elements lie all over its series, so either the series share
// their cache lines, or those of one vector stay in the cache from group to group.
bool suits_lanes_across_series(const Job& job, int64_t lanes) {
  if (2 * job.slices.count() < lanes || job.q_count() > kMostNetworkQ) return false;
  return job.slices.side_by_side() ||
         job.slices.length() <= kL2Bytes / 2 / (lanes * job.slices.element_bytes);
}

}  // namespace

Slices GroupedJob::list_by_label(const Context& context, int64_t items, Scratch& scratch) const {
  if (grouping.is_sorted()) return slices;
  const std::span offsets(scratch.take<int64_t>(slices.length()), slices.length());
  before_first_item(context, items, [&] { grouping.list_offsets(slices.within.step(), offsets.data()); });
  return {slices.data, slices.dtype, slices.kept, Index(offsets, slices.within.step())};
}

void GroupedJob::find_long_group(const Slices& sorted, int64_t group, Interval series, int threads) const {
  const Slices its_own(sorted.data, sorted.dtype, sorted.kept, sorted.within.part(grouping.group(group)));
  Destination its_out = out;
  its_out.data = static_cast<std::byte*>(out.data) + group * out_step * element_bytes(out.dtype);
  find_in_long_slices({definition, its_own, its_out, places}, series, threads);
}

void group(const Context& context, const Tensor& x, const Tensor& labels, int64_t group_count,
           const Request& request, int32_t axis, Output& out) {
  const Definition definition = checked_definition(request, x.dtype(), kFlagsAlongAxis);
  axis = checked_axis("axis", axis, x.rank());
  check_labels(labels, group_count, x.shape()[axis]);
  Extents extents = x.shape();
  extents[axis] = group_count;
  const OutputLayout layout(request, x.dtype(), extents, {}, out);
  const Destination destination = layout.prepare({{"x", &x}, {"labels", &labels}}, out);

  const AxisSet along = AxisSet().set(axis);
  const Slices series(x, along, Order::kOfMemory, Order::kOfIndices);
  const Extents out_strides = layout.strides(out);
  const Index places = index_axes(x, ~along, Order::kOfMemory, out_strides);
  Scratch scratch;
  Grouping grouping(labels, group_count, thread_limit(context), scratch);
  const GroupedJob job = {{definition, series, destination, places}, grouping, out_strides[axis]};

  visit_key(x.dtype(), [&]<class Key>(std::type_identity<Key>) {
    const bool across = suits_lanes_across_series(job, kernels_for<Key>().lanes);
    const int64_t items = across ? items_across_series<Key>(job) : series.count();
    before_first_item(context, items, [&] { grouping.count(); });
    if (out.tensor()->size() == 0) return;
    if (layout.holds_integers()) require_members(grouping);
    // Series that lie side by side are read in place, a row at a time.
    if (!grouping.is_sorted() && !(across && series.side_by_side()) &&
        listing_places_pays(series.count(), series.length(), series.element_bytes)) {
      auto* places_by_label = scratch.take<int32_t>(series.length());
      before_first_item(context, items, [&] { grouping.list_places(places_by_label); });
    }
    across ? find_across_series<Key>(context, job) : find_series_by_series<Key>(context, job);
  });
}

}  // namespace sheaf::quantile
