// The QR operation one matrix at a time, and the choice of kernel.
#include <algorithm>
#include <numeric>

#include "qr/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/plan.cpp"
#include <hwy/foreach_target.h>

#include "qr/factorization-inl.h"
#include "qr/lanes/kernel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {
namespace {

// Sets signs[j] to the 1 or -1 that it has multiplied row j by, for Q's column j.
template <class T>
void make_diagonal_positive(const Matrix<T>& r, RealOf<T>* signs) {
  for (int64_t j = 0; j < std::min(r.rows, r.columns); ++j) {
    signs[j] = copy_sign(RealOf<T>(1), real(r(j, j)));
    for (int64_t k = j; signs[j] < 0 && k < r.columns; ++k) r(j, k) = -r(j, k);
  }
}

template <class T>
void run_matrices(const Run& run, const batch::Problem& given) {
  using Real = RealOf<T>;
  const auto& problem = static_cast<const Problem&>(given);
  const Job<T> job(run);
  Engine engine(run);
  Qr<T> qr(engine, problem.shape());
  const Result<T> r(engine.scratch, job.r, job.r || problem.positive, std::min(problem.rows, problem.columns),
                    problem.columns);
  const Vector<Real> signs(engine.scratch, problem.positive ? std::max(problem.rows, problem.columns) : 0);
  for (int64_t index = 0; index < run.count; ++index) {
    qr.load(job.a.from(index));
    if (!qr.scales().is_finite()) {
      for (const Matrix<T>& result : {job.q.from(index), job.r.from(index)})
        fill(result, marked(T(0), qr.scales().mark()));
      if (problem.pivoted) set_in_order(qr.places(), problem.columns);
    } else {
      qr.factor();
      if (r.at(index)) qr.form_r(r.at(index), qr.scales().up.data());
      if (problem.positive) {
        std::fill_n(signs.data(), problem.q_columns, 1);
        make_diagonal_positive(r.at(index), signs.data());
      }
      if (job.q) qr.form_q(job.q.from(index), problem.positive ? signs.data() : unit_factors<T>());
    }
    store_indices(qr.places(), job.places.from(index));
  }
}

template <class T>
Plan plan(const Context& context, const Problem& problem) {
  using V = PackOf<T>;
  const Family family = choose_family<T>(context, problem, Tuned<T>::kQrLaneEntries, problem.q_columns);
  Kernel kernel = family == Family::kLanes ? kernel_of<V>(run_tiles<V, kAnyOrder>)
                                           : kernel_of<T>(run_matrices<T>, family);
  if (family == Family::kLanes) kernel = either(fixed_kernel<T>(problem), kernel);
  return scheduled<T>({kernel}, context, problem, qr_work<T>(problem.shape()));
}

}  // namespace

SHEAF_DEFINE_PLAN(plan, Problem)

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::qr {
SHEAF_DISPATCH_PLAN(plan, Problem)
}  // namespace sheaf::qr
#endif
