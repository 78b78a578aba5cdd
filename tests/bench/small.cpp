// Stacks of matrices up to 64x64, beside loops over LAPACKE and Eigen on the same threads. Each group varies
// one thing; docs/performance.md reads them.
#include <cblas.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/resource.h>

#include <Eigen/LU>
#include <Eigen/QR>
#include <Eigen/SVD>
#include <cmath>

#include "bench/matrix_work.h"

namespace sheaf::bench {
namespace {

using benchmark::State;
using enum Operation;

void time_sheaf(State& state, const Case& job, int threads) {
  const Work work(job);
  const ContextHandle context(threads);
  work.run(context);  // the first touch of the outputs is not timed
  while (state.KeepRunning()) work.run(context);
}

void time_loop(State& state, const Case& job, void (*one)(const Work&, int64_t)) {
  const Work work(job);
  openblas_set_num_threads(1);
  while (state.KeepRunning()) {
    job.count == 1 ? one(work, 0)
                   : tbb::parallel_for(int64_t{0}, job.count, [&](int64_t i) { one(work, i); });
  }
}

// For square F64 matrices. A fixed order is Eigen at its best.
template <int kOrder>
void run_eigen(const Work& work, int64_t index) {
  using Matrix = Eigen::Matrix<double, kOrder, kOrder>;
  const int64_t n = work.job.n;
  const auto at = [&](const TensorHandle& stack) {
    return Eigen::Map<Matrix>(stack.data<double>() + index * n * n, n, n);
  };
  if (work.job.operation == kDet) {
    work.dets.data<double>()[index] = at(work.a).determinant();
  } else if (work.job.operation == kQr) {
    const Eigen::HouseholderQR<Matrix> qr(at(work.a));
    at(work.left) = qr.householderQ();
    at(work.right) = qr.matrixQR().template triangularView<Eigen::Upper>();
  } else {
    const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(at(work.a),
                                                                  Eigen::ComputeFullU | Eigen::ComputeFullV);
    at(work.left) = svd.matrixU();
    at(work.right) = svd.matrixV();
    std::copy_n(svd.singularValues().data(), n, work.values.data<double>() + index * n);
  }
}

// Each stack is a field of an array of structs.
void time_fields(State& state, const Case& job) {
  Work work(job);
  const int64_t entries = job.n * job.n;
  const int64_t step = 3 * entries + job.n + 1;
  std::vector<double> structs(job.count * step);
  for (int64_t i = 0; i < job.count; ++i)
    std::copy_n(work.a.data<double>() + i * entries, entries, &structs[i * step]);
  double* field = structs.data();
  for (TensorHandle* stack : {&work.a, &work.left, &work.right}) {
    *stack = {std::exchange(field, field + entries), SHEAF_F64, {job.count, job.n, job.n}, {step, job.n, 1}};
  }
  work.values = {field, SHEAF_F64, {job.count, job.n}, {step, 1}};
  work.dets = {field + job.n, SHEAF_F64, {job.count}, {step}};
  while (state.KeepRunning()) work.run();
}

// One matrix in ten is multiplied by `factor`.
void time_spoiled(State& state, const Case& job, double factor) {
  const Work work(job);
  std::minstd_rand random(2);
  for (int64_t i = 0; i < job.count; ++i) {
    if (random() % 10 != 0) continue;
    for (int64_t k = 0; k < job.m * job.n; ++k) work.a.data<double>()[i * job.m * job.n + k] *= factor;
  }
  while (state.KeepRunning()) work.run();
}

void time_allocating(State& state, const Case& job) {
  const Work work(job);
  const auto page_faults = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_minflt);
  };
  const double before = page_faults();
  while (state.KeepRunning()) {
    TensorHandle first, second, third;
    ok(job.operation == kDet  ? sheaf_det(nullptr, work.a, 0, first.out())
       : job.operation == kQr ? sheaf_qr(nullptr, work.a, 0, first.out(), second.out())
                              : sheaf_svd(nullptr, work.a, 0, first.out(), second.out(), third.out()));
  }
  state.counters["page_faults"] = {page_faults() - before, benchmark::Counter::kAvgIterations};
}

