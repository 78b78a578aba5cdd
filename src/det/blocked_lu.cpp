// Left-looking LU by strips (blocked/strips.h), and right-looking by panels within a strip. A strip's
// exchanges are never applied to the strips before it, because the determinant does not need L.
#include "det/blocked_lu.h"

#include <algorithm>

#include "blocked/copy.h"
#include "blocked/multiply.h"
#include "blocked/strips.h"
#include "det/panel.h"

namespace sheaf::blocked {
namespace {

// A matrix that fits the L1 cache is one strip.
constexpr int64_t kLargestUncutBytes = 36 << 10;

// Carries the elimination by the columns `lower`, whose width is a multiple of kPanel, over to `c`.
template <class T>
void eliminate(const Matrix<T>& lower, const Matrix<T>& c) {
  const int64_t width = lower.columns;
  for (int64_t first = 0; first < width; first += kPanel) {
    const Matrix<T> rows = row_range(c, first, first + kPanel);
    if (first > 0) {
      multiply(Update::kSubtract, lower.block(first, 0, kPanel, first), Shape::kFull, row_range(c, 0, first),
               rows);
    }
    solve_panel(lower.block(first, first, kPanel, kPanel), rows);
  }
  multiply(Update::kSubtract, rows_from(lower, width), Shape::kFull, row_range(c, 0, width),
           rows_from(c, width));
}

// `a` starts at the strip's diagonal, and its pivots count from there.
template <class T>
void factor_strip(const Matrix<T>& a, int64_t* pivots) {
  for (int64_t first = 0; first < a.columns; first += kPanel) {
    const Matrix<T> below = rows_from(a, first);
    const int64_t end = std::min(first + kPanel, a.columns);
    eliminate_panel(below, first, pivots + first);
    for (int64_t j = first; j < end; ++j) pivots[j] += first;
    if (end < a.columns) eliminate(column_range(below, first, end), columns_from(below, end));
  }
}

}  // namespace

template <class T>
int lu_pivots(const Input<T>& a, T factor, T* diagonal, int threads, InspectFactors<T> inspect) {
  const int64_t n = a.rows;
  const bool is_uncut = n * n * int64_t{sizeof(T)} <= kLargestUncutBytes;
  Scratch scratch;
  const Strips<T> strips(scratch, n, n, is_uncut ? n : strip_width(n));
  auto* pivots = scratch.take<int64_t>(n);
  int sign = 1;
  sweep_strips(
      threads, strips.count(),
      [&](int64_t strip) {
        load(a.block(0, strips.first_column(strip), n, strips[strip].columns), factor, strips[strip]);
      },
      [&](int64_t strip, int64_t earlier) {
        const int64_t top = strips.first_column(earlier);
        exchange_rows(rows_from(strips[strip], top), pivots + top, strips.width());
        eliminate(rows_from(strips[earlier], top), rows_from(strips[strip], top));
      },
      [&](int64_t strip) {
        const int64_t top = strips.first_column(strip);
        const Matrix<T> below = rows_from(strips[strip], top);
        factor_strip(below, pivots + top);
        for (int64_t j = 0; j < below.columns; ++j) {
          diagonal[top + j] = below(j, j);
          sign *= pivots[top + j] == j ? 1 : -1;
        }
      });
  for (int64_t strip = 0; strip < strips.count(); ++strip) inspect(strips[strip], strips.first_column(strip));
  return sign;
}

template decltype(lu_pivots<float>) lu_pivots<float>;
template decltype(lu_pivots<double>) lu_pivots<double>;

}  // namespace sheaf::blocked
