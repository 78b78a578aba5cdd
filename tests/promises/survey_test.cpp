// The survey of every operation and element. It runs only when asked: test_promises [survey]
#include <algorithm>
#include <cstdio>

#include "promises/calls.h"
#include "promises/paths.h"

namespace sheaf::test {
namespace {

// Prints each operation's worst error as a share of its bound, on sheaf's kernels and on LAPACK.
TEST_CASE("every operation stays within its bounds on many hard matrices", "[.survey]") {
  std::printf("| dtype | shape | matrices | QR | SVD | polar | lstsq | pinv | det | solve | inverse |\n");
  for_each_case({{2, 2}, {3, 3}, {4, 4}, {5, 3}, {3, 5}, {8, 8}, {16, 16}, {30, 6}},
                [](sheaf_dtype dtype, int64_t m, int64_t n) {
                  constexpr int64_t kBatch = 10 * kKinds;
                  const int64_t count = kBatch * std::max<int64_t>(2000 / (m * n * std::min(m, n)), 1);
                  std::array<double, 8> worst[2] = {};
                  for (int64_t done = 0; done < count; done += kBatch) {
                    const TensorHandle a = tensor_of(dtype, mixed_stack(dtype, kBatch, m, n, done));
                    const TensorHandle b = tensor_of(dtype, normal_stack(dtype, kBatch, m, 1, count + done));
                    const LeastSquaresJudge fit(a, b, nullptr, -1, 0), pinv(a, nullptr, nullptr, -1, 0);
                    for (int path = 0; path < 2; ++path) {
                      const ContextHandle context(1, path - 1);
                      std::vector verdicts = {try_qr(context, a), try_svd(context, a), try_polar(context, a),
                                              LstsqCall(context, a, b).before(fit),
                                              LstsqCall(context, a, nullptr).before(pinv)};
                      if (m == n)
                        verdicts.insert(verdicts.end(), {try_det(context, a), try_solve(context, a, b),
                                                         try_solve(context, a, nullptr)});
                      for (size_t column = 0; column < verdicts.size(); ++column) {
                        CAPTURE(done, path, column);
                        CHECK_KEPT(verdicts[column]);
                        worst[path][column] = std::max(worst[path][column], verdicts[column].share());
                      }
                    }
                  }
                  std::printf("| %s | %ld×%ld | %ld |", dtype_name(dtype), m, n, count);
                  for (size_t column = 0; column < worst[0].size(); ++column)
                    std::printf(m == n || column < 5 ? " %.3f / %.3f |" : " |", worst[0][column],
                                worst[1][column]);
                  std::printf("\n");
                });
}

}  // namespace
}  // namespace sheaf::test
