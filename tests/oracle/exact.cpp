#include "oracle/exact.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace sheaf::test {
namespace {

Exact abs2(const Number& x) { return x.real() * x.real() + x.imag() * x.imag(); }

bool is_real(const ExactMatrix& a) {
  return std::ranges::all_of(a.entries, [](const Number& x) { return x.imag() == 0; });
}

// The sum of x[l] conj(y[l]).
Number dot(const Number* x, const Number* y, int64_t length) {
  Exact re = 0;
  Exact im = 0;
  for (int64_t l = 0; l < length; ++l) {
    re += x[l].real() * y[l].real() + x[l].imag() * y[l].imag();
    im += x[l].imag() * y[l].real() - x[l].real() * y[l].imag();
  }
  return {re, im};
}

Number real_dot(const Number* x, const Number* y, int64_t length) {
  Exact sum = 0;
  for (int64_t l = 0; l < length; ++l) sum += x[l].real() * y[l].real();
  return sum;
}

// Makes rows p and q orthogonal in their first `length` entries. Returns whether they were not.
bool rotate_rows(ExactMatrix& a, int64_t p, int64_t q, int64_t length) {
  const Exact first = dot(&a(p, 0), &a(p, 0), length).real();
  const Exact second = dot(&a(q, 0), &a(q, 0), length).real();
  const Number between = dot(&a(p, 0), &a(q, 0), length);
  const Exact size = std::abs(between);
  if (!(size > 4 * kEpsilon<Exact> * std::sqrt(first) * std::sqrt(second)) || first == 0 || second == 0)
    return false;
  const Exact zeta = (second - first) / (2 * size);
  const Exact tangent = std::copysign(1 / (std::abs(zeta) + std::hypot(Exact{1}, zeta)), zeta);
  const Exact cosine = 1 / std::sqrt(1 + tangent * tangent);
  const Number sine = between * (cosine * tangent / size);
  for (int64_t j = 0; j < a.columns; ++j) {
    const Number x = a(p, j);
    a(p, j) = cosine * x - sine * a(q, j);
    a(q, j) = cosine * a(q, j) + std::conj(sine) * x;
  }
  return true;
}

}  // namespace

ExactMatrix tabulate(int64_t rows, int64_t columns, const std::function<Number(int64_t, int64_t)>& entry) {
  ExactMatrix a{rows, columns};
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) a(i, j) = entry(i, j);
  }
  return a;
}

ExactMatrix identity(int64_t order) {
  return tabulate(order, order, [](int64_t i, int64_t j) { return Number(i == j ? 1 : 0); });
}

ExactMatrix ExactMatrix::adjoint() const {
  return tabulate(columns, rows, [&](int64_t i, int64_t j) { return std::conj((*this)(j, i)); });
}

ExactMatrix ExactMatrix::block(int64_t block_rows, int64_t block_columns) const {
  return tabulate(block_rows, block_columns, std::cref(*this));
}

Exact ExactMatrix::norm() const {
  return std::sqrt(dot(entries.data(), entries.data(), std::ssize(entries)).real());
}

Exact ExactMatrix::column_norm(int64_t j) const {
  Exact sum = 0;
  for (int64_t i = 0; i < rows; ++i) sum += abs2((*this)(i, j));
  return std::sqrt(sum);
}

bool ExactMatrix::is_finite() const { return std::isfinite(norm()); }

bool ExactMatrix::is_all_nan(bool is_complex) const {
  return std::ranges::all_of(entries, [&](const Number& x) {
    return std::isnan(x.real()) && (!is_complex || std::isnan(x.imag()));
  });
}

ExactMatrix operator*(const ExactMatrix& a, const ExactMatrix& b) {
  const ExactMatrix by_columns = b.adjoint();
  const auto sum = is_real(a) && is_real(b) ? real_dot : dot;
  return tabulate(a.rows, b.columns, [&](int64_t i, int64_t j) {
    return sum(a.entries.data() + i * a.columns, by_columns.entries.data() + j * a.columns, a.columns);
  });
}

ExactMatrix operator-(ExactMatrix a, const ExactMatrix& b) {
  std::ranges::transform(a.entries, b.entries, a.entries.begin(), std::minus());
  return a;
}

ExactInverse::ExactInverse(const ExactMatrix& a) : inverse(a), condition(INFINITY) {
  ExactMatrix& x = inverse;
  const int64_t n = a.rows;
  std::vector<int64_t> pivots(n);
  for (int64_t k = 0; k < n; ++k) {
    int64_t& best = pivots[k] = k;
    for (int64_t i = k; i < n; ++i) best = abs2(x(i, k)) > abs2(x(best, k)) ? i : best;
    for (int64_t j = 0; j < n; ++j) std::swap(x(k, j), x(best, j));
    const Number pivot = std::exchange(x(k, k), 1);
    if (abs2(pivot) == 0) return;
    sign *= (best == k ? pivot : -pivot) / std::abs(pivot);
    log += std::log(std::abs(pivot));
    const Number reciprocal = Exact{1} / pivot;
    for (int64_t j = 0; j < n; ++j) x(k, j) *= reciprocal;
    for (int64_t i = 0; i < n; ++i) {
      if (i == k) continue;
      const Number factor = std::exchange(x(i, k), 0);
      for (int64_t j = 0; j < n; ++j) x(i, j) -= factor * x(k, j);
    }
  }
  for (int64_t k = n - 1; k >= 0; --k) {
    for (int64_t i = 0; i < n; ++i) std::swap(x(i, k), x(i, pivots[k]));
  }
  condition = a.norm() * x.norm();
}

// The rows of [Aᴴ I] turn into those of [S Uᴴ  Vᴴ].
ExactSvd::ExactSvd(const ExactMatrix& a) {
  const bool is_wide = a.rows < a.columns;
  const ExactMatrix wide = is_wide ? a : a.adjoint();
  const int64_t n = wide.rows;
  const int64_t m = wide.columns;
  ExactMatrix work = tabulate(
      n, m + n, [&](int64_t i, int64_t j) { return j < m ? wide(i, j) : Number(j - m == i ? 1 : 0); });
  constexpr int kMostSweeps = 40;  // by then only what remains of a zero value still moves
  for (int sweep = 0, rotations = 1; sweep < kMostSweeps && rotations > 0; ++sweep) {
    rotations = 0;
    for (int64_t p = 0; p < n; ++p) {
      for (int64_t q = p + 1; q < n; ++q) rotations += rotate_rows(work, p, q, m) ? 1 : 0;
    }
  }
  const auto length = [&](int64_t i) { return std::sqrt(dot(&work(i, 0), &work(i, 0), m).real()); };
  std::vector<int64_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), length);
  for (const int64_t i : order) values.push_back(length(i));
  u = tabulate(m, n, [&](int64_t i, int64_t j) {
    return values[j] == 0 ? Number() : std::conj(work(order[j], i)) / values[j];
  });
  v = tabulate(n, n, [&](int64_t i, int64_t j) { return std::conj(work(order[j], m + i)); });
  if (is_wide) std::swap(u, v);
}

ExactMatrix cholesky(const ExactMatrix& a, Exact shift) {
  ExactMatrix lower{a.rows, a.rows};
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j <= i; ++j) {
      const Number rest = a(i, j) - dot(&lower(i, 0), &lower(j, 0), j);
      lower(i, j) = j < i ? rest / lower(j, j).real() : Number(std::sqrt(rest.real() + shift));
    }
  }
  return lower.adjoint();
}

}  // namespace sheaf::test
