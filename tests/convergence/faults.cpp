#include "faults.h"

#include <algorithm>

#include "batch/kernel.h"
#include "svd/blocked/secular.h"

sheaf::test::Faults sheaf::test::faults;

namespace {

using sheaf::Context;
using sheaf::batch::Plan;
using sheaf::svd::Roots;
using sheaf::svd::Secular;
using sheaf::test::faults;

// What a solver leaves when it gives up: finite, so that only a retry can put it right or make it NaN.
constexpr float kUnfinished = 7;

sheaf::batch::Kernel lane_kernel;
int float_outputs;

void run_lanes_and_give_up(const sheaf::batch::Run& run, const sheaf::batch::Problem& problem) {
  lane_kernel.run(run, problem);
  for (int64_t index = 0; index < run.count; ++index) {
    if (!(run.input<float>(0).from(index)(0, 0) < 0)) continue;
    for (int k = 0; k < float_outputs; ++k) {
      const sheaf::Matrix<float> result = run.output<float>(k).from(index);
      for (int64_t i = 0; result && i < result.rows * result.columns; ++i)
        result(i / result.columns, i % result.columns) = kUnfinished;
    }
    run.give_up(index);
  }
}

Plan with_faults(Plan plan, int outputs) {
  if (!faults.armed || plan.usual.family != sheaf::Family::kLanes) return plan;
  lane_kernel = plan.usual;
  float_outputs = outputs;
  plan.usual.run = run_lanes_and_give_up;
  return plan;
}

bool search_fails() {
  const bool fails =
      faults.searches++ == faults.failing_search || faults.failing_search == sheaf::test::kEverySearch;
  return faults.armed && fails;
}

}  // namespace

// sheaf::OPERATION::plan and sheaf::svd::TARGET::find_roots<float>, as the linker knows them.
#define PLAN(prefix, operation) prefix##_ZN5sheaf##operation##4planERKNS_7ContextERKNS0_7ProblemE
#define FIND_ROOTS(prefix, target) \
  prefix##_ZN5sheaf3svd##target##10find_rootsIfEEbRKNS0_7SecularIT_EEllRKNS0_5RootsIS4_EE

#define WRAP_PLAN(operation, outputs)                                                           \
  Plan PLAN(__real_, operation)(const Context&, const sheaf::batch::Problem&);                  \
  Plan PLAN(__wrap_, operation)(const Context& context, const sheaf::batch::Problem& problem) { \
    return with_faults(PLAN(__real_, operation)(context, problem), outputs);                    \
  }

// Weak, because a build has only some targets.
#define WRAP_FIND_ROOTS(target)                                                           \
  [[gnu::weak]] bool FIND_ROOTS(__real_, target)(const Secular<float>&, int64_t, int64_t, \
                                                 const Roots<float>&);                    \
  bool FIND_ROOTS(__wrap_, target)(const Secular<float>& m, int64_t begin, int64_t end,   \
                                   const Roots<float>& roots) {                           \
    return FIND_ROOTS(__real_, target)(m, begin, end, roots) && !search_fails();          \
  }

#ifdef __clang__
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"
#endif

extern "C" {

WRAP_PLAN(3svd, 3)
WRAP_PLAN(5lstsq, 2)
WRAP_PLAN(5polar, 2)
WRAP_FIND_ROOTS(6N_AVX3)
WRAP_FIND_ROOTS(6N_AVX2)
WRAP_FIND_ROOTS(8N_SCALAR)

int __real_LAPACKE_sgesdd_work(int, char, int, int, float*, int, float*, float*, int, float*, int, float*,
                               int, int*);
int __real_LAPACKE_sgesvd_work(int, char, char, int, int, float*, int, float*, float*, int, float*, int,
                               float*, int);

int __wrap_LAPACKE_sgesdd_work(int layout, char job, int m, int n, float* a, int lda, float* s, float* u,
                               int ldu, float* vt, int ldvt, float* work, int size, int* integers) {
  if (!faults.armed || a[0] >= 0) {
    const int info =
        __real_LAPACKE_sgesdd_work(layout, job, m, n, a, lda, s, u, ldu, vt, ldvt, work, size, integers);
    if (info != 0) ++faults.true_gesdd_failures;
    return info;
  }
  std::fill_n(a, m * n, kUnfinished);
  std::fill_n(s, n, kUnfinished);
  return 1;
}

int __wrap_LAPACKE_sgesvd_work(int layout, char job_u, char job_vt, int m, int n, float* a, int lda, float* s,
                               float* u, int ldu, float* vt, int ldvt, float* work, int size) {
  ++faults.gesvd_calls;
  if (faults.armed && (faults.gesvd_always_fails || (!faults.gesvd_ignores_marks && a[lda + 1] < 0)))
    return 1;
  return __real_LAPACKE_sgesvd_work(layout, job_u, job_vt, m, n, a, lda, s, u, ldu, vt, ldvt, work, size);
}

}  // extern "C"
