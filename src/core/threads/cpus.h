// How much of the machine the process may use.
#pragma once

#include <sched.h>

#include <climits>

namespace sheaf {

class CpuSet {
 public:
  // The CPUs that any thread of the process may use. Hosts often pin each thread to one, as OpenMP does.
  static CpuSet of_process();

  int count() const { return CPU_COUNT_S(sizeof sets_, sets_); }
  void apply_to_this_thread() const { sched_setaffinity(0, sizeof sets_, sets_); }

 private:
  void add_those_of(pid_t thread);
  void add_openmp_places();

  cpu_set_t sets_[8] = {};  // Linux allows 8192 CPUs, and refuses a set that is too small for the machine
};

constexpr int kNoQuota = INT_MAX;

// The tightest CPU quota of the process's cgroup and its ancestors, of version 1 or 2, rounded up to whole
// CPUs.
int cgroup_cpu_quota(const char* membership_file = "/proc/self/cgroup", const char* mount = "/sys/fs/cgroup");

// What affinity and quota allow, and at least 1. Counted at first use, and again in a forked child.
int available_cpus();

}  // namespace sheaf
