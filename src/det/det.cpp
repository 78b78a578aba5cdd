#include "det/det.h"

#include "batch/fill.h"
#include "batch/lane_limits.h"
#include "batch/loop.h"
#include "det/job.h"

namespace sheaf {
namespace {

enum { kDet, kSign, kLogAbsDet };

template <class T>
void compute(const Context& context, const Matrices& a, uint32_t flags, Output& det, Output& sign,
             Output& logabsdet) {
  a.require_square();
  const auto prepare = [&]() -> OutputTensors {
    const Extents shape = a.result_shape({});
    prepare_outputs({{"a", &a.tensor()}}, {{"det", det, a.dtype(), shape},
                                           {"sign", sign, a.dtype(), shape},
                                           {"logabsdet", logabsdet, a.dtype(), shape}});
    return {det.tensor(), sign.tensor(), logabsdet.tensor()};
  };
  if (a.empty()) {
    return for_each_run(context, a, prepare(), kFillSchedule, [](const Run& run) {
      fill_identity<T>(run, kDet);
      fill_identity<T>(run, kSign);
      fill<T>(run, kLogAbsDet, [](int64_t /*i*/, int64_t /*j*/) { return T(0); });
    });
  }

  const DetProblem problem = {a.batch_shape(), (flags & SHEAF_DET_FLUSH_SINGULAR) != 0};
  const auto kernel = takes_lanes<T>(context, problem, 0, kDetLanes) ? det_by_lane<T>(problem)
                                                                     : det_by_matrix<T>(context, problem);
  for_each_run(context, a, prepare(), kernel.schedule, [&](const Run& run) {
    kernel.run({.count = run.count,
                .a = run.input<T>(),
                .det = run.output<T>(kDet),
                .sign = run.output<T>(kSign),
                .logabsdet = run.output<T>(kLogAbsDet),
                .flush_singular = problem.flush_singular,
                .threads = run.threads});
  });
}

void compute_any(const Context& context, const Tensor& a, uint32_t flags, Output& det, Output& sign,
                 Output& logabsdet) {
  check_flags(flags, SHEAF_DET_FLUSH_SINGULAR);
  (a.dtype() == SHEAF_F64 ? compute<double> : compute<float>)(context, Matrices(a), flags, det, sign,
                                                              logabsdet);
}

}  // namespace

void det(const Context& context, const Tensor& a, uint32_t flags, Output& det) {
  Output unwanted(false);
  compute_any(context, a, flags, det, unwanted, unwanted);
}

void slogdet(const Context& context, const Tensor& a, uint32_t flags, Output& sign, Output& logabsdet) {
  Output unwanted(false);
  compute_any(context, a, flags, unwanted, sign, logabsdet);
}

}  // namespace sheaf
