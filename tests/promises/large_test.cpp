// What only a large matrix reaches: many leaves, long sides and teams of threads.
#include "promises/calls.h"
#include "promises/paths.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

// Its rows repeat, so its R is that of one period times the root of their number.
TEST_CASE("a tall matrix is accurate when its leaves are too many to keep", "[large]") {
  constexpr int64_t kPeriod = 101;
  for (const auto& [element, columns] :
       {std::pair<sheaf_dtype, int64_t>{SHEAF_F64, 5}, {SHEAF_F32, 24}, {SHEAF_C128, 3}}) {
    const sheaf_dtype dtype = element;
    const int64_t n = columns;
    CAPTURE(dtype, n);
    const int64_t bytes = bytes_per_element(dtype);
    const int64_t periods = (18 << 20) / (kPeriod * n * bytes);
    const ExactMatrix period = matrix_of(Kind::kNormal, dtype, kPeriod, n);
    const std::string one = bits_of(tensor_of(dtype, {period}));
    std::string memory;
    for (int64_t i = 0; i < periods; ++i) memory += one;
    const TensorHandle a(memory.data(), dtype, {periods * kPeriod, n});
    const Exact root = std::sqrt(static_cast<Exact>(periods));
    const auto times_root = [&](const ExactMatrix& x) {
      return tabulate(x.rows, x.columns, [&](int64_t i, int64_t j) { return x(i, j) * root; });
    };
    const ExactMatrix r = times_root(cholesky(period.adjoint() * period));
    const Exact tolerance = Precision(dtype).tolerance(kPeriod, n);
    const ContextHandle context(3);
    const auto error_in_some_periods = [&](const TensorHandle& left, const ExactMatrix& right) {
      const int64_t step = (periods - 1) / 7;
      Exact worst = 0;
      for (const int64_t first : {int64_t{0}, periods - 1 - 7 * step}) {
        const TensorHandle some(left.data<char>() + first * kPeriod * n * bytes, dtype, {8, kPeriod, n},
                                {step * kPeriod * n, n, 1});
        for (const ExactMatrix& rows : stack_of(some))
          worst = std::hypot(worst, (rows * right - period).norm());
      }
      return worst / period.norm();
    };

    const QrCall qr(context, a, SHEAF_QR_POSITIVE);
    CHECK((stack_of(qr.r)[0] - r).norm() <= tolerance * r.norm());
    CHECK(error_in_some_periods(qr.q, r) <= 4 * tolerance);
    TensorHandle u, p;
    ok(sheaf_polar(context, a, 0, u.out(), p.out()));
    CHECK(error_in_some_periods(u, stack_of(p)[0]) <= 4 * tolerance);
    CHECK((stack_of(LstsqCall(context, a, a).x)[0] - identity(n)).norm() <= 4 * tolerance);
  }
}

TEST_CASE("a very wide matrix is accurate on LAPACK and on sheaf's kernels", "[large]") {
  for_each_case({{3, 5000}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    const TensorHandle a = tensor_of(dtype, normal_stack(dtype, 1, m, n));
    const LeastSquaresJudge judge(a, nullptr, nullptr, -1, 0);
    for (const int64_t threshold : {0, -1}) {
      const ContextHandle context(2, threshold);
      for (const bool pivoted : {false, true}) CHECK_KEPT(try_qr(context, a, 0, pivoted));
      CHECK_KEPT(try_svd(context, a));
      CHECK_KEPT(LstsqCall(context, a, nullptr).before(judge));
    }
  });
}

TEST_CASE("a large matrix of any element is accurate on threads", "[large]") {
  for_each_case({{130, 130}, {1500, 25}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    const TensorHandle a = tensor_of(dtype, normal_stack(dtype, 1, m, n));
    const TensorHandle graded = tensor_of(dtype, {matrix_of(Kind::kScaledColumns, dtype, m, n)});
    const ContextHandle context(3);
    CHECK_KEPT(try_qr(context, a));
    CHECK_KEPT(try_qr(context, graded, 0, true));
    CHECK_KEPT(try_svd(context, graded));
    CHECK_KEPT(try_polar(context, a));
    if (m == n) CHECK_KEPT(try_solve(context, a, nullptr));
    CHECK((stack_of(LstsqCall(context, a, a).x)[0] - identity(n)).norm() <=
          100 * Precision(dtype).tolerance(n, n));
  });
}

TEST_CASE("threads across the batch and inside its matrices together give one thread's results", "[large]") {
  for (const sheaf_dtype dtype : {SHEAF_F64, SHEAF_C128}) {
    const int64_t n = is_complex(dtype) ? 150 : 260;
    const TensorHandle a = tensor_of(dtype, normal_stack(dtype, 2, n, n));
    for (const Operation& operation : kMatrixOperations) {
      CAPTURE(dtype, operation.name);
      const Results alone(operation, ContextHandle(1), a);
      const Results together(operation, ContextHandle(6), a);
      ok(together.status());
      // Singular vectors are not unique, and these determinants overflow.
      const int k = alone[1] != nullptr && operation.into != kInverse.into && operation.into != kLstsq.into &&
                            operation.into != kPinv.into
                        ? 1
                        : 0;
      const ExactStack got = stack_of(together[k], 1), want = stack_of(alone[k], 1);
      CHECK(std::ranges::equal(got, want, [](const ExactMatrix& x, const ExactMatrix& y) {
        return x.entries == y.entries || (x - y).norm() <= 1e-9 * y.norm();
      }));
    }
  }
}

}  // namespace
}  // namespace sheaf::test
