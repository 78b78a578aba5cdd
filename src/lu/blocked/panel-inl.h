// Partial pivoting in a panel of at most kPanel columns, with vectors down the columns.
//
// Rows stay where they are meanwhile: each has a label, its number, which it loses on becoming a pivot row. A
// step is one pass over the labelled rows, which also finds the next pivot.
#if defined(SHEAF_LU_BLOCKED_PANEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_BLOCKED_PANEL_INL_H
#undef SHEAF_LU_BLOCKED_PANEL_INL_H
#else
#define SHEAF_LU_BLOCKED_PANEL_INL_H
#endif

#include <algorithm>
#include <array>

#include "lu/pivot-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPlain T>
class PanelElimination {
  using V = PackOf<T>;
  using Real = RealOf<V>;

 public:
  PanelElimination(Scratch& scratch, const Matrix<T>& panel)
      : a_(take_padded<T>(scratch, panel.columns, panel.rows).transposed()),
        labels_(scratch.take<Real>(ceil_div(panel.rows, kLanes<V>))) {
    copy_to_columns<T>(panel, a_);
  }

  // Sets each step's pivot row, and leaves L and U in rows that are not yet exchanged.
  Matrix<T> eliminate(int64_t* rows) {
    static constexpr auto kCounting = [] {
      std::array<T, kLanes<V>> numbers{};
      for (int lane = 0; lane < kLanes<V>; ++lane) numbers[lane] = T(lane);
      return numbers;
    }();
    PivotSearch<Real> search;
    for (int64_t i = 0; i < a_.rows; i += kLanes<V>) {
      const Real row = real(load<V>(kCounting.data())) + number<Real>(i);
      offer(search, load<V>(&a_(i, 0)),
            labels_[i / kLanes<V>] = select(row < number<Real>(a_.rows), row, Real(kSpent)));
    }
    for (int64_t j = 0; j < a_.columns; ++j) {
      rows[j] = found_row(search);
      with_constant<kPanel<T>>(a_.columns - j, [&]<int kColumns>(Constant<kColumns>) SHEAF_INLINE_LAMBDA {
        search = step<kColumns>(j, rows[j]);
      });
    }
    return a_;
  }

 private:
  static constexpr int kSpent = -1;

  HWY_INLINE static void offer(PivotSearch<Real>& search, const V& entries, const Real& labels) {
    search.offer(select(labels == Real(kSpent), labels, abs1(entries)), labels);
  }

  // The first of the lanes' best. If the column is NaN, any row that is left.
  HWY_INLINE int64_t found_row(const PivotSearch<Real>& search) const {
    const typename Real::Tag tag;
    Real best;
    best.vectors[0] = hn::MaxOfLanes(tag, search.largest.vectors[0]);
    const Real rows = select(search.largest == best, search.row, Real(Limits<T>::max()));
    const RealOf<T> first = hn::GetLane(hn::MinOfLanes(tag, rows.vectors[0]));
    if (HWY_LIKELY(first >= 0 && first < Limits<T>::max())) return static_cast<int64_t>(first);
    const RealOf<T>* labels = &lane_of(labels_[0], 0);
    return static_cast<int64_t>(*std::max_element(labels, labels + round_up(a_.rows, kLanes<V>)));
  }

  // For column j and the kColumns - 1 after it.
  template <int kColumns>
  HWY_INLINE PivotSearch<Real> step(int64_t j, int64_t pivot_row) const {
    const Matrix<T> a = a_.columns_from(j);
    const V inverse(pivot_inverse(a.data[pivot_row]));
    const Real pivot_label = number<Real>(pivot_row);
    V u[kColumns];
    SHEAF_UNROLLED_FOR(int c = 1; c < kColumns; ++c) u[c] = V(a.data[c * a.column_stride + pivot_row]);
    PivotSearch<Real> search;
    Real* labels = labels_;
    for (T* entries = a.data; entries < a.data + a.rows; entries += kLanes<V>, ++labels) {
      const Real label = *labels = select(*labels == pivot_label, Real(kSpent), *labels);
      const MaskOf<V> is_spent = label == Real(kSpent);
      const V column = load<V>(entries);
      const V multipliers = keep_if(!is_spent, column * inverse);
      SHEAF_UNROLLED_FOR(int c = 1; c < kColumns; ++c) {
        const V updated = neg_mul_add(multipliers, u[c], load<V>(entries + c * a.column_stride));
        store(updated, entries + c * a.column_stride);
        if (c == 1) offer(search, updated, label);
      }
      store(select(is_spent, column, multipliers), entries);
    }
    return search;
  }

  Matrix<T> a_;
  Real* labels_;
};

// Factors the panel but for its exchanges: step j must then exchange rows j and rows[j].
template <IsPlain T>
void eliminate_panel(const Matrix<T>& panel, int64_t* rows) {
  Scratch scratch;
  copy<T>(PanelElimination<T>(scratch, panel).eliminate(rows), panel);
  for (int64_t j = 0; j < panel.columns; ++j) {
    while (rows[j] < j) rows[j] = rows[rows[j]];  // an earlier exchange has moved it
  }
}

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
