// What the operations refuse, and with which words.
#include "support/refusal.h"

#include <cmath>

#include "support/catch.h"
#include "support/handles.h"

namespace sheaf::test {
namespace {

TensorHandle zeros(const Shape& shape) { return {SHEAF_F64, shape}; }

std::string quantile(const std::vector<double>& q, const std::vector<int32_t>& axes,
                     sheaf_method method = SHEAF_METHOD_LINEAR, uint32_t flags = 0) {
  TensorHandle out;
  return refusal(sheaf_quantile(nullptr, zeros({2, 3}), q.data(), std::ssize(q), axes.data(),
                                static_cast<int32_t>(axes.size()), method, flags, out.out()));
}

constexpr double kHalf = 0.5;

}  // namespace

TEST_CASE("bad matrices are refused") {
  TensorHandle out;
  CHECK(refusal(sheaf_qr(nullptr, nullptr, 0, out.out(), nullptr)) ==
        "ARGUMENT sheaf_qr: a: expected a tensor, got NULL");
  CHECK(refusal(sheaf_qr_pivoted(nullptr, zeros({3}), 0, nullptr, nullptr, out.out())) ==
        "SHAPE sheaf_qr_pivoted: a: expected shape [..., m, n], got [3]");
  CHECK(refusal(sheaf_det(nullptr, zeros({4, 2, 3}), 0, out.out())) ==
        "SHAPE sheaf_det: a: expected shape [..., n, n], got [4, 2, 3]");
  CHECK(refusal(sheaf_svd(nullptr, zeros({2, 3}), SHEAF_SVD_ROTATIONS, out.out(), nullptr, nullptr)) ==
        "SHAPE sheaf_svd: a: expected shape [..., n, n] for SHEAF_SVD_ROTATIONS, got [2, 3]");
  CHECK(refusal(sheaf_slogdet(nullptr, TensorHandle(SHEAF_I32, {2, 2}), 0, out.out(), nullptr)) ==
        "DTYPE sheaf_slogdet: a: expected dtype F32, F64, F16, BF16, C64 or C128, got I32");

  double entry = 1;
  const TensorHandle endless(&entry, SHEAF_F64, {int64_t{1} << 31, 2}, {0, 0});
  CHECK(refusal(sheaf_qr(ContextHandle(0, 0), endless, 0, nullptr, out.out())) ==
        "TOO_LARGE sheaf_qr: a: expected matrices with sides of at most 2147483647, got 2147483648 by 2");
}

// Sizes are checked before outputs, so a size that is accepted shows as a complaint about the scalar output.
TEST_CASE("a problem past LAPACK's integers is refused") {
  constexpr int64_t kPast = int64_t{1} << 31;
  float entry = 1;
  const auto view = [&](int64_t m, int64_t n) { return TensorHandle(&entry, SHEAF_F32, {m, n}, {0, 0}); };
  const TensorHandle out(SHEAF_F32, {});
  const auto svd = [&](int64_t n, bool vectors) {
    return sheaf_svd_into(nullptr, view(n, n), 0, vectors ? static_cast<sheaf_tensor*>(out) : nullptr,
                          TensorHandle(SHEAF_F32, {}), nullptr);
  };
  CHECK(sheaf_qr_into(nullptr, view(kPast - 1, 2), 0, nullptr, out) == SHEAF_ERROR_SHAPE);
  CHECK(sheaf_qr_into(nullptr, view(kPast, 2), 0, nullptr, out) == SHEAF_ERROR_TOO_LARGE);
  CHECK(sheaf_qr_pivoted_into(nullptr, view(2, kPast), 0, nullptr, out, nullptr) == SHEAF_ERROR_TOO_LARGE);
  CHECK(svd(23169, true) == SHEAF_ERROR_SHAPE);
  CHECK(svd(23170, true) == SHEAF_ERROR_TOO_LARGE);
  CHECK(svd(100000, false) == SHEAF_ERROR_SHAPE);
  CHECK(svd(kPast / 2, true) == SHEAF_ERROR_TOO_LARGE);
  CHECK(sheaf_pinv_into(nullptr, view(23170, 23170), -1, 0, out, nullptr) == SHEAF_ERROR_TOO_LARGE);
  CHECK(sheaf_polar_into(nullptr, view(23170, 23170), 0, out, nullptr) == SHEAF_ERROR_TOO_LARGE);
  CHECK(sheaf_lstsq_into(nullptr, view(kPast, 2), view(kPast, 1), nullptr, -1, 0, out, nullptr, nullptr) ==
        SHEAF_ERROR_TOO_LARGE);
}

TEST_CASE("foreign and conflicting flags are refused") {
  const TensorHandle a = zeros({2, 2});
  TensorHandle out;
  CHECK(refusal(sheaf_qr(nullptr, a, SHEAF_SVD_FULL, out.out(), nullptr)) ==
        "ARGUMENT sheaf_qr: flags: expected only bits of 0x3, got 0x1000");
  CHECK(refusal(sheaf_det(nullptr, a, SHEAF_QR_COMPLETE, out.out())) ==
        "ARGUMENT sheaf_det: flags: expected only bits of 0x100, got 0x1");
  CHECK(refusal(sheaf_svd(nullptr, a, 1U << 31, out.out(), nullptr, nullptr)) ==
        "ARGUMENT sheaf_svd: flags: expected only bits of 0xf000, got 0x80000000");
  CHECK(refusal(
            sheaf_svd(nullptr, a, SHEAF_SVD_FIX_SIGNS | SHEAF_SVD_ROTATIONS, out.out(), nullptr, nullptr)) ==
        "ARGUMENT sheaf_svd: flags: expected FIX_SIGNS or ROTATIONS, got both");
}

TEST_CASE("the solvers refuse shapes and dtypes that do not match") {
  const TensorHandle a = zeros({2, 3, 3});
  TensorHandle out;
  const auto solve = [&](const sheaf_tensor* b) { return refusal(sheaf_solve(nullptr, a, b, 0, out.out())); };
  CHECK(solve(nullptr) == "ARGUMENT sheaf_solve: b: expected a tensor, got NULL");
  CHECK(solve(zeros({3})) == "SHAPE sheaf_solve: b: expected shape [..., 3, r], got [3]");
  CHECK(solve(zeros({2, 3})) == "SHAPE sheaf_solve: b: expected shape [..., 3, r], got [2, 3]");
  CHECK(solve(zeros({4, 3, 1})) ==
        "SHAPE sheaf_solve: b: expected batch axes that broadcast with [2], got [4]");
  CHECK(solve(TensorHandle(SHEAF_C128, {3, 1})) == "DTYPE sheaf_solve: b: expected dtype F64, got C128");
  CHECK(refusal(sheaf_inverse(nullptr, zeros({2, 3}), 0, out.out(), nullptr)) ==
        "SHAPE sheaf_inverse: a: expected shape [..., n, n], got [2, 3]");
  CHECK(refusal(sheaf_inverse(nullptr, a, SHEAF_DET_FLUSH_SINGULAR, out.out(), nullptr)) ==
        "ARGUMENT sheaf_inverse: flags: expected only bits of 0x0, got 0x100");
  CHECK(refusal(sheaf_pinv(nullptr, a, NAN, 0, out.out(), nullptr)) ==
        "ARGUMENT sheaf_pinv: rtol: expected a number, got NaN");
  CHECK(refusal(sheaf_polar(nullptr, zeros({2, 3}), SHEAF_POLAR_ROTATION, out.out(), nullptr)) ==
        "SHAPE sheaf_polar: a: expected shape [..., n, n] for SHEAF_POLAR_ROTATION, got [2, 3]");
  const TensorHandle b = zeros({2, 3, 1});
  CHECK(refusal(sheaf_solve_into(nullptr, a, b, 0, b)) ==
        "ARGUMENT sheaf_solve_into: x: expected memory of its own, got an overlap with b");

  double entry = 1;
  constexpr int64_t kLong = int64_t{1} << 40;
  CHECK(sheaf_solve(nullptr, TensorHandle(&entry, SHEAF_F64, {kLong, 1, 1, 1}, {0, 0, 0, 0}),
                    TensorHandle(&entry, SHEAF_F64, {kLong, 1, 1}, {0, 0, 0}), 0,
                    out.out()) == SHEAF_ERROR_TOO_LARGE);
}

TEST_CASE("lstsq refuses bad weights before anything is written") {
  const TensorHandle a({2, 2, 1}, std::vector<double>{1, 2, 3, 4});
  const TensorHandle x = zeros({2, 1, 1});
  const auto with = [&](const sheaf_tensor* weights, double rtol = -1) {
    return refusal(sheaf_lstsq_into(nullptr, a, a, weights, rtol, 0, x, nullptr, nullptr));
  };
  CHECK(with(nullptr, NAN) == "ARGUMENT sheaf_lstsq_into: rtol: expected a number, got NaN");
  CHECK(with(zeros({3})) == "SHAPE sheaf_lstsq_into: weights: expected shape [..., 2], got [3]");
  CHECK(with(zeros({})) == "SHAPE sheaf_lstsq_into: weights: expected shape [..., 2], got []");
  CHECK(with(zeros({3, 2})) ==
        "SHAPE sheaf_lstsq_into: weights: expected batch axes that broadcast with [2], got [3]");
  CHECK(with(TensorHandle(SHEAF_C64, {2})) ==
        "DTYPE sheaf_lstsq_into: weights: expected a real dtype, as complex numbers have no order, got C64");
  const std::string expected =
      "ARGUMENT sheaf_lstsq_into: weights: expected finite numbers that are not negative, got ";
  CHECK(with(TensorHandle({2, 2}, std::vector<int8_t>{1, 1, 1, -1})) == expected + "-1");
  CHECK(with(TensorHandle({2}, std::vector<float>{1, INFINITY})) == expected + "inf");
  CHECK(with(TensorHandle({2}, std::vector<double>{NAN, 1})) == expected + "nan");
  CHECK(x.values<double>() == std::vector<double>(2));
}

TEST_CASE("complex data is refused where it has no meaning") {
  const TensorHandle a(SHEAF_C64, {2, 2});
  TensorHandle out;
  CHECK(refusal(sheaf_svd(nullptr, a, SHEAF_SVD_ROTATIONS, out.out(), nullptr, nullptr)) ==
        "DTYPE sheaf_svd: a: expected a real dtype for SHEAF_SVD_ROTATIONS, got C64");
  CHECK(refusal(sheaf_polar(nullptr, a, SHEAF_POLAR_ROTATION, out.out(), nullptr)) ==
        "DTYPE sheaf_polar: a: expected a real dtype for SHEAF_POLAR_ROTATION, got C64");
  CHECK(refusal(sheaf_svd_into(nullptr, a, 0, nullptr, TensorHandle(SHEAF_C64, {2}), nullptr)) ==
        "DTYPE sheaf_svd_into: s: expected dtype F32, got C64");
  CHECK(refusal(sheaf_quantile(nullptr, a, &kHalf, 1, nullptr, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR, 0,
                               out.out())) ==
        "DTYPE sheaf_quantile: x: expected a real dtype, as complex numbers have no order, got C64");
}

TEST_CASE("bad outputs are refused before anything is written") {
  const TensorHandle a({2, 2}, std::vector<double>{1, 2, 3, 4});
  const TensorHandle q = zeros({2, 2});
  const auto with_r = [&](sheaf_tensor* r) { return refusal(sheaf_qr_into(nullptr, a, 0, q, r)); };
  double memory[4] = {};
  TensorHandle read_only;
  ok(sheaf_tensor_wrap_const(memory, SHEAF_F64, 2, a.shape().data(), nullptr, read_only.out()));

  CHECK(with_r(zeros({1, 2, 2})) == "SHAPE sheaf_qr_into: r: expected shape [2, 2], got [1, 2, 2]");
  CHECK(with_r(TensorHandle(SHEAF_F32, {2, 2})) == "DTYPE sheaf_qr_into: r: expected dtype F64, got F32");
  CHECK(with_r(read_only) == "ARGUMENT sheaf_qr_into: r: expected a writable tensor, got a read-only one");
  CHECK(with_r(a) == "ARGUMENT sheaf_qr_into: r: expected memory of its own, got an overlap with a");
  CHECK(with_r(q) == "ARGUMENT sheaf_qr_into: r: expected memory of its own, got an overlap with q");
  CHECK(with_r(TensorHandle(memory, SHEAF_F64, {2, 2}, {0, 1})) ==
        "ARGUMENT sheaf_qr_into: r: expected distinct elements, got strides [0, 1] that overlap for shape "
        "[2, 2]");
  CHECK(refusal(sheaf_qr_pivoted_into(nullptr, a, 0, q, nullptr, zeros({2}))) ==
        "DTYPE sheaf_qr_pivoted_into: perm: expected dtype I64, got F64");
  CHECK(refusal(sheaf_svd_into(nullptr, a, 0, nullptr, nullptr, nullptr)) ==
        "ARGUMENT sheaf_svd_into: outputs: expected at least one, got only NULL");
  CHECK(q.values<double>() == std::vector<double>(4));
}

TEST_CASE("a failed allocating call sets its outputs to NULL") {
  const TensorHandle a = zeros({2, 2});
  sheaf_tensor* outputs[] = {a, a, a};
  CHECK(sheaf_svd(nullptr, nullptr, 0, outputs, outputs + 1, outputs + 2) == SHEAF_ERROR_ARGUMENT);
  CHECK(std::count(outputs, outputs + 3, nullptr) == 3);

  outputs[0] = a;
  CHECK(refusal(sheaf_qr(nullptr, a, 0, outputs, outputs)) ==
        "ARGUMENT sheaf_qr: outputs: expected a place for each handle, got one place twice");
  CHECK(outputs[0] == nullptr);
}

TEST_CASE("bad quantile requests are refused") {
  CHECK(quantile({0, 1}, {-1, 0}) == "accepted");
  CHECK(quantile({}, {0}) == "ARGUMENT sheaf_quantile: q_count: expected at least 1, got 0");
  CHECK(quantile({0.5, 1.5}, {0}) == "ARGUMENT sheaf_quantile: q: expected values from 0 to 1, got 1.5");
  CHECK(quantile({NAN}, {0}) == "ARGUMENT sheaf_quantile: q: expected values from 0 to 1, got nan");
  CHECK(quantile({0.5}, {}) ==
        "ARGUMENT sheaf_quantile: axis_count: expected SHEAF_ALL_AXES or from 1 to x's rank of 2, got 0");
  CHECK(quantile({0.5}, {2}) == "ARGUMENT sheaf_quantile: axes: expected values from -2 to 1, got 2");
  CHECK(quantile({0.5}, {1, -1}) ==
        "ARGUMENT sheaf_quantile: axes: expected each axis once, got axis 1 twice");
  CHECK(quantile({0.5}, {0}, 14) == "ARGUMENT sheaf_quantile: method: expected a value from 1 to 13, got 14");
  CHECK(quantile({0.5}, {0}, SHEAF_METHOD_LINEAR, SHEAF_QR_COMPLETE) ==
        "ARGUMENT sheaf_quantile: flags: expected only bits of 0x700000, got 0x1");
  CHECK(quantile({0, 1}, {0}, SHEAF_METHOD_LINEAR, SHEAF_QUANTILE_DROP_Q_AXIS) ==
        "ARGUMENT sheaf_quantile: q_count: expected 1 with SHEAF_QUANTILE_DROP_Q_AXIS, got 2");

  const auto exact = [](const Shape& shape, sheaf_method method) {
    return refusal(sheaf_quantile_into(nullptr, TensorHandle(SHEAF_I32, shape), &kHalf, 1, nullptr,
                                       SHEAF_ALL_AXES, method, 0, TensorHandle(SHEAF_I32, {1})));
  };
  CHECK(exact({2}, SHEAF_METHOD_LINEAR) == "accepted");
  CHECK(exact({0}, SHEAF_METHOD_LOWER) ==
        "SHAPE sheaf_quantile_into: x: expected slices with elements for an integer output, got shape [0]");
  TensorHandle out;
  CHECK(refusal(sheaf_quantile(nullptr, zeros({2}), nullptr, 1, nullptr, SHEAF_ALL_AXES, SHEAF_METHOD_LINEAR,
                               0, out.out())) == "ARGUMENT sheaf_quantile: q: expected 1 values, got NULL");
  CHECK(refusal(sheaf_quantile(nullptr, zeros({2}), &kHalf, 1, nullptr, 1, SHEAF_METHOD_LINEAR, 0,
                               out.out())) == "ARGUMENT sheaf_quantile: axes: expected 1 values, got NULL");
}

TEST_CASE("bad weights are refused before anything is written") {
  const TensorHandle x({2}, std::vector<double>{1, 2});
  const TensorHandle out = zeros({1});
  const auto with = [&](const sheaf_tensor* weights) {
    return refusal(
        sheaf_quantile_weighted_into(nullptr, x, weights, &kHalf, 1, nullptr, SHEAF_ALL_AXES, 0, out));
  };
  CHECK(with(nullptr) == "ARGUMENT sheaf_quantile_weighted_into: weights: expected a tensor, got NULL");
  CHECK(with(zeros({3})) == "SHAPE sheaf_quantile_weighted_into: weights: expected shape [2], got [3]");
  CHECK(with(TensorHandle({2}, std::vector<int8_t>{1, -1})) ==
        "ARGUMENT sheaf_quantile_weighted_into: weights: expected finite values of at least 0, got -1");
  CHECK(with(TensorHandle({2}, std::vector<float>{1, INFINITY})) ==
        "ARGUMENT sheaf_quantile_weighted_into: weights: expected finite values of at least 0, got inf");
  CHECK(out.values<double>()[0] == 0);
}

}  // namespace sheaf::test
