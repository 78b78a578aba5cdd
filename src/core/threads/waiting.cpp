#include "core/threads/waiting.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <climits>
#include <ctime>
#include <thread>

namespace sheaf {
namespace {

using Clock = std::chrono::steady_clock;

// Covers the usual imbalance between running threads. A yield can lose a whole time slice to another process.
constexpr std::chrono::microseconds kSpinTime{20};
// Several times the cost of sleeping and waking.
constexpr std::chrono::microseconds kPollTime{150};
// A worker at rest spends the host's CPU time, after each call.
constexpr std::chrono::microseconds kRestingPollTime{80};
// Reading the clock takes longer than a look at a cached value.
constexpr int kSpinsPerClockReading = 16;
// A tenth of the interval between progress reports.
constexpr timespec kCheckpointInterval = {.tv_sec = 0, .tv_nsec = 10'000'000};

alignas(kFalseSharingBytes) std::atomic<bool> cpus_are_crowded{false};

void relax_cpu() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

bool spin(FunctionRef<bool()> is_ready) {
  for (int i = 0; i < kSpinsPerClockReading; ++i) {
    if (is_ready()) return true;
    relax_cpu();
  }
  return false;
}

bool poll_for(Clock::duration limit, FunctionRef<bool()> is_ready) {
  if (spin(is_ready)) return true;
  const Clock::time_point start = Clock::now();
  for (Clock::duration waited{}; waited < limit; waited = Clock::now() - start) {
    if (waited < kSpinTime && !cpus_are_crowded) {
      if (spin(is_ready)) return true;
    } else {
      std::this_thread::yield();
      if (is_ready()) return true;
    }
  }
  return false;
}

}  // namespace

void set_cpus_are_crowded(bool crowded) {
  if (cpus_are_crowded != crowded) cpus_are_crowded = crowded;
}

bool poll_briefly(FunctionRef<bool()> is_ready) { return poll_for(kPollTime, is_ready); }

void Beacon::wake() {
  if (sleepers_ != 0) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void Beacon::wait_for_change(uint32_t old, Sleep sleep) {
  const bool is_resting = sleep == Sleep::kUntilWoken;
  if (poll_for(is_resting ? kRestingPollTime : kPollTime, [&] { return value_ != old; })) return;
  ++sleepers_;
  syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, old, is_resting ? nullptr : &kCheckpointInterval);
  --sleepers_;
}

}  // namespace sheaf
