#include "faults.h"

#include <algorithm>

#include "svd/job.h"
#include "svd/secular.h"

sheaf::test::Faults sheaf::test::faults;

namespace {

using sheaf::blocked::Roots;
using sheaf::blocked::Secular;
using sheaf::test::faults;
using Job = sheaf::SvdJob<float>;
using Kernel = sheaf::Kernel<Job>;

// What a solver leaves when it gives up: finite, so that only a retry can put it right or make it NaN.
constexpr float kUnfinished = 7;

Kernel lane_kernel;

void run_lanes_and_give_up(const Job& job) {
  lane_kernel.run(job);
  for (int64_t i = 0; i < job.count; ++i) {
    if (!(job.a[i](0, 0) < 0)) continue;
    for (const auto& result : {job.u, job.s, job.v}) {
      if (result) std::fill_n(result[i].data, result.rows * result.columns, kUnfinished);
    }
    job.on_failure(i);
  }
}

}  // namespace

// sheaf::svd_by_lane<float> and sheaf::blocked::find_roots<float>, as the linker knows them.
#define SVD_BY_LANE(prefix) prefix##_ZN5sheaf11svd_by_laneIfEENS_6KernelINS_6SvdJobIT_EEEERKNS_10SvdProblemE
#define FIND_ROOTS(prefix) prefix##_ZN5sheaf7blocked10find_rootsIfEEbRKNS0_7SecularIT_EEllRKNS0_5RootsIS3_EE

#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif

extern "C" {

Kernel SVD_BY_LANE(__real_)(const sheaf::SvdProblem&);
bool FIND_ROOTS(__real_)(const Secular<float>&, int64_t, int64_t, const Roots<float>&);
int __real_LAPACKE_sgesdd_work(int, char, int, int, float*, int, float*, float*, int, float*, int, float*,
                               int, int*);
int __real_LAPACKE_sgesvd_work(int, char, char, int, int, float*, int, float*, float*, int, float*, int,
                               float*, int);

Kernel SVD_BY_LANE(__wrap_)(const sheaf::SvdProblem& problem) {
  lane_kernel = SVD_BY_LANE(__real_)(problem);
  return {faults.armed ? run_lanes_and_give_up : lane_kernel.run, lane_kernel.schedule};
}

bool FIND_ROOTS(__wrap_)(const Secular<float>& m, int64_t begin, int64_t end, const Roots<float>& roots) {
  const bool fails =
      faults.searches++ == faults.failing_search || faults.failing_search == sheaf::test::kEverySearch;
  return FIND_ROOTS(__real_)(m, begin, end, roots) && !(faults.armed && fails);
}

int __wrap_LAPACKE_sgesdd_work(int layout, char job, int m, int n, float* a, int lda, float* s, float* u,
                               int ldu, float* vt, int ldvt, float* work, int size, int* integers) {
  if (!faults.armed || a[0] >= 0) {
    return __real_LAPACKE_sgesdd_work(layout, job, m, n, a, lda, s, u, ldu, vt, ldvt, work, size, integers);
  }
  std::fill_n(a, m * n, kUnfinished);
  std::fill_n(s, n, kUnfinished);
  return 1;
}

int __wrap_LAPACKE_sgesvd_work(int layout, char job_u, char job_vt, int m, int n, float* a, int lda, float* s,
                               float* u, int ldu, float* vt, int ldvt, float* work, int size) {
  ++faults.gesvd_calls;
  if (faults.armed && a[lda + 1] < 0) return 1;
  return __real_LAPACKE_sgesvd_work(layout, job_u, job_vt, m, n, a, lda, s, u, ldu, vt, ldvt, work, size);
}

}  // extern "C"
