// Holds quantiles to a sort, and bad requests to a refusal.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "draw.h"
#include "series.h"

namespace sheaf::fuzz {
namespace {

using Slice = std::vector<std::pair<Real, Real>>;  // value and weight

struct Request {
  Shape shape;
  std::vector<double> q;
  std::vector<int32_t> axes;
  std::vector<bool> reduced;
  sheaf_method method;
  uint32_t flags;
  bool valid = true;

  explicit Request(Draw& draw)
      : shape(draw.between(1, 4)), q(draw.between(1, draw.one_in(4) ? 20 : 3)), reduced(shape.size()) {
    const auto rank = static_cast<int32_t>(shape.size());
    for (int64_t& extent : shape) extent = draw.between(draw.one_in(16) ? 0 : 1, 6);
    shape[draw.between(0, rank - 1)] = draw.between(1, rank <= 2 && draw.one_in(8) ? 30000
                                                       : draw.one_in(2)            ? 300
                                                                                   : 40);
    for (double& value : q) {
      value = draw.one_in(200) ? std::bit_cast<double>(draw.bits(8))
                               : static_cast<double>(draw.between(0, 1000)) / 1000;
      valid = valid && value >= 0 && value <= 1;
    }
    for (int32_t axis = 0; axis < rank; ++axis) {
      if (draw.one_in(2) || (axis == rank - 1 && axes.empty()))
        axes.push_back(draw.one_in(2) ? axis : axis - rank);
    }
    if (draw.one_in(20)) axes.push_back(static_cast<int32_t>(draw.between(-5, 4)));
    if (draw.one_in(2)) std::reverse(axes.begin(), axes.end());
    for (const int32_t axis : axes) {
      valid = valid && axis >= -rank && axis < rank && !reduced[(axis + rank) % rank];
      if (valid) reduced[(axis + rank) % rank] = true;
    }
    method = static_cast<sheaf_method>(draw.between(SHEAF_METHOD_INVERTED_CDF, SHEAF_METHOD_MIDPOINT));
    flags = draw.flags(SHEAF_QUANTILE_SKIP_NAN | SHEAF_QUANTILE_KEEP_DIMS |
                       (q.size() == 1 ? SHEAF_QUANTILE_DROP_Q_AXIS : 0));
    if (draw.one_in(30)) flags |= SHEAF_QR_POSITIVE, valid = false;
  }

  Shape result_shape() const {
    Shape result((flags & SHEAF_QUANTILE_DROP_Q_AXIS) != 0 ? 0 : 1, std::ssize(q));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!reduced[axis] || (flags & SHEAF_QUANTILE_KEEP_DIMS) != 0)
        result.push_back(reduced[axis] ? 1 : shape[axis]);
    }
    return result;
  }

  // Sorted. A slice whose quantiles are NaN is empty.
  std::vector<Slice> slices(const std::vector<Real>& values, const std::vector<Real>& weights,
                            size_t count) const {
    std::vector<Slice> all(count);
    for (int64_t element = 0; element < std::ssize(values); ++element) {
      int64_t slice = 0;
      for (int64_t axis = std::ssize(shape), rest = element, stride = 1; axis-- > 0; rest /= shape[axis]) {
        if (!reduced[axis]) slice += rest % shape[axis] * std::exchange(stride, stride * shape[axis]);
      }
      all[slice].emplace_back(values[element], weights.empty() ? 1 : weights[element]);
    }
    for (Slice& slice : all) {
      const size_t nans = std::erase_if(slice, [](const auto& entry) { return std::isnan(entry.first); });
      std::erase_if(slice, [](const auto& entry) { return entry.second == 0; });
      if (nans > 0 && (flags & SHEAF_QUANTILE_SKIP_NAN) == 0) slice.clear();
      std::sort(slice.begin(), slice.end());
    }
    return all;
  }
};

using Bounds = std::pair<Real, Real>;

