// The Householder QR that a user would write for one small size, and least squares on it. The compiler
// unrolls it. It has no guard against overflow, underflow or a lack of rank.
#include <algorithm>
#include <cmath>

#include "bench/matrices/peers.h"

namespace sheaf::bench {
namespace {

double conjugate(double x) { return x; }
Complex conjugate(Complex x) { return std::conj(x); }

template <class T, int kRows, int kColumns>
class UnrolledQr {
 public:
  UnrolledQr(const T* a, bool is_pivoted) {
    std::copy_n(a, kRows * kColumns, columns_[0]);
#pragma GCC unroll 8
    for (int k = 0; k < kColumns; ++k) {
      if (is_pivoted) bring_longest_to(k);
      T* v = columns_[k];
      const double squares = squares_from(k, v);
      diagonal_[k] = v[k];
      if (k == kRows - 1) break;
      const double norm = std::sqrt(squares);
      if constexpr (std::is_same_v<T, double>) {
        diagonal_[k] = -std::copysign(norm, v[k]);
      } else {
        diagonal_[k] = v[k] * (-norm / std::sqrt(std::norm(v[k])));
      }
      weights_[k] = 1 / (squares - std::real(conjugate(diagonal_[k]) * v[k]));
      v[k] -= diagonal_[k];
      for (int j = k + 1; j < kColumns; ++j) reflect(k, columns_[j]);
    }
  }

  void form(T* q, T* r) const {
#pragma GCC unroll 8
    for (int j = 0; j < kColumns; ++j) {
      T column[kRows] = {};
      column[j] = 1;
#pragma GCC unroll 8
      for (int k = std::min(j, kRows - 2); k >= 0; --k) reflect(k, column);
      std::copy_n(column, kRows, q + j * kRows);
      for (int i = 0; i < kColumns; ++i)
        r[j * kColumns + i] = i < j ? columns_[j][i] : i == j ? diagonal_[j] : 0;
    }
  }

  void solve(const T* b, T* x) const {
    T c[kRows];
    std::copy_n(b, kRows, c);
#pragma GCC unroll 8
    for (int k = 0; k < kColumns; ++k) reflect(k, c);
#pragma GCC unroll 8
    for (int j = kColumns - 1; j >= 0; --j) {
      x[j] = c[j] /= diagonal_[j];
      for (int i = 0; i < j; ++i) c[i] -= columns_[j][i] * c[j];
    }
  }

 private:
  static double squares_from(int k, const T* x) {
    double squares = 0;
    for (int i = k; i < kRows; ++i) squares += std::norm(x[i]);
    return squares;
  }

  void bring_longest_to(int k) {
    double squares[kColumns];
    for (int j = k; j < kColumns; ++j) squares[j] = squares_from(k, columns_[j]);
    std::swap(columns_[k], columns_[std::max_element(squares + k, squares + kColumns) - squares]);
  }

  [[gnu::always_inline]] void reflect(int k, T* x) const {
    T dot = 0;
    for (int i = k; i < kRows; ++i) dot += conjugate(columns_[k][i]) * x[i];
    dot *= weights_[k];
    for (int i = k; i < kRows; ++i) x[i] -= columns_[k][i] * dot;
  }

  T columns_[kColumns][kRows];
  T diagonal_[kColumns];
  double weights_[kColumns];
};

template <class T, int kRows, int kColumns, bool kIsPivoted = false>
[[gnu::flatten]] void run(const Work& work, int64_t begin, int64_t end) {
  const Operands<T> data(work);
  for (int64_t i = begin; i < end; ++i) {
    const UnrolledQr<T, kRows, kColumns> qr(data.a[i], kIsPivoted);
    kRows == kColumns ? qr.form(data.first[i], data.second[i]) : qr.solve(data.b[i], data.first[i]);
  }
}

// The QR of a square, or least squares with twice as many rows as columns.
template <class T, int... kOrders>
Loop among(const Case& job) {
  Loop loop;
  if (job.operation == Operation::kQr && job.m == job.n)
    ((loop = job.n == kOrders ? run<T, kOrders, kOrders> : loop), ...);
  if (job.operation == Operation::kPivotedQr && job.m == job.n)
    ((loop = job.n == kOrders ? run<T, kOrders, kOrders, true> : loop), ...);
  if (job.operation == Operation::kLstsq && job.m == 2 * job.n && job.right_sides == 1)
    ((loop = job.n == kOrders ? run<T, 2 * kOrders, kOrders> : loop), ...);
  return loop;
}

}  // namespace

Loop unrolled_loop(const Case& job) {
  return job.dtype == SHEAF_F64 ? among<double, 2, 3, 4, 8, 16>(job) : among<Complex, 2, 4, 8>(job);
}

}  // namespace sheaf::bench
