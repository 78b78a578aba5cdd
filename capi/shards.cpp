#include "quantile/shards/shards.h"

#include <sheaf/shards.h>

#include "operation.h"

using sheaf::Output;
using sheaf::Tensor;
using namespace sheaf::capi;
namespace shards = sheaf::quantile::shards;

namespace {

auto result(const sheaf_tensor* plan) {
  return [=](Output& out) { shards::result(input("plan", plan), out); };
}

}  // namespace

sheaf_status sheaf_shards_begin(sheaf_dtype dtype, int32_t rank, const int64_t* shape, const double* q,
                                int64_t q_count, const int32_t* axes, int32_t axis_count, sheaf_method method,
                                uint32_t flags, sheaf_tensor** plan) {
  const auto begin = [&](Output& out) {
    shards::begin(dtype, checked_shape(rank, shape), {q, q_count, method, flags}, {axes, axis_count}, out);
  };
  return run(__func__, begin, plan);
}

sheaf_status sheaf_shards_scan(const sheaf_context* context, const sheaf_tensor* plan,
                               const sheaf_tensor* shard, int64_t seed, sheaf_tensor** summary) {
  const auto scan = [&](Output& out) {
    shards::scan(settings(context), input("plan", plan), input("shard", shard), seed, out);
  };
  return run(__func__, scan, summary);
}

sheaf_status sheaf_shards_merge(const sheaf_tensor* const* summaries, int64_t count, sheaf_tensor** merged) {
  const auto merge = [&](Output& out) {
    if (count < 1) sheaf::fail(SHEAF_ERROR_ARGUMENT, "count: expected at least 1, got ", count);
    required("summaries", "an array of tensors", summaries);
    shards::merge(
        count, [&](int64_t i) -> const Tensor& { return input("summaries", summaries[i]); }, out);
  };
  return run(__func__, merge, merged);
}

sheaf_status sheaf_shards_advance(const sheaf_context* context, const sheaf_tensor* plan,
                                  const sheaf_tensor* summary, sheaf_tensor** next, int32_t* done) {
  const auto advance = [&](Output& out) {
    required("done", "a place for the answer", done) = 0;
    *done = shards::advance(settings(context), input("plan", plan), input("summary", summary), out) ? 1 : 0;
  };
  return run(__func__, advance, next);
}

sheaf_status sheaf_shards_result(const sheaf_tensor* plan, sheaf_tensor** out) {
  return run(__func__, result(plan), out);
}

sheaf_status sheaf_shards_result_into(const sheaf_tensor* plan, sheaf_tensor* out) {
  return run(__func__, result(plan), out);
}
