#include <thread>

#include "allocator.h"
#include "core/memory/thread_storage.h"
#include "support/catch.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

// What an _into call asks of the heap, on a new thread, which has no scratch yet. The input is `count` views
// of one item, so it takes no room.
int64_t scratch_bytes(const Operation& operation, sheaf_dtype dtype, int64_t count, const Shape& item) {
  const TensorHandle storage = positive_tensor(dtype, item);
  const TensorHandle input =
      item.size() == 1
          ? TensorHandle(storage.data<void>(), dtype, {count, item[0]}, {0, 1})
          : TensorHandle(storage.data<void>(), dtype, {count, item[0], item[1]}, {0, item[1], 1});
  const ContextHandle context(1);
  const Results results(operation, context, input);
  ok(results.status());
  sheaf_tensor* outputs[kMostOutputs];
  for (int i = 0; i < kMostOutputs; ++i) outputs[i] = const_cast<sheaf_tensor*>(results[i]);
  int64_t bytes = 0;
  sheaf_status status = SHEAF_OK;
  std::thread([&] {
    claim_thread_storage();
    const int64_t before = heap.requested_bytes;
    status = operation.into(context, input, outputs);
    bytes = heap.requested_bytes - before;
  }).join();
  ok(status);
  return bytes;
}

void check_scratch(const Operation& operation, int64_t count, const Shape& item) {
  // F16 goes through the conversion buffers, and F32 is read in place.
  for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_F16}) {
    CAPTURE(operation.name, dtype, item);
    const int64_t bytes = scratch_bytes(operation, dtype, count, item);
    CHECK((bytes > 0 || dtype == SHEAF_F32));
    CHECK(scratch_bytes(operation, dtype, 10 * count, item) <= bytes);
  }
}

}  // namespace

TEST_CASE("scratch does not grow with the batch") {
  for (const Operation& operation : {kQr, kPivotedQr, kDet, kSlogdet, kSvd}) {
    check_scratch(operation, 8192, {3, 3});
    check_scratch(operation, 256, {12, 12});
    check_scratch(operation, 8, {70, 70});
  }
  for (const Operation& operation : {kLastAxisQuantile, kWeightedQuantile}) {
    check_scratch(operation, 8192, {9});
    check_scratch(operation, 256, {200});
    check_scratch(operation, 4, {50000});
  }
}

}  // namespace sheaf::test
