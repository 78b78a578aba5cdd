// Owned matrices, hard inputs, and errors in units of epsilon.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <utility>
#include <vector>

#include "support/handles.h"

namespace sheaf::test {

// Holds the product of any two entries.
using Exact = long double;

template <class T>
constexpr double kEpsilon = std::numeric_limits<T>::epsilon();

// Entries start as NaN, so one that a kernel does not write shows.
template <class T>
struct Dense {
  int64_t rows = 0, columns = 0;
  bool is_column_major = false;
  std::vector<T> entries = std::vector<T>(rows * columns, std::numeric_limits<T>::quiet_NaN());

  // Borrows the entries.
  TensorHandle tensor() {
    return {entries.data(), dtype_of<T>(), {rows, columns}, is_column_major ? Shape{1, rows} : Shape{}};
  }
  int64_t index(int64_t i, int64_t j) const { return is_column_major ? j * rows + i : i * columns + j; }
  T& operator()(int64_t i, int64_t j) { return entries[index(i, j)]; }
  T operator()(int64_t i, int64_t j) const { return entries[index(i, j)]; }

  Dense in_order(bool column_major) const {
    Dense copy{rows, columns, column_major};
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) copy(i, j) = (*this)(i, j);
    }
    return copy;
  }
  bool is_all_nan() const {
    return std::all_of(entries.begin(), entries.end(), [](T x) { return std::isnan(x); });
  }
  bool operator==(const Dense& other) const { return entries == other.in_order(is_column_major).entries; }
};

// clang-format off
enum class Kind {
  kNormal, kHuge, kTiny, kZero, kOnes, kIdentity, kNearIdentity, kUpper, kSparse, kRankThree, kGradedRows,
  kGradedColumns, kHilbert, kKahan, kGluedBidiagonal, kGradedBidiagonal, kScaledColumns, kScaledRows,
  kCovariance, kGaussianKernel, kDecaying, kMasked, kCount
};
// clang-format on

constexpr int kKinds = static_cast<int>(Kind::kCount);

template <class T>
Dense<T> make_matrix(Kind kind, int64_t rows, int64_t columns, uint32_t seed = 1) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(seed);
  std::normal_distribution<double> gauss;
  const auto normal = [&] { return gauss(random); };
  const auto fade = [](double share) { return std::pow(Limits::min(), share); };
  const double phase = normal();
  // Over three quarters of the negative exponents, in no order.
  const auto unit = [&](double k) { return fade(0.375 * std::sin(phase + 2.4 * k)); };
  const auto entry = [&](int64_t row, int64_t column) -> double {
    const auto i = static_cast<double>(row);
    const auto j = static_cast<double>(column);
    const bool in_band = row == column || row + 1 == column;
    switch (kind) {  // clang-format off
      case Kind::kHuge:          return normal() * (Limits::max() / 8 / static_cast<double>(rows + columns));
      case Kind::kTiny:          return normal() * Limits::min() * 64;
      case Kind::kZero:          return 0;
      case Kind::kOnes:          return 1;
      case Kind::kIdentity:      return row == column ? 1 : 0;
      case Kind::kNearIdentity:  return (row == column ? 1 : 0) + normal() * kEpsilon<T> * std::exp(3 * phase);
      case Kind::kUpper:         return row <= column ? normal() : 0;
      case Kind::kSparse:        return std::trunc(normal() / 2);
      case Kind::kRankThree:     return std::sin(i + phase * j) + 1;
      case Kind::kGradedRows:    return normal() * fade(i / static_cast<double>(rows));
      case Kind::kGradedColumns: return normal() * fade(1 - (j + 1) / static_cast<double>(columns));
      case Kind::kHilbert:       return 1 / (i + j + 1);
      case Kind::kKahan:         return row > column ? 0 : std::pow(0.93, i) * (row == column ? 1 : -0.36);
      case Kind::kGluedBidiagonal:
        if (row == column) return std::abs(std::fmod(i, 7) - 3);
        return !in_band ? 0 : column % 7 != 0 ? 1 : std::sqrt(kEpsilon<T>) * std::exp(4 * phase);
      case Kind::kGradedBidiagonal: return in_band ? normal() * std::pow(kEpsilon<T>, std::abs(normal()) / 2) : 0;
      case Kind::kScaledColumns: return normal() * unit(j);
      case Kind::kScaledRows:    return normal() * unit(i);
      case Kind::kCovariance:    return std::pow(0.5, std::abs(i - j)) * std::sqrt(unit(i) * unit(j));
      case Kind::kGaussianKernel: return std::exp(-(i - j) * (i - j) * std::exp(phase));
      case Kind::kDecaying:      return fade(std::abs(i - j) / 12);
      case Kind::kMasked:        return row == rows / 2 || column == columns / 2 ? 0 : std::exp(-(i - j) * (i - j));
      default:                     return normal();
    }  // clang-format on
  };
  Dense<T> a{rows, columns};
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) a(i, j) = static_cast<T>(entry(i, j));
  }
  return a;
}

