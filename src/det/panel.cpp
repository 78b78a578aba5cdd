// Each step of the elimination is one pass over the rows, which also finds the next pivot.
#include "det/panel.h"

#include <algorithm>
#include <bit>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/panel.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"
#include "det/pivots-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// Finds the first largest magnitude without a branch, as the maximum of keys whose last digits count down the
// rows. A pivot can spare those digits: it need only be nearly the largest.
template <class T>
class PivotSearch {
  using Bits = hwy::MakeUnsigned<T>;
  using BitsTag = hn::RebindToUnsigned<PanelTag<T>>;
  using Vector = typename PanelRow<T>::Vector;

 public:
  // For the rows from `first` to the last, in order.
  HWY_INLINE PivotSearch(int64_t first, int64_t rows)
      : last_row_(rows - 1),
        row_bits_(static_cast<Bits>(std::bit_ceil<uint64_t>(rows) - 1)),
        rows_below_(hn::Set(BitsTag(), static_cast<Bits>(last_row_ - first))),
        best_(hn::Zero(PanelTag<T>())) {}

  // Every lane holds the next row's entry.
  HWY_INLINE void offer(Vector entry) {
    const auto magnitude =
        hn::And(hn::BitCast(BitsTag(), entry), hn::Set(BitsTag(), ~Bits{0} >> 1 & ~row_bits_));
    best_ = hn::Max(best_, hn::BitCast(PanelTag<T>(), hn::Or(magnitude, rows_below_)));
    rows_below_ = hn::Sub(rows_below_, hn::Set(BitsTag(), 1));
  }

  HWY_INLINE int64_t row() const {
    return last_row_ - static_cast<int64_t>(hn::GetLane(hn::BitCast(BitsTag(), best_)) & row_bits_);
  }

 private:
  int64_t last_row_;
  Bits row_bits_;
  hn::Vec<BitsTag> rows_below_;
  Vector best_;
};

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
  PivotSearch<T> search(j + 1, panel.rows);
  for (int64_t i = j + 1; i < panel.rows; ++i) {
    T* entries = panel.data + i * panel.row_stride;
    const auto multiplier = hn::Mul(Row::broadcast(entries[j]), Row::broadcast(inverse));
    search.offer(hn::NegMulAdd(multiplier, Row::broadcast(u_next), Row::broadcast(entries[j + 1])));
    Row row(entries);
    row.subtract(multiplier, u);
    row.store(entries);
  }
  return search.row();
}

template <class T>
void eliminate_panel(const Matrix<T>& matrix, int64_t first, int64_t* pivots) {
  using Row = PanelRow<T>;
  const Matrix<T> a = matrix;
  const Matrix<T> panel = column_range(a, first, first + kPanel);
  PivotSearch<T> search(0, a.rows);
  for (int64_t i = 0; i < a.rows; ++i) search.offer(Row::broadcast(panel(i, 0)));
  int64_t pivot = search.row();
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
