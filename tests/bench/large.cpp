// Matrices that go one at a time: medium stacks, tall and wide ones, one large matrix, short batches, every
// order across the kernels' hand-overs, and callers that share the machine. docs/large-matrices.md reads
// them.
#include <cblas.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include <thread>

#include "bench/matrix_work.h"

namespace sheaf::bench {
namespace {

// LAPACK's leading terms for LU, for QR with its Q, and for the SVD with its vectors.
double flops(const Case& job) {
  const auto order = static_cast<double>(job.k());
  const auto length = static_cast<double>(std::max(job.m, job.n));
  const double qr = 4 * length - 4 * order / 3;
  const double factor = job.operation == Operation::kDet   ? 2 * order / 3
                        : job.operation == Operation::kSvd ? qr + 20 * order / 3
                                                           : qr;
  return factor * order * order * static_cast<double>(job.count);
}

void report(benchmark::State& state, const Case& job) {
  state.counters["flops"] = {flops(job), benchmark::Counter::kIsIterationInvariantRate};
}

void time_sheaf(benchmark::State& state, const Case& job, int threads) {
  const Work work(job);
  const ContextHandle context(threads);
  while (state.KeepRunning()) work.run(context);
  report(state, job);
}

// As run_lapack for a QR, by geqrt and gemqrt in place of geqrf and orgqr.
void run_geqrt(const Work& work, int64_t index, int block) {
  constexpr int kLayout = LAPACK_COL_MAJOR;
  const auto m = static_cast<int>(work.job.m);
  const auto n = static_cast<int>(work.job.n);
  const auto k = static_cast<int>(work.job.k());
  const double* source = work.a.data<double>() + index * m * n;
  double* q = work.left.data<double>() + index * m * k;
  double* t = work.right.data<double>() + index * k * n;
  thread_local std::vector<double> a;
  thread_local std::vector<double> space;
  block = std::min(block, k);
  a.assign(source, source + work.job.m * n);
  space.resize(work.job.n * block);
  LAPACKE_dgeqrt_work(kLayout, m, n, block, a.data(), m, t, block, space.data());
  LAPACKE_dlaset_work(kLayout, 'A', m, k, 0, 1, q, m);
  // Block by block, passing over the identity's zeros.
  for (int64_t j = int64_t{k - 1} / block * block; j >= 0; j -= block) {
    const auto done = static_cast<int>(j);
    const int width = std::min(block, k - done);
    LAPACKE_dgemqrt_work(kLayout, 'L', 'N', m - done, k - done, width, width, &a[j * (m + 1)], m,
                         t + j * block, block, q + j * (m + 1), m, space.data());
  }
}

// OpenBLAS's threads take one matrix, and oneTBB's a batch.
void time_lapack(benchmark::State& state, const Case& job, int block) {
  const Work work(job);
  openblas_set_num_threads(job.count == 1 ? tbb::info::default_concurrency() : 1);
  while (state.KeepRunning()) {
    tbb::parallel_for(int64_t{0}, job.count, [&](int64_t index) {
      block == 0 ? run_lapack(work, index) : run_geqrt(work, index, block);
    });
  }
  report(state, job);
}

// Times one caller while another repeats its own job.
void time_beside(benchmark::State& state, const Case& job, const Case& other) {
  const Work background(other);
  const std::jthread caller([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) background.run();
  });
  time_sheaf(state, job, 0);
}

void add_race(const std::string& group, const Case& job) {
  const std::string name = group + '/' + job.name();
  add(name + "/sheaf", time_sheaf, job, 0);
  add(name + "/lapack", time_lapack, job, 0);
  if (job.operation != Operation::kQr) return;
  for (const int block : {16, 32, 64}) add(name + "/geqrt" + std::to_string(block), time_lapack, job, block);
}

void add_cases(Operation operation) {
  for (const int64_t n : {72, 128, 256}) add_race("medium", {operation, (1 << 20) / (n * n) / 2 * 2, n, n});
  for (const int64_t n : {40, 300, 1000}) add_race("single", {operation, 1, n, n});
  if (operation != Operation::kDet) {
    add_race("tall", {operation, 64, 1024, 8});
    add_race("tall", {operation, 1, 50000, 32});
    add_race("tall", {operation, 1, 1000000, 16});
    add_race("tall", {operation, 1, 32, 50000});
  }
  for (const int64_t count : {1, 2, 3, 5}) {
    const Case job{operation, count, 300, 300};
    add("few/" + job.name() + "/all_threads", time_sheaf, job, 0);
    add("few/" + job.name() + "/one_thread", time_sheaf, job, 1);
  }
  // Every order up to 72, then steps of about 6%.
  for (int64_t n = 2; n <= 512; n += n < 72 ? 1 : n / 16) {
    const Case job{operation, std::max<int64_t>((1 << 17) / (n * n) / 16 * 16, n <= 128 ? 16 : 2), n, n};
    add("orders/" + job.name(), time_sheaf, job, 0);
  }
  const Case large{operation, 1, 1000, 1000};
  const Case small{operation, 2000, 8, 8};
  add("callers/" + small.name() + "/alone", time_sheaf, small, 0);
  add("callers/" + small.name() + "/beside_large", time_beside, small, large);
  add("callers/" + large.name() + "/alone", time_sheaf, large, 0);
  add("callers/" + large.name() + "/beside_small", time_beside, large, small);
}

const bool kRegistered = [] {
  for (const Operation operation : {Operation::kDet, Operation::kQr, Operation::kSvd}) add_cases(operation);
  for (const Shape& shape : {Shape{64, 128, 128},
                             {1, 300, 300},
                             {1, 1000, 1000},
                             {1, 3000, 3000},
                             {1, 1000000, 16},
                             {1, 32, 50000}}) {
    add_race("pivoted", {Operation::kPivotedQr, shape[0], shape[1], shape[2]});
  }
  const Case signs{Operation::kSvd, 1, 1000000, 16, SHEAF_F64, SHEAF_SVD_FIX_SIGNS};
  add("tall/" + signs.name() + "/fix_signs", time_sheaf, signs, 0);
  return true;
}();

}  // namespace
}  // namespace sheaf::bench
