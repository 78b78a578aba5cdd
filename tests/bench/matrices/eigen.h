// Loops over Eigen. At a fixed size it is at its best: unrolled, and free of the heap.
#pragma once

// GCC 12 warns of its own AVX-512 intrinsics, where Eigen uses them.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <Eigen/LU>
#include <Eigen/SVD>

#include "bench/matrices/peers.h"

namespace sheaf::bench {

template <class T, int kOrder>
struct EigenLoops {
  using Matrix = Eigen::Matrix<T, kOrder, kOrder>;
  using Vector = Eigen::Matrix<T, kOrder, 1>;
  using Svd = Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner>;

  template <Operation kOperation>
  static void run(const Work& work, int64_t begin, int64_t end) {
    using enum Operation;
    const Operands<T> data(work);
    const int64_t n = kOrder == Eigen::Dynamic ? work.job.n : kOrder;
    for (int64_t i = begin; i < end; ++i) {
      const Eigen::Map<const Matrix> a(data.a[i], n, n);
      Eigen::Map<Matrix> first(data.first[i], n, n);
      Eigen::Map<Matrix> second(data.second[i], n, n);
      if constexpr (kOperation == kDet) {
        *data.first[i] = a.determinant();
      } else if constexpr (kOperation == kInverse) {
        first = a.inverse();
      } else if constexpr (kOperation == kSolve) {
        const Eigen::Map<const Vector> b(data.b[i], n);
        Eigen::Map<Vector>(data.first[i], n) = Eigen::PartialPivLU<Matrix>(a).solve(b);
      } else {
        const Svd svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
        const Matrix &u = svd.matrixU(), &v = svd.matrixV();
        const auto& s = svd.singularValues();
        if constexpr (kOperation == kSvd) {
          first = u;
          std::copy_n(s.data(), n, data.values[i]);
          Eigen::Map<Matrix>(data.third[i], n, n) = v;
        } else if constexpr (kOperation == kPinv) {
          first = Matrix(v * s.cwiseInverse().asDiagonal()).lazyProduct(u.adjoint());
        } else {
          first = u.lazyProduct(v.adjoint());
          second = Matrix(v * s.asDiagonal()).lazyProduct(v.adjoint());
        }
      }
    }
  }

  // Null for an operation that is not among those listed.
  template <Operation... kOperations>
  static Loop among(Operation operation) {
    Loop loop;
    ((loop = operation == kOperations ? run<kOperations> : loop), ...);
    return loop;
  }

  static Loop by_lu(Operation operation) {
    return among<Operation::kDet, Operation::kSolve, Operation::kInverse>(operation);
  }

  // QR and least squares are left to the unrolled peer.
  static Loop any(Operation operation) {
    using enum Operation;
    const Loop loop = by_lu(operation);
    return loop ? loop : among<kSvd, kPinv, kPolar>(operation);
  }
};

}  // namespace sheaf::bench
