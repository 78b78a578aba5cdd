// How one thread waits for another: it spins, then yields, then sleeps.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "core/function_ref.h"

namespace sheaf {

// Values that different threads write lie this far apart. CPUs fetch cache lines in pairs.
constexpr size_t kFalseSharingBytes = 128;

// With more threads than CPUs, spinning only keeps the awaited thread from running.
void set_cpus_are_crowded(bool crowded);

// Whether `is_ready` came true within a fraction of a millisecond.
bool poll_briefly(FunctionRef<bool()> is_ready);

// A number that threads wait on. Unlike std::atomic's wait, its sleep can end at a time limit.
class alignas(kFalseSharingBytes) Beacon {
 public:
  enum class Sleep { kUntilWoken, kUntilNextCheckpoint };

  uint32_t value() const { return value_; }
  bool replace(uint32_t expected, uint32_t value) { return value_.compare_exchange_strong(expected, value); }
  // Sleepers notice only after `wake`.
  void set(uint32_t value) { value_ = value; }
  void wake();

  // May return while the value is still `old`.
  void wait_for_change(uint32_t old, Sleep sleep);

 private:
  std::atomic<uint32_t> value_{0};
  std::atomic<int> sleepers_{0};
};

}  // namespace sheaf
