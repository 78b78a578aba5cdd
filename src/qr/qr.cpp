#include "qr/qr.h"

#include "batch/fill.h"
#include "batch/lane_limits.h"
#include "batch/loop.h"
#include "qr/job.h"

namespace sheaf {
namespace {

enum { kQ, kR, kPerm };

template <class T>
void factor(const Context& context, const Matrices& a, uint32_t flags, bool pivoted, Output& q, Output& r,
            Output& perm) {
  const int64_t inner = (flags & SHEAF_QR_COMPLETE) != 0 ? a.rows() : a.order();
  const auto prepare = [&]() -> OutputTensors {
    prepare_outputs({{"a", &a.tensor()}}, {{"q", q, a.dtype(), a.result_shape({a.rows(), inner})},
                                           {"r", r, a.dtype(), a.result_shape({inner, a.columns()})},
                                           {"perm", perm, SHEAF_I64, a.result_shape({a.columns()})}});
    return {q.tensor(), r.tensor(), perm.tensor()};
  };
  if (a.empty()) {
    return for_each_run(context, a, prepare(), kFillSchedule, [](const Run& run) {
      fill_identity<T>(run, kQ);
      fill<int64_t>(run, kPerm, [](int64_t i, int64_t /*j*/) { return i; });
    });
  }

  const QrProblem problem = {a.batch_shape(), q.wanted() ? inner : 0, pivoted};
  const auto kernel =
      takes_lanes<T>(context, problem, problem.q_columns, pivoted ? kPivotedQrLanes : kQrLanes)
          ? qr_by_lane<T>(problem)
          : qr_by_matrix<T>(context, problem);
  for_each_run(context, a, prepare(), kernel.schedule, [&](const Run& run) {
    kernel.run({.count = run.count,
                .a = run.input<T>(),
                .q = run.output<T>(kQ),
                .r = run.output<T>(kR),
                .perm = run.output<int64_t>(kPerm),
                .pivoted = pivoted,
                .positive = (flags & SHEAF_QR_POSITIVE) != 0,
                .threads = run.threads});
  });
}

void factor_any(const Context& context, const Tensor& a, uint32_t flags, bool pivoted, Output& q, Output& r,
                Output& perm) {
  check_flags(flags, SHEAF_QR_COMPLETE | SHEAF_QR_POSITIVE);
  (a.dtype() == SHEAF_F64 ? factor<double> : factor<float>)(context, Matrices(a), flags, pivoted, q, r, perm);
}

}  // namespace

void qr(const Context& context, const Tensor& a, uint32_t flags, Output& q, Output& r) {
  Output no_perm(false);
  factor_any(context, a, flags, false, q, r, no_perm);
}

void qr_pivoted(const Context& context, const Tensor& a, uint32_t flags, Output& q, Output& r, Output& perm) {
  factor_any(context, a, flags, true, q, r, perm);
}

}  // namespace sheaf
