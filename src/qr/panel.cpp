// Step j needs only the dot products of column j's tail with every column: its own gives the reflector, and
// the others give w = tau vᵀA. One pass over the rows subtracts v w and sums the next step's dot products.
#include "qr/panel.h"

#include "blocked/householder.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/panel.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// Totals what `add_row(row, sum)` adds for the rows from `first` on. Several sums hide the latency.
template <class T, class AddRow>
HWY_INLINE void sum_rows(const Matrix<T>& panel, int64_t first, T* total, const AddRow& add_row) {
  constexpr int kSums = PanelRow<T>::kVectors == 1 ? 4 : 2;
  PanelRow<T> sums[kSums] = {};
  T* row = panel.data + first * panel.row_stride;
  int64_t left = panel.rows - first;
  for (; left >= kSums; left -= kSums) {
    for (int k = 0; k < kSums; ++k, row += panel.row_stride) add_row(row, sums[k]);
  }
  for (; left > 0; --left, row += panel.row_stride) add_row(row, sums[0]);
  for (int k = 1; k < kSums; ++k) sums[0].add(PanelRow<T>::broadcast(1), sums[k]);
  sums[0].store(total);
}

template <class T>
void dot_tail(const Matrix<T>& panel, int64_t j, T* dots) {
  sum_rows(panel, j + 1, dots, [j](T* row, PanelRow<T>& sum) HWY_ATTR {
    sum.add(PanelRow<T>::broadcast(row[j]), PanelRow<T>(row));
  });
}

// Applies reflector j to the columns after it, and replaces `dots` by those of column j + 1.
template <class T>
HWY_INLINE void reflect_rest(const Matrix<T>& panel, int64_t j, const Householder<T>& reflector, T* dots) {
  using Row = PanelRow<T>;
  Row top(&panel(j, 0));
  Row w(dots);
  w.add(Row::broadcast(reflector.head), top);
  w.multiply(Row::ones_after(j));
  w.multiply(Row(reflector.tau));
  top.subtract(Row::broadcast(reflector.head), w);
  top.store(&panel(j, 0));

  T entries_of_w[kPanel];
  w.store(entries_of_w);
  const auto w_next = Row::broadcast(entries_of_w[j + 1]);
  const auto update = [&](T* entries, Row& sum) HWY_ATTR {
    const auto v = Row::broadcast(entries[j]);
    const auto next = hn::NegMulAdd(v, w_next, Row::broadcast(entries[j + 1]));  // the bits that are stored
    Row row(entries);
    row.subtract(v, w);
    row.store(entries);
    sum.add(next, row);
  };
  Row not_in_the_tail;
  update(&panel(j + 1, 0), not_in_the_tail);
  sum_rows(panel, j + 2, dots, update);
}

template <class T>
void reflect_panel(const Matrix<T>& columns, T* heads, T* taus) {
  const Matrix<T> panel = columns;  // a copy, which the stores cannot alias
  T dots[kPanel];
  dot_tail(panel, 0, dots);
  for (int64_t j = 0; j < panel.columns; ++j) {
    const T boost = Householder<T>::boost(panel(j, j), dots[j]);
    if (boost != 1) {
      for (int64_t i = j; i < panel.rows; ++i) panel(i, j) *= boost;
      dot_tail(panel, j, dots);
    }
    const Householder<T> reflector(panel(j, j), dots[j]);
    if (j + 1 < panel.columns) reflect_rest(panel, j, reflector, dots);
    panel(j, j) = reflector.beta / boost;
    heads[j] = reflector.head;
    taus[j] = reflector.tau;
  }
}

SHEAF_NAME_INSTANCES(reflect_panel);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, reflect_panel, (const Matrix<T>& panel, T* heads, T* taus), (panel, heads, taus));

}  // namespace sheaf::blocked
#endif
