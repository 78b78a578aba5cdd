// The long survey behind docs/accuracy.md. It runs only when asked: test_lanes [survey]
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "lanes/stacks.h"
#include "support/catch.h"

namespace sheaf::test {
namespace {

// The error in units of eps |det A| s1 / sn, which is eps times s1 and every singular value but the last.
template <class T>
Errors det_error(Exact exact, T got, const Dense<T>& s) {
  Exact unit = Exact{s(0, 0)} * kEpsilon<T>;
  for (int64_t k = 0; k + 1 < s.rows; ++k) unit *= std::max<Exact>(s(k, 0), s(0, 0) * kEpsilon<T>);
  if (std::abs(exact) + 100 * unit > std::numeric_limits<T>::max()) return {};
  return {static_cast<double>(std::abs(got - exact) / (unit + std::numeric_limits<T>::denorm_min())), 0};
}

void keep_worst(Errors& worst, const Errors& errors) {
  for (size_t k = 0; k < worst.size(); ++k)
    worst[k] = std::isnan(errors[k]) ? INFINITY : std::max(worst[k], errors[k]);
}

// Prints a row of the table. Without `factors`, it takes only determinants.
template <class T>
void survey(int64_t m, int64_t n, int64_t count, bool factors = true) {
  constexpr int64_t kBatch = 1000;
  const ContextHandle contexts[] = {ContextHandle(1), ContextHandle(1, 0)};
  Errors qr[2] = {}, svd[2] = {}, det[2] = {};
  for (int64_t done = 0; done < count; done += kBatch) {
    const auto matrices = mixed_matrices<T>(kBatch, m, n, done);
    const auto own_svds = svd_of(matrices, 0, contexts[0]);
    for (int path = 0; path < 2 && factors; ++path) {
      const auto qrs = qr_of(matrices, 0, false, contexts[path]);
      const auto svds = path == 0 ? own_svds : svd_of(matrices, 0, contexts[path]);
      for (int64_t i = 0; i < kBatch; ++i) {
        keep_worst(qr[path], errors_of(matrices[i], qrs[i]));
        keep_worst(svd[path], errors_of(matrices[i], svds[i]));
      }
    }
    if (m != n) continue;
    const std::vector<Det<T>> dets[] = {det_of(matrices, 0, contexts[0]), det_of(matrices, 0, contexts[1])};
    for (int64_t i = 0; i < kBatch; ++i) {
      const Exact exact = exact_det(matrices[i]).value;
      for (int path = 0; path < 2; ++path)
        keep_worst(det[path], det_error(exact, dets[path][i].det, own_svds[i].s));
    }
  }
  std::printf("| F%zu | %ld×%ld | %ld |", 8 * sizeof(T), m, n, count);
  const auto column = [](bool taken, const Errors(&paths)[2], int k) {
    std::printf(taken ? " %.1f / %.1f |" : " |", paths[0][k], paths[1][k]);
    CHECK(paths[0][k] <= 2 * paths[1][k]);
  };
  for (const auto* errors : {&qr, &svd}) column(factors, *errors, 0), column(factors, *errors, 1);
  column(m == n, det, 0);
  std::printf("\n");
  std::fflush(stdout);
}

// The two dtypes together take ten million matrices through each kernel, and fewer through longer loops.
TEMPLATE_TEST_CASE("the lane kernels' worst errors are at most twice LAPACK's", "[.survey]", float, double) {
  constexpr int64_t kCount = 5'000'000;
  for (const int64_t n : {2, 3, 4, 5}) survey<TestType>(n, n, kCount);
  survey<TestType>(5, 3, kCount);
  survey<TestType>(8, 8, kCount / 10);
  survey<TestType>(16, 16, kCount / 100);
  constexpr int64_t kGatheredByLane = sizeof(TestType) == 4 ? 13 : 9;  // the least such order on AVX2
  survey<TestType>(kGatheredByLane, kGatheredByLane, kCount, false);
}

}  // namespace
}  // namespace sheaf::test
