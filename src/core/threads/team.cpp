#include "core/threads/team.h"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <thread>

#include "core/threads/float_mode.h"

namespace sheaf {
namespace {

// Helpers finish within one small chunk of the caller, which is sooner than a sleeping thread wakes.
constexpr std::chrono::microseconds kSpinBeforeSleep{200};

// While other callers hold every worker, offers queue up. Past this many, a call runs alone.
constexpr int kMostQueuedOffers = 1024;

std::atomic<int> queued_offers{0};
std::atomic<int> cpu_count{0};  // 0 until first use

// oneTBB does not survive a fork, so a child must never reach it.
[[gnu::constructor]] void run_children_serially() {
  pthread_atfork(nullptr, nullptr, [] { cpu_count = 1; });
}

// Never destroyed, so that calls during exit find it. Callers stay outside it, so it reserves no slot.
tbb::task_arena& workers() {
  static auto* const arena = new tbb::task_arena(available_threads() - 1, 0);
  return *arena;
}

// Admits helpers until the caller closes it. It outlives the call, because an offer may be taken up late.
class Door {
 public:
  explicit Door(FunctionRef<void()> help) : help_(help) {}

  void help_if_open() {
    if (state_.fetch_add(1) < kClosed) {
      const DefaultFloatMode mode;
      help_();
    }
    if (state_.fetch_sub(1) == kClosed + 1) state_.notify_one();
  }

  void close_and_wait() {
    int state = state_.fetch_add(kClosed) + kClosed;
    const auto sleep_time = std::chrono::steady_clock::now() + kSpinBeforeSleep;
    for (; state != kClosed; state = state_.load()) {
      if (std::chrono::steady_clock::now() > sleep_time) state_.wait(state);
    }
  }

 private:
  static constexpr int kClosed = 1 << 30;

  FunctionRef<void()> help_;
  std::atomic<int> state_{0};  // the helpers inside, plus kClosed
};

void offer(const std::shared_ptr<Door>& door, int helpers) {
  try {
    for (int i = 0; i < helpers && queued_offers < kMostQueuedOffers; ++i) {
      workers().enqueue([door] {
        --queued_offers;
        door->help_if_open();
      });
      ++queued_offers;
    }
  } catch (const std::exception&) {
    return;  // no memory or thread for a helper: the caller does the work
  }
}

}  // namespace

int available_threads() {
  if (cpu_count == 0) cpu_count = tbb::info::default_concurrency();
  return cpu_count;
}

void run_team(int helpers, FunctionRef<void()> lead, FunctionRef<void()> help) {
  if (helpers == 0) return lead();
  const auto door = std::make_shared<Door>(help);
  offer(door, helpers);
  lead();
  door->close_and_wait();
}

}  // namespace sheaf
