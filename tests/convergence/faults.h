// Failures to converge, which link_options.txt puts into this program's F32 solvers.
//
// While they are armed, the lane kernels and gesdd give up on a matrix whose entry (0, 0) is negative, and
// gesvd on one whose entry (1, 1) is. Those signs survive scaling and transposition. The search for roots in
// divide and conquer never sees the matrix, so it fails by number.
#pragma once

#include <hwy/targets.h>

#include <atomic>
#include <cstdint>

namespace sheaf::test {

constexpr int64_t kEverySearch = -1;

struct Faults {
  // Leaves only the targets whose search for roots is wrapped.
  Faults() { hwy::DisableTargets(~(HWY_AVX3 | HWY_AVX2 | HWY_SCALAR)); }

  bool armed = false;
  bool gesvd_ignores_marks = false;  // which a triangular factor does not keep
  bool gesvd_always_fails = false;
  int64_t failing_search = kEverySearch;
  std::atomic<int64_t> searches{0};
  std::atomic<int64_t> true_gesdd_failures{0};
  std::atomic<int64_t> gesvd_calls{0};
};

extern Faults faults;

// Arms the faults, with their counts at zero, until the scope ends.
struct ArmedFaults {
  explicit ArmedFaults(int64_t failing_search = kEverySearch) {
    faults.armed = true;
    faults.failing_search = failing_search;
    faults.searches = faults.gesvd_calls = 0;
  }
  ~ArmedFaults() { faults.armed = faults.gesvd_ignores_marks = faults.gesvd_always_fails = false; }
};

}  // namespace sheaf::test
