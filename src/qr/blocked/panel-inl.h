// Householder QR of one padded panel, with vectors along its rows.
//
// Step j needs only the dot products of column j's tail with every column: its own gives the reflector, and
// the others give w = conj(tau) vᴴ A. One pass over the rows subtracts v w and sums the next step's.
#if defined(SHEAF_QR_BLOCKED_PANEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_BLOCKED_PANEL_INL_H
#undef SHEAF_QR_BLOCKED_PANEL_INL_H
#else
#define SHEAF_QR_BLOCKED_PANEL_INL_H
#endif

#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Totals what `add_row(row, sum)` adds for the rows from `first` on. Several sums hide the latency.
template <class T, class AddRow>
HWY_INLINE void sum_rows(const Matrix<T>& panel, int64_t first, T* total, const AddRow& add_row) {
  using Row = PanelRow<T>;
  constexpr int kSums = std::max(4 / Traits<Row>::kVectors / kParts<T>, 1);
  Row sums[kSums];
  SHEAF_UNROLLED_FOR(int k = 0; k < kSums; ++k) sums[k] = Row(0);
  T* row = panel.data + first * panel.row_stride;
  int64_t left = panel.rows - first;
  for (; left >= kSums; left -= kSums) {
    SHEAF_UNROLLED_FOR(int k = 0; k < kSums; ++k, row += panel.row_stride) add_row(row, sums[k]);
  }
  for (; left > 0; --left, row += panel.row_stride) add_row(row, sums[0]);
  SHEAF_UNROLLED_FOR(int k = 1; k < kSums; ++k) sums[0] = sums[0] + sums[k];
  store(sums[0], total);
}

template <class T>
HWY_NOINLINE RealOf<T> dot_tail(const Matrix<T> panel, int64_t j, T* dots) {
  using Row = PanelRow<T>;
  sum_rows(panel, j + 1, dots, [j](T* row, Row& sum) SHEAF_INLINE_LAMBDA {
    sum = conj_mul_add(Row(row[j]), load<Row>(row), sum);
  });
  return real(dots[j]);
}

// Applies reflector j to the columns after it, and replaces `dots` by those of column j + 1.
template <class T>
HWY_INLINE void reflect_rest(const Matrix<T>& panel, int64_t j, const Householder<T>& reflector, T* dots) {
  using Row = PanelRow<T>;
  const Row top = load<Row>(&panel(j, 0));
  const Row w =
      conj_mul_add(Row(reflector.head), top, load<Row>(dots)) * ones_after<T>(j) * Row(conj(reflector.tau));
  store(neg_mul_add(Row(reflector.head), w, top), &panel(j, 0));

  T entries_of_w[kPanel<T>];
  store(w, entries_of_w);
  const Row w_next(entries_of_w[j + 1]);
  const auto update = [&](T* entries, Row& sum) SHEAF_INLINE_LAMBDA {
    const Row v(entries[j]);
    const Row next = neg_mul_add(v, w_next, Row(entries[j + 1]));  // the bits that are stored
    const Row row = neg_mul_add(v, w, load<Row>(entries));
    store(row, entries);
    sum = conj_mul_add(next, row, sum);
  };
  Row not_in_the_tail(0);
  update(&panel(j + 1, 0), not_in_the_tail);
  sum_rows(panel, j + 2, dots, update);
}

// For at most kPanel columns, and no fewer rows. Leaves the reflectors' whole vectors, with zeros above them,
// and moves R to `r`, which is padded.
template <class T>
void reflect_panel(const Matrix<T> panel, const Matrix<T>& r, T* taus) {
  using Row = PanelRow<T>;
  T dots[kPanel<T>];
  Householder<T> reflectors[kPanel<T>];
  dot_tail(panel, 0, dots);
  for (int64_t j = 0; j < panel.columns; ++j) {
    reflectors[j] = make_householder(panel.column(j).rows_from(j), real(dots[j]),
                                     [&]() HWY_ATTR { return dot_tail(panel, j, dots); });
    if (j + 1 < panel.columns) reflect_rest(panel, j, reflectors[j], dots);
  }
  for (int64_t j = 0; j < panel.columns; ++j) {
    const Row row = load<Row>(&panel(j, 0));
    const MaskOf<Row> is_before = ones_after<T>(j - 1) == RealOf<Row>(0);
    const MaskOf<Row> is_after = ones_after<T>(j) > RealOf<Row>(0);
    store(select(is_after, row, keep_if(!is_before, Row(reflectors[j].beta))), &r(j, 0));
    store(select(is_before, row, keep_if(!is_after, Row(reflectors[j].head))), &panel(j, 0));
    taus[j] = reflectors[j].tau;
  }
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
