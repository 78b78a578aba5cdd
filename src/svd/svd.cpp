#include "svd/svd.h"

#include <atomic>
#include <limits>
#include <utility>

#include "batch/fill.h"
#include "batch/lane_limits.h"
#include "batch/loop.h"
#include "svd/job.h"

namespace sheaf {
namespace {

enum { kU, kS, kV };

constexpr int64_t kNoFailure = std::numeric_limits<int64_t>::max();

// A wide matrix is factored as its transpose, so the caller's U is the kernel's V.
SvdSigns signs_for(const Matrices& a, uint32_t flags) {
  using Rule = SvdSigns::Rule;
  const bool fixed = (flags & SHEAF_SVD_FIX_SIGNS) != 0;
  const int digits = significand_bits(a.dtype());
  if ((flags & SHEAF_SVD_ROTATIONS) != 0) {
    if (fixed) fail(SHEAF_ERROR_ARGUMENT, "flags: expected FIX_SIGNS or ROTATIONS, got both");
    a.require_square();
    return {Rule::kRotations, digits};
  }
  if (!fixed) return {Rule::kAny, digits};
  return {a.rows() < a.columns() ? Rule::kFixedByV : Rule::kFixedByU, digits};
}

// Runs the kernel, then gesvd on each matrix that it gives up on. `failed` hears of those that fail again.
template <class T>
void run_with_retry(void (*kernel)(const SvdJob<T>&), const Run& run, bool outputs_v, SvdSigns signs,
                    FunctionRef<void(int64_t)> failed) {
  Stack<const T> a = run.input<T>();
  Stack<T> u = run.output<T>(kU);
  const Stack<T> s = run.output<T>(kS);
  Stack<T> v = outputs_v ? run.output<T>(kV) : run.output<T>(kV).transposed();
  if (a.rows < a.columns) {
    a = a.transposed();
    std::swap(u, v);
  }
  const auto retry = [&](int64_t i) {
    const auto give_up = [&](int64_t /*index*/) { failed(run.first + i); };
    svd_by_gesvd<T>({1, a.from(i), u.from(i), s.from(i), v.from(i), signs, 1, give_up});
  };
  kernel({run.count, a, u, s, v, signs, run.threads, retry});
}

template <class T>
void factor(const Context& context, const Matrices& a, uint32_t flags, Output& u, Output& s, Output& vt) {
  const SvdSigns signs = signs_for(a, flags);
  const bool full = (flags & SHEAF_SVD_FULL) != 0;
  const bool outputs_v = (flags & SHEAF_SVD_V) != 0;
  const auto prepare = [&]() -> OutputTensors {
    const int64_t v_columns = full ? a.columns() : a.order();
    const Extents v_shape =
        outputs_v ? a.result_shape({a.columns(), v_columns}) : a.result_shape({v_columns, a.columns()});
    prepare_outputs({{"a", &a.tensor()}},
                    {{"u", u, a.dtype(), a.result_shape({a.rows(), full ? a.rows() : a.order()})},
                     {"s", s, a.dtype(), a.result_shape({a.order()})},
                     {"vt", vt, a.dtype(), v_shape}});
    return {u.tensor(), s.tensor(), vt.tensor()};
  };
  if (a.empty()) {
    return for_each_run(context, a, prepare(), kFillSchedule, [](const Run& run) {
      fill_identity<T>(run, kU);
      fill_identity<T>(run, kV);
    });
  }

  const Output& long_factor = a.rows() < a.columns() ? vt : u;
  const SvdProblem problem = {{a.batch_shape().count, std::max(a.rows(), a.columns()), a.order()},
                              u.wanted() || vt.wanted() || signs.rule == SvdSigns::Rule::kRotations,
                              full && long_factor.wanted()};
  const LaneLimit limit = problem.vectors ? kSvdLanes : kSvdValuesLanes;
  const auto kernel = takes_lanes<T>(context, problem, problem.full ? problem.rows : 0, limit)
                          ? svd_by_lane<T>(problem)
                          : svd_by_matrix<T>(context, problem);
  std::atomic<int64_t> lowest_failure = kNoFailure;
  const auto failed = [&](int64_t index) {
    for (int64_t lowest = lowest_failure; index < lowest;) {
      if (lowest_failure.compare_exchange_weak(lowest, index)) break;
    }
  };
  for_each_run(context, a, prepare(), kernel.schedule,
               [&](const Run& run) { run_with_retry<T>(kernel.run, run, outputs_v, signs, failed); });
  if (lowest_failure != kNoFailure) {
    fail(SHEAF_ERROR_CONVERGENCE, "a: the SVD of matrix ", lowest_failure.load(), " did not converge");
  }
}

}  // namespace

void svd(const Context& context, const Tensor& a, uint32_t flags, Output& u, Output& s, Output& vt) {
  check_flags(flags, SHEAF_SVD_FULL | SHEAF_SVD_V | SHEAF_SVD_FIX_SIGNS | SHEAF_SVD_ROTATIONS);
  (a.dtype() == SHEAF_F64 ? factor<double> : factor<float>)(context, Matrices(a), flags, u, s, vt);
}

}  // namespace sheaf
