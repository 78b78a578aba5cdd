// Determinants one matrix at a time: by the blocked kernel, or by LAPACK when the context says so.
#include <algorithm>
#include <cmath>

#include "blocked/copy.h"
#include "blocked/schedule.h"
#include "blocked/screen.h"
#include "blocked/strips.h"
#include "det/blocked_lu.h"
#include "det/job.h"
#include "det/pivots-inl.h"
#include "lapack/routines.h"

namespace sheaf {
namespace {
using namespace blocked;  // NOLINT(google-build-using-namespace)

// Finding a pivot and dividing by it is one chain of latencies, which outweighs a small matrix's arithmetic.
constexpr double kNanosecondsPerPivot = 50;

template <class T>
double lu_nanoseconds(int64_t order) {
  const auto n = static_cast<double>(order);
  return kNanosecondsPerPivot * n + nanoseconds_for<T>(2 * n * n * n / 3);
}

template <class T>
int lapack_pivots(const Input<T>& a, T factor, T* diagonal, int /*threads*/, InspectFactors<T> inspect) {
  Scratch scratch;
  const Matrix<T> lu = column_major(scratch.take<T>(a.rows * a.rows), a.rows, a.rows);
  copy(a, factor, lu);
  const int sign = lapack::Routines<T>::getrf2(a.rows, lu.data);
  for (int64_t j = 0; j < a.rows; ++j) diagonal[j] = lu(j, j);
  inspect(lu, 0);
  return sign;
}

template <class T, int (*kFindPivots)(const Input<T>&, T, T*, int, InspectFactors<T>)>
void run(const DetJob<T>& job) {
  const int64_t n = job.a.rows;
  const int threads = threads_for(lu_nanoseconds<T>(n), job.threads);
  Scratch scratch;
  T* diagonal = scratch.take<T>(n);
  for (int64_t i = 0; i < job.count; ++i) {
    const auto unit = screen(job.a[i], threads);
    if (std::isnan(unit.poison)) {
      fill_with_nan({job.det[i], job.sign[i], job.logabsdet[i]});
      continue;
    }
    const auto scale = scalar::lifted(unit);
    scalar::LeastFactors<T> factors;
    const auto is_tiny = [tiny = scalar::tiny_pivot(unit)](T pivot) { return std::abs(pivot) < tiny; };
    const auto measure = [&](const Input<T>& columns, int64_t first) {
      if (std::any_of(diagonal, diagonal + n, is_tiny)) factors.include(columns, first);
    };
    const int sign = kFindPivots(job.a[i], scale.down, diagonal, threads, measure);
    scalar::PivotProduct<T> product(n, scale);
    product.negate_if(sign < 0);
    for (int64_t j = 0; j < n; ++j) product.multiply(diagonal[j]);
    // Partial pivoting can double the entries at every step.
    const bool has_overflowed = largest_power(diagonal, n) >= scalar::kPivotLimit<T>;
    if (has_overflowed || factors.are_tiny(unit) ||
        (product.is_suspect(unit) &&
         scalar::has_tiny_entries(scalar::scan<scalar::LeastPower>(job.a[i].data, n * n), unit))) {
      det_in_wide_range(job, i);
      continue;
    }
    if (job.flush_singular) product.flush_singular();
    if (job.det) *job.det[i].data = product.det();
    if (job.sign) *job.sign[i].data = product.sign();
    if (job.logabsdet) *job.logabsdet[i].data = product.logabsdet();
  }
}

}  // namespace

template <class T>
Kernel<DetJob<T>> det_by_matrix(const Context& context, const BatchShape& problem) {
  lapack::check_size(problem.rows, problem.columns);
  const double nanoseconds = lu_nanoseconds<T>(problem.rows);
  if (context.demands_lapack(problem.rows))
    return {run<T, lapack_pivots<T>>, {kLapackSlowdown * nanoseconds}};
  return {run<T, lu_pivots<T>>,
          choose_schedule(context, problem.count, nanoseconds, threads_for_strips(problem.rows))};
}

template Kernel<DetJob<float>> det_by_matrix(const Context&, const BatchShape&);
template Kernel<DetJob<double>> det_by_matrix(const Context&, const BatchShape&);

}  // namespace sheaf
