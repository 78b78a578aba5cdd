// A stack of random matrices with room for its results, and the calls of sheaf and of LAPACK that fill it.
#pragma once

#include <benchmark/benchmark.h>
#include <lapacke.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "support/handles.h"

namespace sheaf::bench {

using test::ContextHandle;
using test::ok;
using test::Shape;
using test::TensorHandle;

enum class Operation { kDet, kQr, kSvd, kSlogdet, kROnly, kPivotedQr, kSvdValues };

struct Case {
  Operation operation;
  int64_t count, m, n;
  sheaf_dtype dtype = SHEAF_F64;
  uint32_t flags = 0;

  int64_t k() const { return std::min(m, n); }
  bool full() const { return (flags & (SHEAF_QR_COMPLETE | SHEAF_SVD_FULL)) != 0; }

  std::string name() const {
    constexpr std::array kOperations = {"det", "qr", "svd", "slogdet", "r_only", "qr_pivoted", "svd_values"};
    constexpr std::array kDtypes = {"/f32/", "/f64/", "/f16/", "/bf16/"};
    return std::string(kOperations[static_cast<int>(operation)]) + kDtypes[dtype - SHEAF_F32] +
           std::to_string(count) + 'x' + std::to_string(m) + 'x' + std::to_string(n);
  }
};

struct Work {
  explicit Work(const Case& job)
      : job(job),
        a(job.dtype, {job.count, job.m, job.n}),
        left(job.dtype, {job.count, job.m, job.full() ? job.m : job.k()}),
        right(job.dtype, {job.count,
                          job.flags == SHEAF_QR_COMPLETE ? job.m
                          : job.full()                   ? job.n
                                                         : job.k(),
                          job.n}),
        values(job.dtype, {job.count, job.k()}),
        dets(job.dtype, {job.count}),
        signs(job.dtype, {job.count}),
        perm(SHEAF_I64, {job.count, job.n}) {
    std::minstd_rand random(1);
    std::normal_distribution<double> normal;
    const auto draw = [&] { return normal(random); };
    if (job.dtype == SHEAF_F64) {
      std::generate_n(a.data<double>(), a.size(), draw);
    } else if (job.dtype == SHEAF_F32) {
      std::generate_n(a.data<float>(), a.size(), draw);
    } else {  // either sign, and ordinary magnitudes in both formats
      std::generate_n(a.data<uint16_t>(), a.size(), [&] { return 0x3e00 | (random() & 0x81ff); });
    }
  }

  void run(const sheaf_context* context = nullptr) const { ok(call(context)); }

  Case job;
  TensorHandle a, left, right, values, dets, signs, perm;

 private:
  sheaf_status call(const sheaf_context* context) const {
    switch (job.operation) {  // clang-format off
      case Operation::kDet:       return sheaf_det_into(context, a, job.flags, dets);
      case Operation::kSlogdet:   return sheaf_slogdet_into(context, a, job.flags, signs, dets);
      case Operation::kQr:        return sheaf_qr_into(context, a, job.flags, left, right);
      case Operation::kROnly:     return sheaf_qr_into(context, a, job.flags, nullptr, right);
      case Operation::kPivotedQr: return sheaf_qr_pivoted_into(context, a, job.flags, left, right, perm);
      case Operation::kSvd:       return sheaf_svd_into(context, a, job.flags, left, values, right);
      default:                    return sheaf_svd_into(context, a, job.flags, nullptr, values, nullptr);
    }  // clang-format on
  }
};

// LAPACK at its best, on one F64 matrix: it reads it as column-major, and leaves its results where they fall.
inline void run_lapack(const Work& work, int64_t index) {
  constexpr int kLayout = LAPACK_COL_MAJOR;
  const auto m = static_cast<int>(work.job.m);
  const auto n = static_cast<int>(work.job.n);
  const auto k = static_cast<int>(work.job.k());
  const int size = 5 * k * k + 128 * (m + n);
  const double* source = work.a.data<double>() + index * m * n;
  double* values = work.values.data<double>() + index * k;
  thread_local std::vector<double> a;
  thread_local std::vector<double> space;
  thread_local std::vector<lapack_int> integers;
  a.assign(source, source + work.job.m * n);
  space.resize(size);
  integers.assign(8 * work.job.k() + n, 0);
  const Operation operation = work.job.operation;
  if (operation == Operation::kDet) {
    LAPACKE_dgetrf_work(kLayout, n, n, a.data(), n, integers.data());
  } else if (operation == Operation::kSvd || operation == Operation::kSvdValues) {
    LAPACKE_dgesdd_work(kLayout, operation == Operation::kSvd ? 'S' : 'N', m, n, a.data(), m, values,
                        work.left.data<double>() + index * m * k, m,
                        work.right.data<double>() + index * k * n, k, space.data(), size, integers.data());
  } else {
    operation == Operation::kPivotedQr
        ? LAPACKE_dgeqp3_work(kLayout, m, n, a.data(), m, integers.data(), values, space.data(), size)
        : LAPACKE_dgeqrf_work(kLayout, m, n, a.data(), m, values, space.data(), size);
    LAPACKE_dorgqr_work(kLayout, m, k, k, a.data(), m, values, space.data(), size);
  }
}

template <class... Arguments>
void add(const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark(name.c_str(), arguments...)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

}  // namespace sheaf::bench
