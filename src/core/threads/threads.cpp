#include "core/threads/threads.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>

#include "core/integer.h"
#include "core/threads/progress.h"
#include "core/threads/team.h"

namespace sheaf {
namespace {

// Waking a worker costs the caller some microseconds, so each thread must have several times that to do.
constexpr double kLeastNanosecondsPerThread = 15e3;
// Chunks shrink towards the end so that the threads finish together, but stay worth their set-up.
constexpr double kShortestChunkNanoseconds = 3e3;
// Short enough for timely progress and cancelling, even where the estimate is ten times too low.
constexpr double kLongestChunkNanoseconds = 2e6;

// Hands out ranges of [0, count), each a share of what remains.
class ChunkQueue {
 public:
  struct Sizes {
    int64_t granule, shortest, longest;
  };

  ChunkQueue(int64_t count, int threads, const Sizes& sizes)
      : count_(count), shares_(threads == 1 ? 1 : 2 * threads), sizes_(sizes) {}

  // Runs chunks until none is left. An exception empties the queue and is kept for `rethrow`.
  void drain(FunctionRef<void(int64_t, int64_t)> chunk) noexcept {
    try {
      for (int64_t begin = next_; begin < count_;) {
        const int64_t share = std::clamp((count_ - begin) / shares_, sizes_.shortest, sizes_.longest);
        const int64_t end = begin + std::min(round_up(share, sizes_.granule), count_ - begin);
        if (!next_.compare_exchange_weak(begin, end)) continue;
        chunk(begin, end);
        begin = next_;
      }
    } catch (...) {
      next_ = count_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  int64_t count_;
  int shares_;
  Sizes sizes_;
  std::atomic<int64_t> next_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

int default_threads() {
  static std::atomic<int> cached{0};
  if (cached == 0) {
    const char* setting = std::getenv("SHEAF_NUM_THREADS");
    const int64_t asked = setting != nullptr ? std::strtoll(setting, nullptr, 10) : 0;
    cached = asked > 0 && asked < available_threads() ? static_cast<int>(asked) : available_threads();
  }
  return cached;
}

int threads_that_pay(const Context& context, const Workload& workload) {
  const double nanoseconds = workload.nanoseconds_per_item * static_cast<double>(workload.count);
  if (workload.threads_inside || nanoseconds < 2 * kLeastNanosecondsPerThread) return 1;
  const auto granules = static_cast<double>(ceil_div(workload.count, workload.granule));
  return static_cast<int>(
      std::min<double>({nanoseconds / kLeastNanosecondsPerThread, granules, 1.0 * thread_limit(context)}));
}

}  // namespace

int thread_limit(const Context& context) {
  const int asked = context.threads == Context::kDefaultThreads ? default_threads() : context.threads;
  return std::min(asked, available_threads());
}

void parallel_for(int threads, int64_t count, FunctionRef<void(int64_t)> task) {
  const int team = static_cast<int>(std::clamp<int64_t>(count, 1, std::min(threads, available_threads())));
  ChunkQueue queue(count, team, {.granule = 1, .shortest = 1, .longest = 1});
  const auto drain = [&] { queue.drain([&](int64_t index, int64_t /*end*/) { task(index); }); };
  run_team(team - 1, drain, drain);
  queue.rethrow();
}

void for_each_chunk(const Context& context, const Workload& workload,
                    FunctionRef<void(int64_t, int64_t)> chunk) {
  Progress progress(context, workload.count);
  if (workload.count == 0) return;
  const int threads = threads_that_pay(context, workload);
  if (threads == 1 && context.report == nullptr) return chunk(0, workload.count);

  const auto items_in = [&](double nanoseconds) {
    return 1 + static_cast<int64_t>(nanoseconds / std::max(workload.nanoseconds_per_item, 0.1));
  };
  ChunkQueue queue(workload.count, threads,
                   {.granule = workload.granule,
                    .shortest = items_in(kShortestChunkNanoseconds),
                    .longest = items_in(kLongestChunkNanoseconds)});
  std::atomic<int64_t> done{0};
  const auto counted = [&](int64_t begin, int64_t end) {
    chunk(begin, end);
    if (context.report != nullptr) done += end - begin;
  };
  const auto reported = [&](int64_t begin, int64_t end) {
    counted(begin, end);
    progress.update(done);
  };
  run_team(
      threads - 1, [&] { queue.drain(reported); }, [&] { queue.drain(counted); });
  queue.rethrow();
}

}  // namespace sheaf
