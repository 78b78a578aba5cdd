#include "bench/matrices/work.h"

#include <random>

namespace sheaf::bench {
namespace {

using enum Operation;
using test::ok;

TensorHandle random_stack(sheaf_dtype dtype, const Shape& shape, unsigned seed) {
  TensorHandle stack(dtype, shape);
  std::minstd_rand random(seed);
  const auto draw = [&] { return static_cast<double>(random()) * 0x1p-30 - 1; };
  const int64_t numbers = stack.size() * (dtype == SHEAF_C64 || dtype == SHEAF_C128 ? 2 : 1);
  if (dtype == SHEAF_F64 || dtype == SHEAF_C128) {
    std::generate_n(stack.data<double>(), numbers, draw);
  } else if (dtype == SHEAF_F32 || dtype == SHEAF_C64) {
    std::generate_n(stack.data<float>(), numbers, draw);
  } else {  // either sign, and ordinary magnitudes in both formats
    std::generate_n(stack.data<uint16_t>(), numbers, [&] { return 0x3e00 | (random() & 0x81ff); });
  }
  return stack;
}

}  // namespace

std::string Case::name() const {
  constexpr std::array kNames = {"det",   "solve", "inverse", "qr",   "qr_pivoted",
                                 "lstsq", "svd",   "pinv",    "polar"};
  return std::string(kNames[static_cast<int>(operation)]) + '/' + std::to_string(count) + 'x' +
         std::to_string(m) + 'x' + std::to_string(n);
}

Work::Work(const Case& job) : job(job), a(random_stack(job.dtype, {job.count, job.m, job.n}, 1)) {
  if (job.operation == kSolve || job.operation == kLstsq)
    b = random_stack(job.dtype, {job.count, job.m, job.right_sides}, 2);
  run_allocating();
}

void Work::run(const sheaf_context* context) const {
  const auto& [x, y, z] = results;
  switch (job.operation) {  // clang-format off
    case kDet:       return ok(y ? sheaf_slogdet_into(context, a, flags, x, y) : sheaf_det_into(context, a, flags, x));
    case kSolve:     return ok(sheaf_solve_into(context, a, b, flags, x));
    case kInverse:   return ok(sheaf_inverse_into(context, a, flags, x, nullptr));
    case kQr:        return ok(sheaf_qr_into(context, a, flags, x, y));
    case kPivotedQr: return ok(sheaf_qr_pivoted_into(context, a, flags, x, y, nullptr));
    case kLstsq:     return ok(sheaf_lstsq_into(context, a, b, weights, -1, flags, x, nullptr, nullptr));
    case kSvd:       return ok(sheaf_svd_into(context, a, flags, x, y, z));
    case kPinv:      return ok(sheaf_pinv_into(context, a, -1, flags, x, nullptr));
    case kPolar:     return ok(sheaf_polar_into(context, a, flags, x, y));
  }  // clang-format on
}

void Work::run_allocating() {
  auto& [x, y, z] = results;
  switch (job.operation) {  // clang-format off
    case kDet:       return ok(sheaf_det(nullptr, a, flags, x.out()));
    case kSolve:     return ok(sheaf_solve(nullptr, a, b, flags, x.out()));
    case kInverse:   return ok(sheaf_inverse(nullptr, a, flags, x.out(), nullptr));
    case kQr:        return ok(sheaf_qr(nullptr, a, flags, x.out(), y.out()));
    case kPivotedQr: return ok(sheaf_qr_pivoted(nullptr, a, flags, x.out(), y.out(), nullptr));
    case kLstsq:     return ok(sheaf_lstsq(nullptr, a, b, weights, -1, flags, x.out(), nullptr, nullptr));
    case kSvd:       return ok(sheaf_svd(nullptr, a, flags, x.out(), y.out(), z.out()));
    case kPinv:      return ok(sheaf_pinv(nullptr, a, -1, flags, x.out(), nullptr));
    case kPolar:     return ok(sheaf_polar(nullptr, a, flags, x.out(), y.out()));
  }  // clang-format on
}

std::array<double, 3> Work::checksums() const {
  std::array<double, 3> sums = {};
  for (size_t k = 0; k < sums.size(); ++k) {
    const TensorHandle& result = results[k];
    const bool is_complex = sheaf_tensor_dtype(result) == SHEAF_C128;
    for (int64_t i = result.size() - result.size() / job.count; i < result.size(); ++i)
      sums[k] += is_complex ? std::abs(result.data<Complex>()[i]) : std::abs(result.data<double>()[i]);
  }
  return sums;
}

}  // namespace sheaf::bench
