// QR one matrix at a time: by the blocked kernel, or by LAPACK when the context says so.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "blocked/copy.h"
#include "blocked/schedule.h"
#include "blocked/screen.h"
#include "lapack/routines.h"
#include "qr/blocked_qr.h"
#include "qr/job.h"
#include "qr/signs-inl.h"

namespace sheaf {
namespace {
using namespace blocked;  // NOLINT(google-build-using-namespace)

// One finite matrix of a job. `r` is present, and `perm` is if the job pivots.
template <class T>
struct QrTask {
  Matrix<const T> a;
  Rescale<T> rescale;
  Matrix<T> q, r;
  int64_t* perm;
  bool positive;
  int threads;
};

template <class T>
void qr_by_blocks(const QrTask<T>& task) {
  const int64_t k = std::min(task.a.rows, task.a.columns);
  const double flops = qr_flops(task.a.rows, task.a.columns, task.q ? task.q.columns : 0);
  // The signs reach Q as a diagonal factor, which spares a strided pass over it.
  Scratch scratch;
  const Matrix<T> signs = task.positive && task.q ? take_padded<T>(scratch, k, k) : Matrix<T>{};
  const auto settle_signs = [&] {
    if (signs) set_identity(signs);
    if (task.positive) scalar::make_diagonal_positive(signs, task.r);
    return signs;
  };
  const int threads = threads_for(nanoseconds_for<T>(flops), task.threads);
  qr<T>(task.a, task.rescale, task.q, task.r, threads, settle_signs, task.perm);
}

template <class T>
void qr_by_lapack(const QrTask<T>& task) {
  using Lapack = lapack::Routines<T>;
  const int64_t m = task.a.rows;
  const int64_t n = task.a.columns;
  const int64_t k = std::min(m, n);
  const int64_t columns = std::max(n, task.q ? task.q.columns : 0);
  Scratch scratch;
  const Matrix<T> work = column_major(scratch.take<T>(m * columns), m, columns);
  T* taus = scratch.take<T>(k);
  copy(task.a, task.rescale.down, column_range(work, 0, n));
  if (task.perm != nullptr) {
    Lapack::geqp3(m, n, work.data, taus, task.perm);
  } else {
    Lapack::geqrf(m, n, work.data, taus);
  }

  copy(work.block(0, 0, k, n), task.rescale.up, task.r);
  for (int64_t i = 1; i < k; ++i) fill(task.r.block(i, 0, 1, i), 0);
  const Matrix<T> q = task.q ? column_range(work, 0, task.q.columns) : Matrix<T>{};
  if (q) Lapack::orgqr(m, q.columns, k, q.data, taus);
  if (task.positive) scalar::make_diagonal_positive(q, task.r);
  if (q) copy(q, 1, task.q);
}

template <class T, void (*kFactor)(const QrTask<T>&)>
void run(const QrJob<T>& job) {
  const int64_t n = job.a.columns;
  const int64_t k = std::min(job.a.rows, n);
  Scratch scratch;
  const Matrix<T> unwanted_r = job.r ? Matrix<T>{} : take_padded<T>(scratch, k, n);
  int64_t* unwanted_perm = job.pivoted && !job.perm ? scratch.take<int64_t>(n) : nullptr;
  for (int64_t i = 0; i < job.count; ++i) {
    int64_t* perm = job.perm ? job.perm[i].data : unwanted_perm;
    const auto scale = screen(job.a[i], job.threads);
    if (std::isnan(scale.poison)) {
      fill_with_nan({job.q[i], job.r[i]});
      if (perm != nullptr) std::iota(perm, perm + n, 0);
      continue;
    }
    if (job.r) fill(rows_from(job.r[i], k), 0);
    kFactor({.a = job.a[i],
             .rescale = {scale.down, scale.up},
             .q = job.q[i],
             .r = job.r ? row_range(job.r[i], 0, k) : unwanted_r,
             .perm = perm,
             .positive = job.positive,
             .threads = job.threads});
  }
}

}  // namespace

template <class T>
Kernel<QrJob<T>> qr_by_matrix(const Context& context, const QrProblem& problem) {
  lapack::check_size(problem.rows, problem.columns);
  if (problem.pivoted) lapack::check_pivoted_qr_size(problem.rows, problem.columns);
  const double nanoseconds = nanoseconds_for<T>(qr_flops(problem.rows, problem.columns, problem.q_columns));
  if (context.demands_lapack(std::min(problem.rows, problem.columns))) {
    return {run<T, qr_by_lapack<T>>, {kLapackSlowdown * nanoseconds}};
  }
  const int64_t most_inside =
      qr_threads<T>(problem.rows, problem.columns, problem.q_columns, problem.pivoted);
  return {run<T, qr_by_blocks<T>>, choose_schedule(context, problem.count, nanoseconds, most_inside)};
}

template Kernel<QrJob<float>> qr_by_matrix(const Context&, const QrProblem&);
template Kernel<QrJob<double>> qr_by_matrix(const Context&, const QrProblem&);

}  // namespace sheaf
