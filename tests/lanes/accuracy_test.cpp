// The long survey behind docs/accuracy.md. It runs only when asked: test_lanes [survey]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>

#include "lanes/stacks.h"
#include "support/catch.h"

namespace sheaf::test {
namespace {

// The error in units of eps |det A| s1 / sn, which is eps times s1 and every singular value but the last.
template <class T>
Errors det_error(const Dense<T>& a, const Det<T>& got, const Dense<T>& s) {
  Exact wide = 1;
  Dense<Exact> lu{a.rows, a.rows, false, {a.entries.begin(), a.entries.end()}};
  for (int64_t k = 0; k < a.rows && wide != 0; ++k) {
    int64_t best = k;
    for (int64_t i = k; i < a.rows; ++i) best = std::abs(lu(i, k)) > std::abs(lu(best, k)) ? i : best;
    if (best != k) std::swap_ranges(&lu(k, 0), &lu(k, 0) + a.rows, &lu(best, 0));
    wide *= best == k ? lu(k, k) : -lu(k, k);
    for (int64_t i = k + 1; i < a.rows; ++i) {
      for (int64_t j = a.rows - 1; j >= k; --j) lu(i, j) -= lu(i, k) / lu(k, k) * lu(k, j);
    }
  }
  Exact unit = Exact{s(0, 0)} * kEpsilon<T>;
  for (int64_t k = 0; k + 1 < a.rows; ++k) unit *= std::max<Exact>(s(k, 0), s(0, 0) * kEpsilon<T>);
  if (std::abs(wide) + 100 * unit > std::numeric_limits<T>::max()) return {};
  return {static_cast<double>(std::abs(got.det - wide) / (unit + std::numeric_limits<T>::denorm_min())), 0};
}

void keep_worst(Errors& worst, const Errors& errors) {
  for (size_t k = 0; k < worst.size(); ++k)
    worst[k] = std::isnan(errors[k]) ? INFINITY : std::max(worst[k], errors[k]);
}

template <class T>
void survey(int64_t n, int64_t count) {
  constexpr int64_t kBatch = 1024;
  const ContextHandle contexts[] = {ContextHandle(1), ContextHandle(1, 0)};
  Errors qr[2] = {}, svd[2] = {}, det[2] = {};
  for (int64_t done = 0; done < count; done += kBatch) {
    const auto matrices = mixed_matrices<T>(kBatch, n, n, done);
    for (int path = 0; path < 2; ++path) {
      const auto qrs = qr_of(matrices, 0, false, contexts[path]);
      const auto svds = svd_of(matrices, 0, contexts[path]);
      const auto dets = det_of(matrices, 0, contexts[path]);
      for (int64_t i = 0; i < kBatch; ++i) {
        keep_worst(qr[path], errors_of(matrices[i], qrs[i]));
        keep_worst(svd[path], errors_of(matrices[i], svds[i]));
        keep_worst(det[path], det_error(matrices[i], dets[i], svds[i].s));
      }
    }
  }
  std::printf("| F%zu | %ld | %ld |", 8 * sizeof(T), n, count);
  const auto column = [](const Errors(&paths)[2], int k) {
    std::printf(" %.1f / %.1f |", paths[0][k], paths[1][k]);
    CHECK(paths[0][k] <= 2 * paths[1][k]);
  };
  column(qr, 0), column(qr, 1), column(svd, 0), column(svd, 1), column(det, 0);
  std::printf("\n");
}

TEMPLATE_TEST_CASE("the lane kernels' worst errors are at most twice LAPACK's", "[.survey]", float, double) {
  const int64_t share = std::getenv("SURVEY_SHARE") ? std::atoi(std::getenv("SURVEY_SHARE")) : 1;
  for (const int64_t n : {2, 3, 4}) survey<TestType>(n, 5'000'000 / share);
  survey<TestType>(8, 500'000 / share);
  survey<TestType>(16, 50'000 / share);
}

}  // namespace
}  // namespace sheaf::test
