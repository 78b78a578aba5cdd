#include <thread>

#include "allocator.h"
#include "support/catch.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

struct Attempt {
  bool refused = false;  // the call got as far as the request that was to fail
  sheaf_status status = SHEAF_OK;
  bool has_output = false;
  bool recovered = false;
};

// Refuses the call's k-th request. A new thread has no scratch yet, and gives it back when it ends.
Attempt attempt(const Job& job, const sheaf_context* context, const sheaf_tensor* input, int64_t k,
                const std::string& expected) {
  Attempt outcome;
  std::thread([&] {
    heap.refused_request = heap.requests + k;
    const Results first(job.operation, context, input);
    outcome.refused = heap.requests > heap.refused_request.exchange(-1);
    outcome.status = first.status();
    outcome.has_output = first[0] != nullptr || first[1] != nullptr || first[2] != nullptr;
    outcome.recovered =
        (first.status() == SHEAF_OK ? first.bits() : Results(job.operation, context, input).bits()) ==
        expected;
  }).join();
  return outcome;
}

}  // namespace

TEST_CASE("whichever allocation fails, the status is MEMORY, nothing leaks and the next call works") {
  for (const Job& job : jobs_on_every_path()) {
    const TensorHandle input = positive_tensor(is_complex(job.dtype) ? job.dtype : SHEAF_F64, job.shape);
    const ContextHandle context(1, job.lapack_threshold);
    const std::string expected = Results(job.operation, context, input).bits();
    for (int64_t k = 0;; ++k) {
      INFO(job.name() << ", request " << k);
      const int64_t blocks = heap.live_blocks;
      const Attempt outcome = attempt(job, context, input, k, expected);
      const int64_t leaked = heap.live_blocks - blocks;
      REQUIRE(leaked == 0);
      REQUIRE(outcome.recovered);
      REQUIRE(outcome.status == (outcome.refused ? SHEAF_ERROR_MEMORY : SHEAF_OK));
      REQUIRE(outcome.has_output == !outcome.refused);
      if (!outcome.refused) break;
    }
  }
}

TEST_CASE("the constructors survive a failed allocation") {
  sheaf_tensor* tensor = nullptr;
  sheaf_context* context = nullptr;
  const int64_t blocks = heap.live_blocks;
  const auto failing = [](int64_t k, const auto& call) {
    heap.refused_request = heap.requests + k;
    return call();
  };
  const sheaf_status statuses[] = {
      failing(0, [&] { return sheaf_tensor_create(SHEAF_F32, 0, nullptr, &tensor); }),
      failing(1, [&] { return sheaf_tensor_create(SHEAF_F32, 0, nullptr, &tensor); }),
      failing(0, [&] { return sheaf_tensor_wrap_const(&blocks, SHEAF_I64, 0, nullptr, nullptr, &tensor); }),
      failing(0, [&] { return sheaf_context_create(&context); })};
  const int64_t leaked = heap.live_blocks - blocks;
  CHECK(leaked == 0);
  for (const sheaf_status status : statuses) CHECK(status == SHEAF_ERROR_MEMORY);
}

TEST_CASE("a small _into call leaves the heap alone once its thread has scratch") {
  for (const Operation& operation : kOperations) {
    INFO(operation.name);
    const TensorHandle input = positive_tensor(SHEAF_F64, {3, 5, 5});
    const Results results(operation, nullptr, input);
    sheaf_tensor* outputs[kMostOutputs];
    for (int i = 0; i < kMostOutputs; ++i) outputs[i] = const_cast<sheaf_tensor*>(results[i]);
    const int64_t before = heap.requests;
    ok(operation.into(nullptr, input, outputs));
    const int64_t requests = heap.requests - before;
    CHECK(requests == 0);
  }
}

}  // namespace sheaf::test
