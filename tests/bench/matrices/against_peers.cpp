// sheaf beside its peers, each on all cores and into memory that is allocated beforehand.
#include <oneapi/tbb/parallel_for.h>

#include <cmath>
#include <memory>

#include "bench/matrices/contest.h"
#include "bench/matrices/peers.h"

namespace sheaf::bench {
namespace {

using enum Operation;

// sheaf's, for the last matrix read as column-major.
std::array<double, 3> expected_checksums(const Work& work) {
  Case one = work.job;
  one.count = 1;
  Work last(one);
  const auto transposed = [&](const TensorHandle& stack, int64_t columns) {
    double* data = stack.data<double>() + (stack.size() - one.m * columns) * (one.dtype == SHEAF_F64 ? 1 : 2);
    return TensorHandle(data, one.dtype, {1, one.m, columns}, {0, 1, one.m});
  };
  last.a = transposed(work.a, one.n);
  if (work.b) last.b = transposed(work.b, one.right_sides);
  last.run();
  return last.checksums();
}

// A peer that skipped some of the job would look fast.
void check(const Peer& peer, const Work& work, const std::array<double, 3>& expected) {
  peer.loop(work, work.job.count - 1, work.job.count);
  const std::array<double, 3> got = work.checksums();
  for (size_t k = 0; k < got.size(); ++k) {
    if (got[k] == expected[k] || std::abs(got[k] / expected[k] - 1) < 1e-6) continue;
    throw std::runtime_error(peer.name + " and sheaf differ on " + work.job.name());
  }
}

std::vector<Contender> enter(const Case& job, bool with_lapack) {
  const auto work = std::make_shared<Work>(job);
  std::vector<Peer> peers = with_lapack ? lapack_peers(job) : std::vector<Peer>();
  peers.push_back({"eigen", job.dtype == SHEAF_F64 ? eigen_loop<double>(job) : eigen_loop<Complex>(job)});
  peers.push_back({"unrolled", unrolled_loop(job)});
  std::erase_if(peers, [](const Peer& peer) { return !peer.loop; });

  const std::array<double, 3> expected = expected_checksums(*work);
  std::vector<Contender> contenders = {{"sheaf", [work] { work->run(); }}};
  for (const Peer& peer : peers) {
    work->run();
    check(peer, *work, expected);
    contenders.push_back({peer.name, [work, loop = peer.loop] {
                            // A short batch of small matrices is done before another thread could start.
                            const Case& job = work->job;
                            if (job.count == 1 || job.count * job.m * job.n < 1000)
                              return loop(*work, 0, job.count);
                            tbb::parallel_for(
                                tbb::blocked_range<int64_t>(0, job.count),
                                [&](const auto& range) { loop(*work, range.begin(), range.end()); });
                          }});
  }
  return contenders;
}

void add(const std::string& group, const Case& job, bool with_lapack = true) {
  add_contest(group + '/' + job.name(), [=] { return enter(job, with_lapack); });
}

// Least squares has twice as many rows as columns.
Case of_order(Operation operation, int64_t count, int64_t n, sheaf_dtype dtype = SHEAF_F64) {
  return {operation, count, operation == kLstsq ? 2 * n : n, n, dtype};
}

// A stack that fits the shared cache, and fills the lanes of each thread.
Case stack(Operation operation, int64_t n, sheaf_dtype dtype) {
  const int64_t entries = operation >= kSvd || dtype == SHEAF_C128 ? 1 << 16 : 1 << 18;
  return of_order(operation, std::max<int64_t>(entries / (n * n), n <= 64 ? 32 : 4), n, dtype);
}

const bool kRegistered = [] {
  for (const Operation operation : {kDet, kSolve, kInverse, kQr, kPivotedQr, kLstsq, kSvd, kPinv, kPolar}) {
    for (const int64_t n : {2, 3, 4, 8, 16, 32, 64, 128, 256}) add("real", stack(operation, n, SHEAF_F64));
    for (const int64_t n : {2, 4, 8, 16, 32, 64, 128}) add("complex", stack(operation, n, SHEAF_C128));
    for (const int64_t n : {300, 1000}) add("single", of_order(operation, 1, n));
    if (operation == kDet || operation == kSolve || operation == kQr)
      add("single", of_order(operation, 1, 2500));
    for (const int64_t n : {3, 8}) {
      for (const int64_t count : {1, 10, 100}) add("short", of_order(operation, count, n));
    }
  }
  for (const Operation operation : {kDet, kSolve, kInverse, kQr}) {
    for (const int64_t n : {2, 3, 4}) add("memory", of_order(operation, (1 << 24) / (n * n), n), false);
  }
  for (const Operation operation : {kQr, kPivotedQr, kLstsq, kSvd}) {
    add("tall", {operation, 4096, 30, 6});
    add("tall", {operation, 64, 1024, 8});
    add("tall", {operation, 1, 200'000, 16});
  }
  add("shared", {kLstsq, 1, 30, 6, SHEAF_F64, 200'000});
  return true;
}();

}  // namespace
}  // namespace sheaf::bench
