// LU with partial pivoting of a panel of columns. Each step is one pass over the rows, which also finds the
// next pivot.
#include "det/panel.h"

#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/panel.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"
#include "det/pivot_search-inl.h"
#include "det/pivots-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// Every lane searches the same column.
template <class T>
using ColumnSearch = sheaf::HWY_NAMESPACE::PivotSearch<PanelTag<T>>;

template <class T>
HWY_INLINE int64_t found_row(const ColumnSearch<T>& search, int64_t rows) {
  return rows - 1 - static_cast<int64_t>(hn::GetLane(sheaf::HWY_NAMESPACE::bits::of(search.found())));
}

template <class T>
HWY_INLINE void exchange(T* one, T* other, int64_t columns) {
  for (int64_t j = 0; j < columns; j += kPanel) {
    const PanelRow<T> first(one + j);
    PanelRow<T>(other + j).store(one + j);
    first.store(other + j);
  }
}

template <class T>
void exchange_rows(const Matrix<T>& matrix, const int64_t* pivots, int64_t count) {
  const Matrix<T> a = matrix;  // a copy, which the stores cannot alias
  for (int64_t j = 0; j < count; ++j) exchange(&a(j, 0), &a(pivots[j], 0), a.columns);
}

// Subtracts multiples of row j from the rows below, after column j. Returns the pivot row of column j + 1.
template <class T>
HWY_INLINE int64_t eliminate_column(const Matrix<T>& panel, int64_t j, PanelRow<T> u, T u_next, T inverse) {
  using Row = PanelRow<T>;

  u.multiply(Row::ones_after(j));
  ColumnSearch<T> search;
  search.start(panel.rows - j - 1);
  for (int64_t i = j + 1; i < panel.rows; ++i) {
    T* entries = panel.data + i * panel.row_stride;
    const auto multiplier = hn::Mul(Row::broadcast(entries[j]), Row::broadcast(inverse));
    search.offer(hn::NegMulAdd(multiplier, Row::broadcast(u_next), Row::broadcast(entries[j + 1])));
    Row row(entries);
    row.subtract(multiplier, u);
    row.store(entries);
  }
  return found_row<T>(search, panel.rows);
}

template <class T>
void eliminate_panel(const Matrix<T>& matrix, int64_t first, int64_t* pivots) {
  using Row = PanelRow<T>;
  const Matrix<T> a = matrix;
  const Matrix<T> panel = column_range(a, first, first + kPanel);
  ColumnSearch<T> search;
  search.start(a.rows);
  for (int64_t i = 0; i < a.rows; ++i) search.offer(Row::broadcast(panel(i, 0)));
  int64_t pivot = found_row<T>(search, a.rows);
  T inverses[kPanel] = {};
  for (int64_t j = 0; j < panel.columns; ++j) {
    const T* pivot_row = &panel(pivot, 0);
    const Row u(pivot_row);
    const T u_next = pivot_row[std::min(j + 1, kPanel - 1)];
    inverses[j] = sheaf::HWY_NAMESPACE::pivot_inverse(pivot_row[j]);
    pivots[j] = pivot;
    exchange(&a(j, 0), &a(pivot, 0), a.columns);
    if (j + 1 < panel.columns) pivot = eliminate_column(panel, j, u, u_next, inverses[j]);
  }

  // The entries below the diagonal become the multipliers.
  for (int64_t i = 1; i < panel.columns; ++i) {
    for (int64_t j = 0; j < i; ++j) panel(i, j) *= inverses[j];
  }
  const Row factors(inverses);
  for (int64_t i = kPanel; i < a.rows; ++i) {
    Row row(&panel(i, 0));
    row.multiply(factors);
    row.store(&panel(i, 0));
  }
}

template <class T>
void solve_panel(const Matrix<const T>& triangle, const Matrix<T>& right_side) {
  const PanelTag<T> tag;
  const Matrix<const T> lower = triangle;
  const Matrix<T> b = right_side;
  for (int64_t j = 0; j < b.columns; j += PanelRow<T>::kLanes) {
    hn::Vec<PanelTag<T>> x[kPanel];
#pragma GCC unroll 8
    for (int64_t i = 0; i < kPanel; ++i) {
      T* entries = b.data + i * b.row_stride + j;
      const T* multipliers = lower.data + i * lower.row_stride;
      x[i] = hn::LoadU(tag, entries);
#pragma GCC unroll 8
      for (int64_t k = 0; k < i; ++k) x[i] = hn::NegMulAdd(hn::Set(tag, multipliers[k]), x[k], x[i]);
      hn::StoreU(x[i], tag, entries);
    }
  }
}

SHEAF_NAME_INSTANCES(eliminate_panel);
SHEAF_NAME_INSTANCES(exchange_rows);
SHEAF_NAME_INSTANCES(solve_panel);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, eliminate_panel, (const Matrix<T>& a, int64_t first, int64_t* pivots),
               (a, first, pivots));
SHEAF_DISPATCH(void, exchange_rows, (const Matrix<T>& a, const int64_t* pivots, int64_t count),
               (a, pivots, count));
SHEAF_DISPATCH(void, solve_panel, (const Input<T>& lower, const Matrix<T>& b), (lower, b));

}  // namespace sheaf::blocked
#endif
