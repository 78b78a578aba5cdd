#include "quantile/shards/state.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/dtype.h"
#include "core/error.h"
#include "quantile/kernels.h"
#include "quantile/tuning.h"

namespace sheaf::quantile::shards {
namespace {

constexpr int64_t kLeast = std::numeric_limits<int64_t>::min();
constexpr int64_t kMost = std::numeric_limits<int64_t>::max();
constexpr int64_t kMostSlices = 1 << 24;

SlicePlan read_slice(WordReader& words, const Plan& plan) {
  SlicePlan slice = {.bounds = words.list(plan.lowest_key(), plan.highest_key()),
                     .treatments = words.list(kSkipped, kKept),
                     .capacity = words.word(0, kMost),
                     .nans = words.word(-1, plan.length),
                     .known = words.list(0, 1),
                     .keys = words.list(plan.lowest_key(), plan.highest_key())};
  words.require(slice.bounds.size() == slice.treatments.size() && slice.known.size() == slice.keys.size());
  if (slice.is_finished()) {
    words.require(slice.nans >= 0);
  } else {
    words.require(std::ranges::adjacent_find(slice.bounds, std::greater_equal()) == slice.bounds.end() &&
                  slice.bounds.back() == plan.highest_key() && slice.treatments.back() == kSkipped &&
                  slice.cut_count() < kMostCuts &&
                  std::ssize(slice.bounds) <= std::numeric_limits<int32_t>::max());
  }
  return slice;
}

void add_count(WordReader& words, int64_t& total, int64_t count) {
  words.require(count >= 0 && count <= kMost - total);
  total += count;
}

}  // namespace

int64_t SlicePlan::cut_count() const {
  int64_t count = 0;
  for (size_t region = 0; region + 1 < bounds.size(); ++region) count += is_cut(region) ? 1 : 0;
  return count;
}

Plan::Plan(sheaf_dtype dtype, const Extents& shape, const Request& request, AxisSet reduced)
    : dtype(dtype),
      shape(shape),
      reduced(reduced),
      q(request.q, request.q + request.q_count),
      method(request.method),
      flags(request.flags) {
  check_and_measure();
}

void Plan::check_and_measure() {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0) fail(SHEAF_ERROR_SHAPE, "shape: expected extents of at least 0, got ", shape);
    int64_t& product = reduced[axis] ? length : slice_count;
    if (__builtin_mul_overflow(product, shape[axis], &product) || length > kMost / 16) {
      fail(SHEAF_ERROR_TOO_LARGE, "shape: expected fewer than 2^59 elements in a slice, and slices, got ",
           shape);
    }
  }
  if (slice_count > kMostSlices) {
    fail(SHEAF_ERROR_TOO_LARGE, "shape: expected at most ", kMostSlices, " slices, got ", slice_count);
  }
}

Plan::Plan(const Tensor& state) {
  WordReader words("plan", kPlan, state);
  checksum = words.checksum();
  dtype = static_cast<sheaf_dtype>(words.word(SHEAF_F32, SHEAF_U64));
  shape = Extents(words.list(0, kMost));
  reduced = words.word(0, std::numeric_limits<uint32_t>::max());
  for (const int64_t bits : words.list(kLeast, kMost)) q.push_back(std::bit_cast<double>(bits));
  method = static_cast<sheaf_method>(words.word(SHEAF_METHOD_INVERTED_CDF, SHEAF_METHOD_MIDPOINT));
  flags = static_cast<uint32_t>(words.word(0, kFlagsOverAxes));
  checked_definition(request(), dtype, kFlagsOverAxes);
  check_and_measure();
  pass = words.word(0, kMost - 1);
  for (int64_t i = 0; !samples() && i < slice_count; ++i) slices.push_back(read_slice(words, *this));
  words.finish();
}

void Plan::write(const char* name, Output& out) const {
  WordWriter words(kPlan);
  words.put(dtype);
  words.put(shape.first(shape.size()));
  words.put(static_cast<int64_t>(reduced.to_ullong()));
  Integers bits;
  for (const double value : q) bits.push_back(std::bit_cast<int64_t>(value));
  words.put(bits);
  words.put(method);
  words.put(flags);
  words.put(pass);
  for (const SlicePlan& slice : slices) {
    words.put(slice.bounds);
    words.put(slice.treatments);
    words.put(slice.capacity);
    words.put(slice.nans);
    words.put(slice.known);
    words.put(slice.keys);
  }
  words.finish(name, out);
}

bool Plan::is_finished() const { return !samples() && std::ranges::all_of(slices, &SlicePlan::is_finished); }

void Plan::require_unfinished() const {
  if (is_finished()) fail(SHEAF_ERROR_ARGUMENT, "plan: expected one that needs a pass, got a finished one");
}

int64_t Plan::lowest_key() const { return element_bytes(dtype) <= 4 ? kLowest<int32_t> : kLowest<int64_t>; }

double Plan::sample_spacing() const {
  const int64_t size = sample_of_shards(length, std::ssize(q), slice_count);
  return size == length ? 1 : static_cast<double>(length) / static_cast<double>(size);
}

void SliceSummary::enforce_capacity() {
  if (std::ssize(keys) <= capacity) return;
  capacity = kOverflowed;
  keys = Integers();
}

void Summary::add(const char* name, const Tensor& state) {
  WordReader words(name, kSummary, state);
  const bool is_first = shards == 0;
  const int64_t its_plan = words.word();
  if (!is_first && its_plan != plan_checksum) {
    fail(SHEAF_ERROR_ARGUMENT, name, ": expected summaries of one plan, got those of two");
  }
  plan_checksum = its_plan;
  add_count(words, shards, words.word(1, kMost));
  add_count(words, length, words.word());
  const int64_t count = words.count();
  if (is_first) slices.resize(count);
  words.require(count == std::ssize(slices));

  for (SliceSummary& slice : slices) {
    add_count(words, slice.nans, words.word());
    const Integers counts = words.list(0, kMost);
    if (is_first) slice.counts.resize(counts.size());
    words.require(counts.size() == slice.counts.size());
    for (size_t i = 0; i < counts.size(); ++i) add_count(words, slice.counts[i], counts[i]);
    const int64_t capacity = words.word(SliceSummary::kOverflowed, kMost);
    slice.capacity = is_first ? capacity : std::min(slice.capacity, capacity);
    words.append_to(slice.keys);
    slice.enforce_capacity();
  }
  words.finish();
}

void Summary::write(const char* name, Output& out) const {
  WordWriter words(kSummary);
  words.put(plan_checksum);
  words.put(shards);
  words.put(length);
  words.put(std::ssize(slices));
  for (const SliceSummary& slice : slices) {
    words.put(slice.nans);
    words.put(slice.counts);
    words.put(slice.capacity);
    words.put(slice.keys);
  }
  words.finish(name, out);
}

}  // namespace sheaf::quantile::shards
