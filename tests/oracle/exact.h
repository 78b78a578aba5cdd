// Plain linear algebra in complex long double, which holds the square of any element of any dtype.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/dense.h"

namespace sheaf::test {

using Number = std::complex<Exact>;

struct ExactMatrix {
  int64_t rows = 0, columns = 0;
  std::vector<Number> entries = std::vector<Number>(rows * columns);  // row-major

  Number& operator()(int64_t i, int64_t j) { return entries[i * columns + j]; }
  const Number& operator()(int64_t i, int64_t j) const { return entries[i * columns + j]; }

  ExactMatrix adjoint() const;
  ExactMatrix block(int64_t block_rows, int64_t block_columns) const;  // the leading one
  Exact norm() const;                                                  // Frobenius
  Exact column_norm(int64_t j) const;
  bool is_finite() const;
  // In both parts, if it came from a complex tensor.
  bool is_all_nan(bool is_complex) const;
};

using ExactStack = std::vector<ExactMatrix>;

ExactMatrix tabulate(int64_t rows, int64_t columns, const std::function<Number(int64_t, int64_t)>& entry);
ExactMatrix identity(int64_t order);
ExactMatrix operator*(const ExactMatrix& a, const ExactMatrix& b);
ExactMatrix operator-(ExactMatrix a, const ExactMatrix& b);

// By Gauss-Jordan elimination with partial pivoting.
struct ExactInverse {
  explicit ExactInverse(const ExactMatrix& a);

  ExactMatrix inverse;
  Number sign = 1;
  Exact log = 0;    // of |det|
  Exact condition;  // in the Frobenius norm; infinite after a zero pivot
};

// By one-sided Jacobi, so the scales of the columns (rows, if it is wide) do not matter. The factors are
// thin, and a vector of the longer side is zero where its value is.
struct ExactSvd {
  explicit ExactSvd(const ExactMatrix& a);

  ExactMatrix u, v;
  std::vector<Exact> values;
};

// The upper triangle R with Rᴴ R = A + shift I. It is not finite unless that is positive definite.
ExactMatrix cholesky(const ExactMatrix& a, Exact shift = 0);

}  // namespace sheaf::test
