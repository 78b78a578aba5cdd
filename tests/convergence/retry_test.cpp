#include <cmath>
#include <set>
#include <string>

#include "faults.h"
#include "support/catch.h"
#include "support/kernels.h"
#include "support/operations.h"
#include "support/refusal.h"

namespace sheaf::test {
namespace {

// Between two solvers' results, which the flags make unique. Close singular values set it.
constexpr float kTolerance = 5e-3F;

struct Path {
  const char* name;
  int64_t count, m, n;
  uint32_t flags = SHEAF_SVD_FIX_SIGNS;
  int64_t lapack_threshold = -1;
  bool retries_all = false;

  // In several chunks, and in the batch's remainder.
  std::set<int64_t> hard() const { return {count - 2, count / 2, 2}; }
  std::set<int64_t> hopeless() const { return {count - 2, count / 2}; }
};

const Path kPaths[] = {
    {"lanes of a fixed order", 5003, 3, 3},
    {"lanes, tall", 1001, 9, 5},
    {"lanes, wide", 1001, 5, 9, SHEAF_SVD_FIX_SIGNS | SHEAF_SVD_V},
    {"gesdd", 41, 12, 10, SHEAF_SVD_FIX_SIGNS, 0},
    {"divide and conquer", 7, 24, 20, SHEAF_SVD_FIX_SIGNS, -1, true},
    {"divide and conquer after QR, wide", 7, 10, 200, SHEAF_SVD_FIX_SIGNS, -1, true},
};

// Positive but for the marks that faults.h describes.
TensorHandle marked_stack(const Path& path, const std::set<int64_t>& hopeless) {
  TensorHandle a = positive_tensor(SHEAF_F32, {path.count, path.m, path.n});
  for (const int64_t i : path.hard()) a.data<float>()[i * path.m * path.n] *= -1;
  for (const int64_t i : hopeless) a.data<float>()[i * path.m * path.n + path.n + 1] *= -1;
  return a;
}

struct Factors {
  TensorHandle u, s, vt;

  sheaf_status compute(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags) {
    return sheaf_svd(context, a, flags, u.out(), s.out(), vt.out());
  }
  Factors zeros() const { return {{SHEAF_F32, u.shape()}, {SHEAF_F32, s.shape()}, {SHEAF_F32, vt.shape()}}; }

