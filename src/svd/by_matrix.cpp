// SVD one matrix at a time: by the blocked kernel, or by LAPACK when the context says so or for a retry.
#include <cmath>

#include "blocked/copy.h"
#include "blocked/schedule.h"
#include "blocked/screen.h"
#include "det/blocked_lu.h"
#include "lapack/routines.h"
#include "qr/blocked_qr.h"
#include "svd/blocked_svd.h"
#include "svd/job.h"
#include "svd/signs-inl.h"

namespace sheaf {
namespace {
using namespace blocked;  // NOLINT(google-build-using-namespace)

// The secular equations take some n² divisions.
constexpr double kNanosecondsPerSquaredOrder = 15;

template <class T>
double svd_nanoseconds(int64_t m, int64_t n, int64_t u_columns) {
  const auto order = static_cast<double>(n);
  const double flops = qr_flops(m, n, u_columns) + (u_columns > 0 ? 8 : 3) * order * order * order;
  return kNanosecondsPerSquaredOrder * order * order + nanoseconds_for<T>(flops);
}

lapack::Vectors vectors_for(bool wanted, bool full) {
  if (!wanted) return lapack::Vectors::kNone;
  return full ? lapack::Vectors::kFull : lapack::Vectors::kThin;
}

template <class T, auto kRoutine>
bool svd_by_lapack(const Input<T>& a, T factor, const Matrix<T>& u, T* s, const Matrix<T>& v,
                   int /*threads*/) {
  const int64_t m = a.rows;
  const int64_t n = a.columns;
  const int64_t u_columns = u ? u.columns : n;
  const bool wants_vectors = u || v;
  Scratch scratch;
  const Matrix<T> work = column_major(scratch.take<T>(m * n), m, n);
  const Matrix<T> left = column_major(scratch.take<T>(wants_vectors ? m * u_columns : 1), m, u_columns);
  const Matrix<T> right = column_major(scratch.take<T>(wants_vectors ? n * n : 1), n, n);
  copy(a, factor, work);
  if (!kRoutine(vectors_for(wants_vectors, u_columns > n), m, n, work.data, s, left.data, right.data)) {
    return false;
  }
  if (u) copy(left, 1, u);
  if (v) copy(right.transposed(), 1, v);
  return true;
}

// The determinant of an orthogonal matrix.
template <class T>
T orientation(const Matrix<T>& orthogonal, int threads) {
  Scratch scratch;
  T* pivots = scratch.take<T>(orthogonal.rows);
  auto sign = static_cast<T>(lu_pivots<T>(orthogonal, 1, pivots, threads, [](const Input<T>&, int64_t) {}));
  for (int64_t j = 0; j < orthogonal.rows; ++j) sign *= std::copysign(T{1}, pivots[j]);
  return sign;
}

template <class T, bool (*kDecompose)(const Input<T>&, T, const Matrix<T>&, T*, const Matrix<T>&, int)>
void run(const SvdJob<T>& job) {
  const int64_t m = job.a.rows;
  const int64_t n = job.a.columns;
  const int threads = threads_for(svd_nanoseconds<T>(m, n, job.u ? job.u.columns : 0), job.threads);
  Scratch scratch;
  // A result that is needed but not wanted goes to scratch.
  const auto place = [&](const Stack<T>& wanted, bool is_needed, int64_t rows, int64_t columns) {
    return wanted || !is_needed ? wanted : Stack<T>{scratch.take<T>(rows * columns), 0, rows, columns, false};
  };
  const Stack<T> all_u = place(job.u, job.needs_u(), m, n);
  const Stack<T> all_s = place(job.s, true, n, 1);
  const Stack<T> all_v = place(job.v, job.needs_v(), n, n);

  for (int64_t i = 0; i < job.count; ++i) {
    const Matrix<T> u = all_u[i];
    const Matrix<T> v = all_v[i];
    T* s = all_s[i].data;
    const auto scale = screen(job.a[i], threads);
    const bool is_finite = !std::isnan(scale.poison);
    if (!is_finite || !kDecompose(job.a[i], scale.down, u, s, v, threads)) {
      fill_with_nan({u, all_s[i], v});
      if (is_finite) job.on_failure(i);
      continue;
    }
    for (int64_t j = 0; j < n; ++j) s[j] = std::abs(s[j]) * scale.up;  // LAPACK may leave -0
    scalar::fix_signs(job.signs, n, u, v);
    if (job.rotates())
      scalar::make_rotations(orientation(u, threads), orientation(v, threads), u, s[n - 1], v);
  }
}

}  // namespace

template <class T>
Kernel<SvdJob<T>> svd_by_matrix(const Context& context, const SvdProblem& problem) {
  lapack::check_svd_size(problem.rows, problem.columns, vectors_for(problem.vectors, problem.full));
  const int64_t width = problem.full ? problem.rows : problem.columns;
  const int64_t u_columns = problem.vectors ? width : 0;
  const double nanoseconds = svd_nanoseconds<T>(problem.rows, problem.columns, u_columns);
  if (context.demands_lapack(problem.columns)) {
    return {run<T, svd_by_lapack<T, lapack::Routines<T>::gesdd>>, {kLapackSlowdown * nanoseconds}};
  }
  const int64_t most_inside = qr_threads<T>(problem.rows, problem.columns, u_columns);
  return {run<T, svd<T>>, choose_schedule(context, problem.count, nanoseconds, most_inside)};
}

template <class T>
void svd_by_gesvd(const SvdJob<T>& job) {
  run<T, svd_by_lapack<T, lapack::Routines<T>::gesvd>>(job);
}

template Kernel<SvdJob<float>> svd_by_matrix(const Context&, const SvdProblem&);
template Kernel<SvdJob<double>> svd_by_matrix(const Context&, const SvdProblem&);
template void svd_by_gesvd(const SvdJob<float>&);
template void svd_by_gesvd(const SvdJob<double>&);

}  // namespace sheaf
