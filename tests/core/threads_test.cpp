#include "core/threads/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "core/error.h"
#include "support/catch.h"
#include "support/operations.h"
#include "support/refusal.h"

namespace sheaf::test {
namespace {

template <class Callback>
int32_t call_back(void* callback, int64_t done, int64_t total) {
  return (*static_cast<Callback*>(callback))(done, total);
}

template <class Callback>
void set_progress(sheaf_context* context, Callback& callback) {
  ok(sheaf_context_set_progress(context, call_back<Callback>, &callback));
}

}  // namespace

TEST_CASE("chunks cover each item once, in whole granules") {
  const int64_t count = GENERATE(0, 1, 7, 1000, 100003);
  const int64_t granule = GENERATE(1, 8);
  std::vector<std::atomic<int>> visits(count);
  std::atomic<int> misaligned = 0;
  for_each_chunk(Context(), {.count = count, .nanoseconds_per_item = 500, .granule = granule},
                 [&](int64_t begin, int64_t end) {
                   if (begin % granule != 0) ++misaligned;
                   for (int64_t item = begin; item < end; ++item) ++visits[item];
                 });
  CHECK(std::count(visits.begin(), visits.end(), 1) == count);
  CHECK(misaligned == 0);
}

TEST_CASE("one thread means the caller's, and two mean a helper") {
  const int threads = GENERATE(1, 2);
  const bool may_help = threads > 1;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(may_help ? 20000 : 20);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<bool> helped = false;
  for_each_chunk({.threads = threads}, {.count = 100, .nanoseconds_per_item = 1e6}, [&](int64_t, int64_t) {
    if (std::this_thread::get_id() != caller) helped = true;
    while (!helped && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  });
  CHECK(helped == may_help);
}

TEST_CASE("a task's exception reaches the caller after all tasks have ended") {
  std::atomic<int> running = 0;
  const auto task = [&](int64_t index) {
    if (index == 10) fail(SHEAF_ERROR_MEMORY, "from a task");
    ++running;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    --running;
  };
  CHECK_THROWS_AS(parallel_for(2, 1000000, task), Error);
  CHECK(running == 0);
}

TEST_CASE("every path reports its start on the calling thread, and can be cancelled there") {
  for (const Job& job : jobs_on_every_path()) {
    INFO(job.name());
    const TensorHandle input = positive_tensor(job.dtype, job.shape);
    const ContextHandle context(0, job.lapack_threshold);
    const std::thread::id caller = std::this_thread::get_id();
    int starts = 0;
    auto cancel = [&](int64_t done, int64_t total) {
      if (done == 0 && total > 0 && std::this_thread::get_id() == caller) ++starts;
      return 1;
    };
    set_progress(context, cancel);
    const Results cancelled(job.operation, context, input);
    CHECK(cancelled.status() == SHEAF_ERROR_CANCELLED);
    CHECK(cancelled[0] == nullptr);

    ok(sheaf_context_set_progress(context, nullptr, nullptr));
    CHECK(Results(job.operation, context, input).status() == SHEAF_OK);
    CHECK(starts == 1);
  }
}

TEST_CASE("a long call reports as it goes; the callback may call sheaf, and cancel") {
  // A zero stride repeats one matrix or slice, for far longer than the test waits.
  constexpr int64_t kCount = int64_t{1} << 21;
  const Operation& operation =
      GENERATE(as<std::reference_wrapper<const Operation>>(), kSlogdet, kLastAxisQuantile);
  const TensorHandle matrix = positive_tensor(SHEAF_F64, {48, 48});
  const TensorHandle stack = operation.input == Operation::Input::kSlices
                                 ? TensorHandle(matrix.data<void>(), SHEAF_F64, {kCount, 48 * 48}, {0, 1})
                                 : TensorHandle(matrix.data<void>(), SHEAF_F64, {kCount, 48, 48}, {0, 48, 1});
  const std::string alone = Results(kSvd, nullptr, matrix).bits();
  std::vector<int64_t> seen;
  bool all_well = true;
  auto watch = [&](int64_t done, int64_t total) {
    // A report from inside a matrix or slice repeats the count.
    if (seen.empty() || done != seen.back()) seen.push_back(done);
    all_well = all_well && total == kCount && Results(kSvd, nullptr, matrix).bits() == alone;
    return seen.size() == 3 ? 1 : 0;
  };
  const ContextHandle context;
  set_progress(context, watch);

  const std::string outcome = refusal(Results(operation, context, stack).status());
  REQUIRE(seen.size() == 3);
  CHECK((seen[0] == 0 && seen[1] > 0 && seen[2] > seen[1] && all_well));
  CHECK(outcome.starts_with("CANCELLED"));
  CHECK(outcome.ends_with("cancelled by the progress callback after " + std::to_string(seen[2]) +
                          " of 2097152"));
}

}  // namespace sheaf::test
