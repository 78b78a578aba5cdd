#include "lstsq/lstsq.h"

#include <cmath>

#include "batch/fill.h"
#include "core/number.h"
#include "lstsq/job.h"
#include "svd/job.h"

namespace sheaf::lstsq {
namespace {

Problem problem_of(const batch::Matrices& a, double rtol, bool inverts) {
  if (std::isnan(rtol)) fail(SHEAF_ERROR_ARGUMENT, "rtol: expected a number, got NaN");
  const Problem problem = {a.tall_problem(), a.rows() < a.columns(), rtol, inverts};
  if (!a.empty()) svd::check_size(a.dtype(), {problem.rows, problem.columns, problem.columns, true});
  return problem;
}

void check_run_of_weights(const batch::Run& run, const batch::Problem& /*problem*/) {
  for (int64_t index = 0; index < run.count; ++index) {
    const Matrix<const double> weights = run.input<double>(0).from(index);
    for (int64_t i = 0; i < weights.rows; ++i) {
      if (weights(i, 0) >= 0 && std::isfinite(weights(i, 0))) continue;
      fail(SHEAF_ERROR_ARGUMENT, "weights: expected finite numbers that are not negative, got ",
           weights(i, 0));
    }
  }
}

void check_weights(const Context& context, const Tensor& weights) {
  const batch::Inputs inputs = {{{"weights", &weights, 1, true}}};
  const batch::Plan plan = {.usual = {check_run_of_weights},
                            .nanoseconds_per_matrix = static_cast<double>(weights.shape().back())};
  for_each_run({.threads = context.threads}, broadcast(inputs), inputs, {}, plan, {});
}

}  // namespace

void lstsq(const Context& context, const Tensor& tensor, const Tensor& b, const Tensor* weights, double rtol,
           uint32_t flags, Output& x, Output& residual, Output& rank) {
  check_flags(flags, SHEAF_LSTSQ_SKIP_NAN);
  batch::Matrices a(tensor);
  a.add_right_sides(b, weights);
  Problem problem = problem_of(a, rtol, false);
  const int64_t sides = b.shape().back();
  if (weights != nullptr) check_weights(context, *weights);
  prepare_outputs({{"a", &tensor}, {"b", &b}, {"weights", weights}},
                  {{"x", x, a.dtype(), a.result_shape({a.columns(), sides})},
                   {"residual", residual, real_dtype(a.dtype()), a.result_shape({sides})},
                   {"rank", rank, SHEAF_I64, a.result_shape({})}});
  const batch::Outputs outputs = {x.tensor(), residual.tensor(), rank.tensor()};

  // With no unknowns all of B is residual, as it is beside one column of zeros.
  Complex<double> zero(0);
  const int64_t no_strides[] = {0, 0};
  const Tensor zeros(&zero, a.dtype(), Extents({}, {a.rows(), 1}), no_strides, Tensor::Access::kRead);
  if (a.columns() == 0) {
    a.stand_in(zeros);
    problem = problem_of(a, rtol, false);
  }
  if (a.empty()) return fill(context, a, outputs, {});
  problem.right_sides = sides;
  problem.skips_nan = (flags & SHEAF_LSTSQ_SKIP_NAN) != 0;
  a.run(context, outputs, plan(context, problem), problem);
}

void pinv(const Context& context, const Tensor& tensor, double rtol, uint32_t flags, Output& pinv,
          Output& rank) {
  check_flags(flags, 0);
  const batch::Matrices a(tensor);
  const Problem problem = problem_of(a, rtol, true);
  prepare_outputs({{"a", &tensor}}, {{"pinv", pinv, a.dtype(), a.result_shape({a.columns(), a.rows()})},
                                     {"rank", rank, SHEAF_I64, a.result_shape({})}});
  const batch::Outputs outputs = {pinv.tensor(), nullptr, rank.tensor()};
  if (a.empty()) return fill(context, a, outputs, {});
  a.run(context, outputs, plan(context, problem), problem);
}

}  // namespace sheaf::lstsq