// The bound that the library promises, for matrices of this shape.
template <class T>
double bound_for(const Dense<T>& a) {
  return 8 * static_cast<double>(std::max<int64_t>({a.rows, a.columns, 16}));
}

template <class T>
Exact frobenius_norm(const Dense<T>& a) {
  Exact sum = 0;
  for (const Exact entry : a.entries) sum += entry * entry;
  return std::sqrt(sum);
}

// ‖A - X Y‖, where `right(l, j)` gives the first `inner` rows of Y.
template <class T, class Right>
Exact product_error(const Dense<T>& a, const Dense<T>& left, int64_t inner, const Right& right) {
  Exact sum = 0;
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j < a.columns; ++j) {
      Exact difference = a(i, j);
      for (int64_t l = 0; l < inner; ++l) difference -= Exact{left(i, l)} * right(l, j);
      sum += difference * difference;
    }
  }
  return std::sqrt(sum);
}

// The same relative to ‖A‖.
template <class T, class Right>
double residual(const Dense<T>& a, const Dense<T>& left, int64_t inner, const Right& right) {
  const Exact error = product_error(a, left, inner, right);
  return error == 0 ? 0 : static_cast<double>(error / frobenius_norm(a)) / kEpsilon<T>;
}

// The largest entry of QᵀQ - I, or NaN.
template <class T>
double orthogonality(const Dense<T>& q) {
  const Dense<T> by_columns = q.in_order(true);
  Exact worst = 0;
  for (int64_t i = 0; i < q.columns; ++i) {
    for (int64_t j = 0; j <= i; ++j) {
      Exact dot = i == j ? -1 : 0;
      for (int64_t l = 0; l < q.rows; ++l) dot += Exact{by_columns(l, i)} * by_columns(l, j);
      if (std::isnan(dot) || std::abs(dot) > worst) worst = std::abs(dot);
    }
  }
  return static_cast<double>(worst) / kEpsilon<T>;
}

struct ExactDet {
  Exact value = 1;  // it can leave the range; the sign and the logarithm cannot
  Exact sign = 1, log = 0;
  Exact condition;  // in the Frobenius norm; not finite for a singular matrix
};

// Gauss-Jordan elimination with partial pivoting, which leaves the inverse up to an order of columns.
template <class T>
ExactDet exact_det(const Dense<T>& matrix) {
  Dense<Exact> a{
      matrix.rows, matrix.rows, matrix.is_column_major, {matrix.entries.begin(), matrix.entries.end()}};
  ExactDet det = {.condition = frobenius_norm(a)};
  for (int64_t k = 0; k < a.rows; ++k) {
    int64_t best = k;
    for (int64_t i = k; i < a.rows; ++i) best = std::abs(a(i, k)) > std::abs(a(best, k)) ? i : best;
    for (int64_t j = 0; j < a.rows; ++j) std::swap(a(k, j), a(best, j));
    const Exact pivot = std::exchange(a(k, k), 1);
    if (pivot == 0) return {.value = 0, .sign = 0, .log = -INFINITY, .condition = INFINITY};
    det.value *= best == k ? pivot : -pivot;
    det.sign *= (pivot < 0) == (best == k) ? -1 : 1;
    det.log += std::log(std::abs(pivot));
    for (int64_t j = 0; j < a.rows; ++j) a(k, j) /= pivot;
    for (int64_t i = 0; i < a.rows; ++i) {
      if (i == k) continue;
      const Exact factor = std::exchange(a(i, k), 0);
      for (int64_t j = 0; j < a.rows; ++j) a(i, j) -= factor * a(k, j);
    }
  }
  det.condition *= frobenius_norm(a);
  return det;
}

// The largest difference of entries, relative to the largest entry of `want`.
template <class T>
double distance(const Dense<T>& got, const Dense<T>& want) {
  Exact worst = 0;
  Exact largest = 0;
  for (int64_t i = 0; i < want.rows; ++i) {
    for (int64_t j = 0; j < want.columns; ++j) {
      const Exact difference = std::abs(Exact{got(i, j)} - want(i, j));
      if (std::isnan(difference) || difference > worst) worst = difference;
      largest = std::max<Exact>(largest, std::abs(want(i, j)));
    }
  }
  return worst == 0 ? 0 : static_cast<double>(worst / largest) / kEpsilon<T>;
}

}  // namespace sheaf::test
