// Progress and cancelling inside one long slice, series or group.
#include <sheaf/shards.h>

#include <functional>

#include "data.h"
#include "support/catch.h"

namespace sheaf::test {
namespace {

using Call = std::function<sheaf_status(const sheaf_context*)>;

// The input is broadcast, so it takes no memory, and is so long that no machine finishes between two reports.
TEST_CASE("a call can be cancelled inside its only slice or group") {
  uint8_t zero = 0;
  const TensorHandle x(&zero, SHEAF_U8, {int64_t{1} << 33}, {0});
  const double q = 0.5;
  TensorHandle out, plan, summary, counting;
  int32_t done = 0;
  ok(sheaf_shards_begin(SHEAF_U8, 1, sheaf_tensor_shape(x), &q, 1, nullptr, SHEAF_ALL_AXES,
                        SHEAF_METHOD_LINEAR, 0, plan.out()));
  ok(sheaf_shards_scan(nullptr, plan, x, 0, summary.out()));
  ok(sheaf_shards_advance(nullptr, plan, summary, counting.out(), &done));
  const Call calls[] = {
      [&](auto* context) {
        return sheaf_quantile(context, x, &q, 1, nullptr, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0, out.out());
      },
      [&](auto* context) {
        return sheaf_quantile_grouped(context, x, x, 1, &q, 1, 0, SHEAF_METHOD_LINEAR, 0, out.out());
      },
      [&](auto* context) { return sheaf_shards_scan(context, counting, x, 0, out.out()); },
  };
  for (const Call& call : calls) {
    for (const int threads : {1, 2}) {
      const ContextHandle context(threads);
      std::vector<int64_t> heard;
      const auto report = [](void* user, int64_t slices_done, int64_t /*total*/) -> int32_t {
        auto& all = *static_cast<std::vector<int64_t>*>(user);
        all.push_back(slices_done);
        return all.size() == 2;
      };
      ok(sheaf_context_set_progress(context, report, &heard));
      CAPTURE(&call - calls, threads);
      CHECK(call(context) == SHEAF_ERROR_CANCELLED);
      CHECK(heard == std::vector<int64_t>{0, 0});
    }
  }
}

}  // namespace
}  // namespace sheaf::test