// A batch that fits the last-level cache.
Case stack(Operation operation, int64_t m, int64_t n, sheaf_dtype dtype = SHEAF_F64, uint32_t flags = 0) {
  const int64_t numbers = operation == kSvd || operation == kSvdValues ? 1 << 17 : 1 << 19;
  return {operation, numbers / (m * n), m, n, dtype, flags};
}

void add_race(const std::string& group, const Case& job) {
  const std::string name = group + '/' + job.name();
  add(name + "/sheaf", time_sheaf, job, 0);
  add(name + "/lapack", time_loop, job, run_lapack);
  if (job.m != job.n || job.operation > kSvd || (job.operation == kSvd && job.n > 16)) return;
  add(name + "/eigen", time_loop, job,
      job.n == 2   ? run_eigen<2>
      : job.n == 3 ? run_eigen<3>
      : job.n == 4 ? run_eigen<4>
                   : run_eigen<Eigen::Dynamic>);
}

void add_variant(const Case& job, const std::string& label = "plain") {
  add("variants/" + job.name() + '/' + label, time_sheaf, job, 0);
}

void add_cases(Operation operation) {
  for (const int64_t n : {2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64}) add_race("orders", stack(operation, n, n));
  for (const int64_t n : {3, 8, 32}) {
    const Case job = stack(operation, n, n);
    for (const sheaf_dtype dtype : {SHEAF_F64, SHEAF_F32, SHEAF_F16, SHEAF_BF16})
      add_variant(stack(operation, n, n, dtype));
    add_variant(stack(operation == kDet ? kSlogdet : operation == kQr ? kROnly : kSvdValues, n, n));
    add("variants/" + job.name() + "/fields", time_fields, job);
    add("variants/" + job.name() + "/allocating", time_allocating, job);
    add("variants/" + job.name() + "/one_thread", time_sheaf, job, 1);
    for (const auto& [label, factor] :
         {std::pair{"nan", double{NAN}}, {"zero", 0}, {"huge", 1e300}, {"subnormal", 1e-310}}) {
      add("variants/" + job.name() + "/tenth_" + label, time_spoiled, job, factor);
    }
  }
  for (const int64_t n : {3, 8}) {
    for (const int64_t count : {1, 3, 10, 100, 1000}) {
      const Case job{operation, count, n, n};
      add("few/" + job.name() + "/sheaf", time_sheaf, job, 0);
      add("few/" + job.name() + "/one_thread", time_sheaf, job, 1);
      if (count == 1) add("few/" + job.name() + "/lapack", time_loop, job, run_lapack);
    }
  }
  for (const int64_t count : {1'000'000, 10'000'000}) {
    const Case job{operation, count, 3, 3};
    add("memory/" + job.name() + "/sheaf", time_sheaf, job, 0);
    add("memory/" + job.name() + "/one_thread", time_sheaf, job, 1);
    add("memory/" + job.name() + "/allocating", time_allocating, job);
  }
}

const bool kRegistered = [] {
  for (const Operation operation : {kDet, kQr, kSvd}) add_cases(operation);
  for (const Operation operation : {kQr, kSvd}) {
    for (const auto& [m, n] : {std::pair{3, 2}, {11, 7}, {8, 24}, {60, 3}})
      add_race("shapes", stack(operation, m, n));
    add_variant(stack(operation, 12, 4));
    add_variant(stack(operation, 12, 4, SHEAF_F64, operation == kQr ? SHEAF_QR_COMPLETE : SHEAF_SVD_FULL),
                "full");
  }
  for (const int64_t n : {2, 3, 4, 8, 12, 16, 32}) add_race("pivoted", stack(kPivotedQr, n, n));
  add_variant(stack(kQr, 3, 3, SHEAF_F64, SHEAF_QR_POSITIVE), "positive");
  add_variant(stack(kSvd, 3, 3, SHEAF_F64, SHEAF_SVD_FIX_SIGNS), "fix_signs");
  add_variant(stack(kSvd, 3, 3, SHEAF_F64, SHEAF_SVD_ROTATIONS), "rotations");
  return true;
}();

}  // namespace
}  // namespace sheaf::bench
