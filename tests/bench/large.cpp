// Matrices that go one at a time: medium stacks, tall and wide ones, one large matrix, short batches, every
// order across the kernels' hand-overs, and callers that share the machine. docs/large-matrices.md reads
// them.
#include <benchmark/benchmark.h>
#include <cblas.h>
#include <lapacke.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "support/handles.h"

namespace {

using sheaf::test::ContextHandle;
using sheaf::test::ok;
using sheaf::test::TensorHandle;

enum class Operation { kDet, kQr, kSvd };

struct Case {
  Operation operation;
  int64_t count, m, n;

  int64_t k() const { return std::min(m, n); }

  std::string name() const {
    constexpr std::array kNames = {"det/", "qr/", "svd/"};
    return kNames[static_cast<int>(operation)] + std::to_string(count) + 'x' + std::to_string(m) + 'x' +
           std::to_string(n);
  }

  // LAPACK's leading terms for LU, for QR with its Q, and for the SVD with its vectors.
  double flops() const {
    const auto order = static_cast<double>(k());
    const auto length = static_cast<double>(std::max(m, n));
    const double qr = 4 * length - 4 * order / 3;
    const std::array factors = {2 * order / 3, qr, qr + 20 * order / 3};
    return factors[static_cast<int>(operation)] * order * order * static_cast<double>(count);
  }
};

// Row-major doubles, with room for the results.
struct Work {
  explicit Work(const Case& job)
      : job(job),
        a(SHEAF_F64, {job.count, job.m, job.n}),
        left(SHEAF_F64, {job.count, job.m, job.k()}),
        right(SHEAF_F64, {job.count, job.k(), job.n}),
        values(SHEAF_F64, {job.count, job.k()}),
        dets(SHEAF_F64, {job.count}) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    std::generate_n(a.data<double>(), a.size(), [&] { return normal(random); });
  }

  void run(const sheaf_context* context = nullptr) const {
    if (job.operation == Operation::kDet) ok(sheaf_det_into(context, a, 0, dets));
    if (job.operation == Operation::kQr) ok(sheaf_qr_into(context, a, 0, left, right));
    if (job.operation == Operation::kSvd) ok(sheaf_svd_into(context, a, 0, left, values, right));
  }

  Case job;
  TensorHandle a, left, right, values, dets;
};

void report(benchmark::State& state, const Case& job) {
  state.counters["flops"] = {job.flops(), benchmark::Counter::kIsIterationInvariantRate};
}

void time_sheaf(benchmark::State& state, const Case& job, int threads) {
  const Work work(job);
  const ContextHandle context(threads);
  while (state.KeepRunning()) work.run(context);
  report(state, job);
}

// LAPACK at its best: it reads the matrix as column-major, and leaves its results where they fall. A positive
// `block` takes geqrt and gemqrt in place of geqrf and orgqr.
void run_lapack(const Work& work, int64_t index, int block) {
  constexpr int kLayout = LAPACK_COL_MAJOR;
  const auto m = static_cast<int>(work.job.m);
  const auto n = static_cast<int>(work.job.n);
  const auto k = static_cast<int>(work.job.k());
  const int size = 5 * k * k + 128 * (m + n);
  const double* source = work.a.data<double>() + index * m * n;
  double* left = work.left.data<double>() + index * m * k;
  double* right = work.right.data<double>() + index * k * n;
  double* values = work.values.data<double>() + index * k;
  thread_local std::vector<double> a;
  thread_local std::vector<double> space;
  thread_local std::vector<lapack_int> integers;
  a.assign(source, source + work.job.m * n);
  space.resize(size);
  integers.resize(8 * work.job.k());
  if (work.job.operation == Operation::kDet) {
    LAPACKE_dgetrf_work(kLayout, n, n, a.data(), n, integers.data());
  } else if (work.job.operation == Operation::kSvd) {
    LAPACKE_dgesdd_work(kLayout, 'S', m, n, a.data(), m, values, left, m, right, k, space.data(), size,
                        integers.data());
  } else if (block == 0) {
    LAPACKE_dgeqrf_work(kLayout, m, n, a.data(), m, values, space.data(), size);
    LAPACKE_dorgqr_work(kLayout, m, k, k, a.data(), m, values, space.data(), size);
  } else {
    block = std::min(block, k);
    LAPACKE_dgeqrt_work(kLayout, m, n, block, a.data(), m, right, block, space.data());
    LAPACKE_dlaset_work(kLayout, 'A', m, k, 0, 1, left, m);
    for (int64_t j = int64_t{k - 1} / block * block; j >= 0;
         j -= block) {  // passing over the identity's zeros
      const auto done = static_cast<int>(j);
      const int width = std::min(block, k - done);
      LAPACKE_dgemqrt_work(kLayout, 'L', 'N', m - done, k - done, width, width, &a[j * (m + 1)], m,
                           right + j * block, block, left + j * (m + 1), m, space.data());
    }
  }
}

// OpenBLAS's threads take one matrix, and oneTBB's a batch.
void time_lapack(benchmark::State& state, const Case& job, int block) {
  const Work work(job);
  openblas_set_num_threads(job.count == 1 ? tbb::info::default_concurrency() : 1);
  while (state.KeepRunning()) {
    tbb::parallel_for(int64_t{0}, job.count, [&](int64_t index) { run_lapack(work, index, block); });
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

template <class... Arguments>
void add(const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)->UseRealTime()->Unit(benchmark::kMillisecond);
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
  return true;
}();

}  // namespace
