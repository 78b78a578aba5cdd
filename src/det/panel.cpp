// Each step of the elimination is one pass over the rows, which also finds the next pivot.
#include "det/panel.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "blocked/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "det/panel.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"
#include "det/pivots-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// Finds the first largest magnitude as the maximum of integers, without a branch. A key holds the magnitude's
// bits above a countdown of the rows. That displaces the last digits of a double, which a pivot can spare.
template <class T>
class PivotSearch {
 public:
  explicit PivotSearch(int64_t rows) : last_row_(rows - 1), row_bits_(std::bit_ceil<uint64_t>(rows) - 1) {}

  HWY_INLINE void offer(const T& entry, uint64_t rows_below) {
    const uint64_t bits = std::bit_cast<hwy::MakeUnsigned<T>>(entry);
    const uint64_t magnitude = sizeof(T) == sizeof(uint64_t) ? bits << 1 & ~row_bits_ : bits << 33;
    best_ = std::max(best_, magnitude | rows_below);
  }

  // Also starts a new search.
  int64_t take_row() { return last_row_ - static_cast<int64_t>(std::exchange(best_, 0) & row_bits_); }

 private:
  int64_t last_row_;
  uint64_t row_bits_;
  uint64_t best_ = 0;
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

template <class T>
void eliminate_panel(const Matrix<T>& matrix, int64_t first, int64_t* pivots) {
  using Row = PanelRow<T>;
  const Matrix<T> a = matrix;
  const int64_t width = std::min(kPanel, a.columns - first);
  PivotSearch<T> search(a.rows);
  for (int64_t i = 0; i < a.rows; ++i) search.offer(a(i, first), a.rows - 1 - i);
  for (int64_t j = 0; j < width; ++j) {
    pivots[j] = search.take_row();
    const auto inverse = Row::broadcast(sheaf::HWY_NAMESPACE::pivot_inverse(a(pivots[j], first + j)));
    // row * keep - multiplier * u eliminates after column j, and leaves the multiplier in it.
    Row u(&a(pivots[j], first));
    u.multiply(Row::ones_after(j));
    u.subtract(Row::broadcast(1), Row::one_at(j));
    Row keep(T{1});
    keep.subtract(Row::broadcast(1), Row::one_at(j));
    exchange(&a(j, 0), &a(pivots[j], 0), a.columns);

    const int64_t next = std::min(j + 1, kPanel - 1);
    T* entries = &a(j, first);
    for (int64_t rows_below = a.rows - j - 2; rows_below >= 0; --rows_below) {
      entries += a.row_stride;
      Row row(entries);
      row.multiply(keep);
      row.subtract(hn::Mul(Row::broadcast(entries[j]), inverse), u);
      row.store(entries);
      search.offer(entries[next], rows_below);
    }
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