// Exact for LOWER and HIGHER. Every method's rank is within one of q n - 1/2.
Bounds bounds(const Slice& slice, double q, sheaf_method method) {
  const auto n = static_cast<double>(slice.size());
  const auto at = [&](double rank) { return slice[static_cast<size_t>(std::clamp(rank, 0.0, n - 1))].first; };
  const Real lower = at(std::floor(q * (n - 1)));
  const Real higher = at(std::ceil(q * (n - 1)));
  if (method == SHEAF_METHOD_LOWER) return {lower, lower};
  if (method == SHEAF_METHOD_HIGHER) return {higher, higher};
  if (method == SHEAF_METHOD_LINEAR || method > SHEAF_METHOD_HIGHER) return {lower, higher};
  return {at(std::floor(q * n - 1.5)), at(std::ceil(q * n + 0.5))};
}

Bounds weighted_bounds(const Slice& slice, double q) {
  Real total = 0;
  for (const auto& [value, weight] : slice) total += weight;
  const auto reaching = [&](Real share) {
    Real sum = 0;
    for (const auto& [value, weight] : slice) {
      if ((sum += weight) >= share * total) return value;
    }
    return slice.back().first;
  };
  const Real rounding = 0x1p-52L * static_cast<Real>(slice.size() + 4);
  return {reaching(q - rounding), reaching(q + rounding)};
}

void check_reduction(Draw& draw, const sheaf_context* context) {
  const auto any_dtype = [&] { return static_cast<sheaf_dtype>(draw.between(SHEAF_F32, SHEAF_U64)); };
  const sheaf_dtype dtype = any_dtype();
  const bool weighted = draw.one_in(4);
  const Request request(draw);
  const Array out(draw, dtype <= SHEAF_BF16 ? dtype : SHEAF_F64, request.result_shape(),
                  Array::Role::kOutput);
  const Array x(draw, dtype, request.shape, Array::Role::kInput);
  const Array weights(draw, any_dtype(), weighted ? request.shape : Shape{0}, Array::Role::kInput);

  const auto axis_count = static_cast<int32_t>(request.axes.size());
  const sheaf_status status =
      weighted
          ? sheaf_quantile_weighted_into(context, x.handle(), weights.handle(), request.q.data(),
                                         std::ssize(request.q), request.axes.data(), axis_count,
                                         request.flags, out.handle())
          : sheaf_quantile_into(context, x.handle(), request.q.data(), std::ssize(request.q),
                                request.axes.data(), axis_count, request.method, request.flags, out.handle());
  const std::vector<Real> masses = weights.values();
  if (!request.valid ||
      std::any_of(masses.begin(), masses.end(), [](Real w) { return w < 0 || !std::isfinite(w); })) {
    return require(status == SHEAF_ERROR_ARGUMENT, "a refusal");
  }
  test::ok(status);
  require(out.gaps_intact(), "untouched gaps");

  const std::vector<Real> results = out.values();
  const std::vector<Slice> slices = request.slices(x.values(), masses, results.size() / request.q.size());
  for (size_t index = 0; index < results.size(); ++index) {
    const Slice& slice = slices[index % slices.size()];
    const double q = request.q[index / slices.size()];
    if (slice.empty()) {
      require(std::isnan(results[index]), "NaN for a slice with a NaN, or with nothing");
      continue;
    }
    const auto [low, high] = weighted ? weighted_bounds(slice, q) : bounds(slice, q, request.method);
    if (low == -INFINITY && high == INFINITY) continue;
    require(static_cast<double>(low) <= results[index] && results[index] <= static_cast<double>(high),
            "a quantile between its neighbours");
  }
}

}  // namespace

void check_quantile_call(Draw& draw, const sheaf_context* context) {
  const int64_t operation = draw.between(0, 5);
  if (operation == 0) return Series(draw, context).check_rolling();
  if (operation == 1) return Series(draw, context).check_grouped();
  if (operation == 2) return Series(draw, context).check_shards();
  check_reduction(draw, context);
}

}  // namespace sheaf::fuzz
