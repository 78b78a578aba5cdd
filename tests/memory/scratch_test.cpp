#include <thread>

#include "allocator.h"
#include "core/memory/thread_storage.h"
#include "support/catch.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

// What an _into call asks of the heap, on a new thread, which has no scratch yet. The input is `count` copies
// of one item, or views of it.
int64_t scratch_bytes(const Operation& operation, sheaf_dtype dtype, int64_t count, const Shape& item,
                      bool views) {
  const std::string one = bits_of(positive_tensor(dtype, item));
  std::string storage = one;
  for (int64_t i = 1; i < count && !views; ++i) storage += one;
  Shape shape = item;
  shape.insert(shape.begin(), count);
  const TensorHandle input(storage.data(), dtype, shape,
                           !views             ? Shape{}
                           : item.size() == 1 ? Shape{0, 1}
                                              : Shape{0, item[1], 1});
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

void check_scratch(const Operation& operation, int64_t count, const Shape& item, bool views = false) {
  // F16 goes through the conversion buffers, and F32 is read in place.
  for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_F16}) {
    CAPTURE(operation.name, dtype, item);
    const int64_t bytes = scratch_bytes(operation, dtype, count, item, views);
    CHECK((bytes > 0 || dtype == SHEAF_F32));
    CHECK(scratch_bytes(operation, dtype, 10 * count, item, views) <= bytes);
  }
}

}  // namespace

TEST_CASE("scratch does not grow with the batch") {
  for (const Operation& operation : kMatrixOperations) {
    check_scratch(operation, 8192, {3, 3});
    check_scratch(operation, 256, {12, 12});
    check_scratch(operation, 64, {70, 70});  // enough for lanes, where they take this order
    check_scratch(operation, 4, {130, 130});
  }
  // One matrix serves a bounded number of right-hand sides at a time.
  check_scratch(kSolve, 8192, {3, 3}, true);
  check_scratch(kSolve, 1024, {12, 12}, true);
  check_scratch(kSolve, 64, {70, 70}, true);
  for (const Operation& operation : {kLastAxisQuantile, kWeightedQuantile}) {
    check_scratch(operation, 8192, {9}, true);
    check_scratch(operation, 256, {200}, true);
  }
  check_scratch(kLastAxisQuantile, 4, {50000}, true);
  check_scratch(kWeightedQuantile, 256, {5000}, true);  // enough to fill its buffer of results
}

}  // namespace sheaf::test