  // The results of one matrix, end to end.
  std::vector<float> of(int64_t index) const {
    std::vector<float> all;
    for (const TensorHandle* factor : {&u, &s, &vt}) {
      const int64_t size = factor->size() / factor->shape()[0];
      all.insert(all.end(), factor->data<float>() + index * size, factor->data<float>() + (index + 1) * size);
    }
    return all;
  }
};

bool is_close(const std::vector<float>& got, const std::vector<float>& want) {
  return std::ranges::equal(got, want, [](float x, float y) { return std::abs(x - y) <= kTolerance; });
}

// The matrices whose results are wrong. Those that were not retried must keep their bits.
std::vector<int64_t> wrong_matrices(const Path& path, const std::set<int64_t>& hopeless, const Factors& got,
                                    const Factors& want) {
  const std::set<int64_t> hard = path.hard();
  const auto is_right = [&](int64_t i) {
    if (hopeless.contains(i)) return std::ranges::all_of(got.of(i), [](float x) { return std::isnan(x); });
    return path.retries_all || hard.contains(i) ? is_close(got.of(i), want.of(i)) : got.of(i) == want.of(i);
  };
  std::vector<int64_t> wrong;
  for (int64_t i = 0; i < path.count; ++i) {
    if (!is_right(i)) wrong.push_back(i);
  }
  return wrong;
}

std::string failure_of(const std::string& function, int64_t index) {
  return "CONVERGENCE " + function + ": a: the SVD of matrix " + std::to_string(index) + " did not converge";
}

TEST_CASE("gesvd redoes each matrix that a solver gives up on, and no other") {
  const int threads = GENERATE(1, 0);
  for (const Path& path : kPaths) {
    INFO(path.name);
    const ContextHandle context(threads, path.lapack_threshold);
    const TensorHandle a = marked_stack(path, {});
    Factors want;
    ok(want.compute(context, a, path.flags));
    const Factors got = want.zeros();
    const ArmedFaults armed;
    ok(sheaf_svd_into(context, a, path.flags, got.u, got.s, got.vt));
    CHECK(faults.gesvd_calls == (path.retries_all ? path.count : std::ssize(path.hard())));
    CHECK(wrong_matrices(path, {}, got, want).empty());
  }
}

TEST_CASE("if gesvd fails too, the status names the lowest such matrix and the batch is finished") {
  const int threads = GENERATE(1, 0);
  for (const Path& path : kPaths) {
    INFO(path.name);
    const ContextHandle context(threads, path.lapack_threshold);
    const TensorHandle a = marked_stack(path, path.hopeless());
    Factors want;
    ok(want.compute(context, a, path.flags));
    Factors got = want.zeros();
    const ArmedFaults armed;
    CHECK(refusal(sheaf_svd_into(context, a, path.flags, got.u, got.s, got.vt)) ==
          failure_of("sheaf_svd_into", path.count / 2));
    CHECK(wrong_matrices(path, path.hopeless(), got, want).empty());
    CHECK(refusal(sheaf_svd_into(context, a, 0, nullptr, got.s, nullptr)) ==
          failure_of("sheaf_svd_into", path.count / 2));

    sheaf_tensor* outputs[] = {got.u, got.s, got.vt};  // anything but NULL
    CHECK(refusal(sheaf_svd(context, a, path.flags, outputs, outputs + 1, outputs + 2)) ==
          failure_of("sheaf_svd", path.count / 2));
    for (const sheaf_tensor* output : outputs) CHECK(output == nullptr);
  }
}

TEST_CASE("the index of a failure counts through the batch in row-major order, whatever the strides") {
  const Path& path = kPaths[1];
  const TensorHandle stack = marked_stack(path, path.hopeless());
  const int64_t size = path.m * path.n;
  // Matrix (i, j) of the view is matrix i + 7 j of the stack, whose matrix 500 is hopeless.
  const TensorHandle a(stack.data<float>(), SHEAF_F32, {7, 143, path.m, path.n}, {size, 7 * size, path.n, 1});
  const ArmedFaults armed;
  CHECK(refusal(Factors().compute(nullptr, a, 0)) == failure_of("sheaf_svd", 3 * 143 + 71));
  const TensorHandle alone(stack.data<float>() + 500 * size, SHEAF_F32, {path.m, path.n});
  CHECK(refusal(Factors().compute(nullptr, alone, 0)) == failure_of("sheaf_svd", 0));
}

TEST_CASE("a retry makes rotations and full factors") {
  const Path square = {"", 9, 3, 3};
  const Path tall = {"", 9, 5, 2};
  const ArmedFaults armed;
  Factors got;
  ok(got.compute(nullptr, marked_stack(square, {}), SHEAF_SVD_ROTATIONS));
  for (const TensorHandle* factor : {&got.u, &got.vt}) {
    TensorHandle dets;
    ok(sheaf_det(nullptr, *factor, 0, dets.out()));
    CHECK(is_close(dets.values<float>(), std::vector<float>(square.count, 1)));
  }
  ok(got.compute(nullptr, marked_stack(tall, {}), SHEAF_SVD_FULL));
  TensorHandle values;
  CHECK(faults.gesvd_calls == 6);
  faults.armed = false;
  ok(sheaf_svd(nullptr, got.u, 0, nullptr, values.out(), nullptr));
  CHECK(is_close(values.values<float>(), std::vector<float>(tall.count * tall.m, 1)));
}

TEST_CASE("one failed search for roots, at any depth and on any thread, leads to the retry") {
  const TensorHandle a = positive_tensor(SHEAF_F32, {1, 150, 150});
  Factors want;
  faults.searches = 0;
  ok(want.compute(nullptr, a, 0));
  const int64_t searches = faults.searches;
  for (const int64_t failing : {int64_t{0}, searches / 3, searches / 2, searches - 2, searches - 1}) {
    CAPTURE(failing, searches);
    const ArmedFaults armed(failing);
    Factors got;
    ok(got.compute(nullptr, a, 0));
    CHECK(faults.gesvd_calls == 1);
    CHECK(is_close(got.s.values<float>(), want.s.values<float>()));
  }
}

TEST_CASE("the solvers that rest on the SVD retry with gesvd, and report if that fails too") {
  const Path& path = kPaths[1];
  const TensorHandle a = marked_stack(path, {});
  for (const Operation& operation : {kLstsq, kPinv, kPolar}) {
    INFO(operation.name);
    const auto first_output = [&] {
      const Results results(operation, nullptr, a);
      ok(results.status());
      const auto* values = static_cast<const float*>(sheaf_tensor_data(results[0]));
      return std::vector(values, values + sheaf_tensor_size(results[0]));
    };
    const std::vector<float> want = first_output();
    const ArmedFaults armed;
    faults.gesvd_ignores_marks = true;
    CHECK(is_close(first_output(), want));
    CHECK(faults.gesvd_calls >= std::ssize(path.hard()));
    faults.gesvd_always_fails = true;
    CHECK(refusal(Results(operation, nullptr, a).status()) ==
          failure_of(std::string("sheaf_") + operation.name, 2));
  }
}

// The sgesdd of OpenBLAS 0.3.21 does not converge on these, at least on x86-64 with AVX2.
TEST_CASE("matrices that defeat gesdd get their SVD on both paths") {
  faults.true_gesdd_failures = faults.gesvd_calls = 0;
  for (const uint32_t seed : {3226, 7466}) {
    const auto a = make_matrix<float>(Kind::kGradedBidiagonal, 26, 26, seed);
    for (const bool lapack : {false, true}) {
      const auto svd = run_svd(a, {.lapack = lapack});
      for (const double error : {residual(a, svd), orthogonality(svd.u), orthogonality(svd.v)})
        CHECK(error <= bound_for(a));
    }
  }
  CHECK(faults.gesvd_calls == faults.true_gesdd_failures);
  if (faults.true_gesdd_failures == 0) WARN("this LAPACK's gesdd converged, so gesvd was not reached");
}

}  // namespace
}  // namespace sheaf::test
