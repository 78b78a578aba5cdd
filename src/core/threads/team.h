// Threads that stay together through the many short steps of one job.
#pragma once

#include <cstdint>

#include "core/function_ref.h"

namespace sheaf {

// One member's view of its team.
class Team {
 public:
  // 0 is the thread that called run_together.
  int member() const { return member_; }
  int size() const { return size_; }

  // Returns when every member has called it, and each then sees what the others wrote before. It is a
  // checkpoint, and it throws if another member has failed.
  void barrier();

 private:
  struct Barrier;
  friend void run_together(int threads, FunctionRef<void(Team&)> work);

  Team(int member, int size, Barrier& barrier) : member_(member), size_(size), barrier_(barrier) {}

  int member_, size_;
  uint32_t rounds_passed_ = 0;
  Barrier& barrier_;
};

// Calls `work` once on each member of a team: as many of `threads` as can be had, and at least the caller.
// The first exception is thrown again on the caller, after all have left. A member may unwind while the
// others still work, so memory that they share must be taken before this call.
void run_together(int threads, FunctionRef<void(Team&)> work);

}  // namespace sheaf
