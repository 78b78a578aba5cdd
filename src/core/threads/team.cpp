#include "core/threads/team.h"

#include <atomic>

#include "core/threads/call.h"
#include "core/threads/checkpoint.h"
#include "core/threads/waiting.h"

namespace sheaf {

struct Team::Barrier {
  Beacon round;  // the last member to arrive advances it
  std::atomic<int> arrived{0};
};

void Team::barrier() {
  checkpoint();
  if (size_ == 1) return;
  const uint32_t round = rounds_passed_++;
  if (++barrier_.arrived == size_) {
    barrier_.arrived.store(0, std::memory_order_relaxed);
    barrier_.round.set(round + 1);
    barrier_.round.wake();
    return;
  }
  for (;;) {
    barrier_.round.wait_for_change(round, Beacon::Sleep::kUntilNextCheckpoint);
    if (barrier_.round.value() != round) return;
    Region::current()->stop_if_abandoned();
  }
}

void run_together(int threads, FunctionRef<void(Team&)> work) {
  Team::Barrier barrier;
  const auto take_part = [&](int member) {
    Team team(member, threads > 1 ? Region::current()->threads() : 1, barrier);
    work(team);
  };
  if (threads <= 1) return take_part(0);
  Region(take_part, threads).run(threads, Region::Helpers::kRequired);
}

}  // namespace sheaf
