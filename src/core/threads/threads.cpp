#include "core/threads/threads.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <thread>

#include "core/integer.h"
#include "core/threads/call.h"
#include "core/threads/cpus.h"
#include "core/threads/waiting.h"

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

  // Runs chunks in the current region until none is left, or the region has failed.
  void drain(int member, FunctionRef<void(int64_t, int64_t)> chunk) {
    Region& region = *Region::current();
    for (int64_t begin = next_; begin < count_ && !region.has_failed();) {
      const int64_t share = std::clamp((count_ - begin) / shares_, sizes_.shortest, sizes_.longest);
      const int64_t end = begin + std::min(round_up(share, sizes_.granule), count_ - begin);
      if (!next_.compare_exchange_weak(begin, end)) continue;
      if (member == 0 && end < count_) region.top_up();
      checkpoint();
      chunk(begin, end);
      begin = next_;
    }
  }

 private:
  int64_t count_;
  int shares_;
  Sizes sizes_;
  alignas(kFalseSharingBytes) std::atomic<int64_t> next_{0};
};

// A limit above the CPUs is obeyed up to here, which bounds the memory that a careless one can cost.
constexpr int kMostThreadsOnAnyMachine = 256;

int within_reason(int64_t threads) {
  if (threads <= kMostThreadsOnAnyMachine) return static_cast<int>(threads);
  static std::atomic<int> most{0};
  if (most == 0) most = std::max<int>(kMostThreadsOnAnyMachine, std::thread::hardware_concurrency());
  return static_cast<int>(std::min<int64_t>(threads, most));
}

int default_threads() {
  constexpr int kUnread = -1;
  static std::atomic<int> asked{kUnread};
  if (asked == kUnread) {
    const char* setting = std::getenv("SHEAF_NUM_THREADS");
    asked = setting != nullptr ? within_reason(std::max(std::strtoll(setting, nullptr, 10), 0LL)) : 0;
  }
  return asked > 0 ? asked.load() : available_cpus();
}

int chunks_at_once(const Context& context, const Workload& workload) {
  const double nanoseconds = workload.nanoseconds_per_item * static_cast<double>(workload.count);
  if (nanoseconds < 2 * kLeastNanosecondsPerThread) return 1;
  const auto granules = static_cast<double>(ceil_div(workload.count, workload.granule));
  const int allowed = std::max(thread_limit(context) / std::max(workload.threads_per_item, 1), 1);
  return static_cast<int>(
      std::min<double>({nanoseconds / kLeastNanosecondsPerThread, granules, 1.0 * allowed}));
}

}  // namespace

int thread_limit(const Context& context) {
  return context.threads == Context::kDefaultThreads ? default_threads() : within_reason(context.threads);
}

void parallel_for(int threads, int64_t count, FunctionRef<void(int64_t)> task) {
  if (threads <= 1 || count <= 1) {
    for (int64_t index = 0; index < count; ++index) {
      checkpoint();
      task(index);
    }
    return;
  }
  const auto useful = static_cast<int>(std::min<int64_t>(threads, count));
  ChunkQueue queue(count, useful, {.granule = 1, .shortest = 1, .longest = 1});
  const auto drain = [&](int member) {
    queue.drain(member, [&](int64_t index, int64_t /*end*/) { task(index); });
  };
  Region(drain, threads).run(useful, Region::Helpers::kOptional);
}

void for_each_chunk(const Context& context, const Workload& workload,
                    FunctionRef<void(int64_t, int64_t)> chunk) {
  const int threads = workload.count > 0 ? chunks_at_once(context, workload) : 1;
  if (threads == 1 && workload.threads_per_item <= 1 && context.report == nullptr) {
    if (workload.count > 0) chunk(0, workload.count);
    return;
  }

  const auto items_in = [&](double nanoseconds) {
    return 1 + static_cast<int64_t>(nanoseconds / std::max(workload.nanoseconds_per_item, 0.1));
  };
  ChunkQueue queue(workload.count, threads,
                   {.granule = workload.granule,
                    .shortest = items_in(kShortestChunkNanoseconds),
                    .longest = items_in(kLongestChunkNanoseconds)});
  const auto drain = [&](int member) {
    const Region& region = *Region::current();
    queue.drain(member, [&](int64_t begin, int64_t end) {
      chunk(begin, end);
      if (region.is_outermost()) region.call().count_done(end - begin);
    });
  };
  Region region(drain, thread_limit(context), context, workload.count);
  region.call().report_or_stop();
  region.run(threads, Region::Helpers::kOptional);
}

}  // namespace sheaf
