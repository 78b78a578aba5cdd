// Gaussian elimination with partial pivoting in long double, whose exponent reaches 2^±16382.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/memory/scratch.h"
#include "det/flush.h"
#include "det/job.h"

namespace sheaf {
namespace {

using Wide = long double;

// Leaves the pivots on the diagonal. Returns -1 after an odd number of exchanges, else 1.
Wide eliminate(Matrix<Wide> a) {
  Wide sign = 1;
  for (int64_t k = 0; k < a.rows; ++k) {
    const Wide* pivot = std::max_element(&a(k, k), &a(0, k) + a.rows,
                                         [](Wide x, Wide y) { return std::abs(x) < std::abs(y); });
    if (*pivot == 0) continue;
    if (const int64_t row = pivot - &a(0, k); row != k) {
      for (int64_t j = k; j < a.columns; ++j) std::swap(a(k, j), a(row, j));
      sign = -sign;
    }
    for (int64_t i = k + 1; i < a.rows; ++i) a(i, k) /= a(k, k);
    for (int64_t j = k + 1; j < a.columns; ++j) {
      const Wide top = a(k, j);
      for (int64_t i = k + 1; i < a.rows; ++i) a(i, j) -= a(i, k) * top;
    }
  }
  return sign;
}

}  // namespace

template <class T>
void det_in_wide_range(const DetJob<T>& job, int64_t index) {
  const Matrix<const T> source = job.a[index];
  const int64_t n = source.rows;
  Scratch scratch;
  const Matrix<Wide> a = column_major(scratch.take<Wide>(n * n), n, n);
  for (int64_t j = 0; j < n; ++j) {
    for (int64_t i = 0; i < n; ++i) a(i, j) = source(i, j);
  }

  Wide fraction = eliminate(a);
  int64_t exponent = 0;
  Wide smallest = std::numeric_limits<Wide>::infinity();
  Wide largest = 0;
  for (int64_t k = 0; k < n; ++k) {
    int shift = 0;
    fraction = std::frexp(fraction * a(k, k), &shift);
    exponent += shift;
    smallest = std::min(smallest, std::abs(a(k, k)));
    largest = std::max(largest, std::abs(a(k, k)));
  }
  if (smallest <= (job.flush_singular ? largest * flush_ratio<T>(n) : 0)) fraction = 0;

  if (job.det) *job.det[index].data = static_cast<T>(std::scalbln(fraction, exponent));
  if (job.sign) *job.sign[index].data = fraction == 0 ? 0 : static_cast<T>(std::copysign(Wide{1}, fraction));
  if (job.logabsdet) {
    const Wide log_of_power = static_cast<Wide>(exponent) * std::numbers::ln2_v<Wide>;
    *job.logabsdet[index].data = static_cast<T>(std::log(std::abs(fraction)) + log_of_power);
  }
}

template void det_in_wide_range(const DetJob<float>&, int64_t);
template void det_in_wide_range(const DetJob<double>&, int64_t);

}  // namespace sheaf
