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
    Candidates candidates;
    for (int64_t i = 0; i < a_.rows; i += kLanes<V>) {
      const Real row = real(load<V>(kCounting.data())) + number<Real>(i);
      labels_[i / kLanes<V>] = select(row < number<Real>(a_.rows), row, Real(kSpent));
      candidates.offer(load<V>(&a_(i, 0)), load<V>(&a_(i, a_.columns > 1 ? 1 : 0)), labels_[i / kLanes<V>]);
    }
    for (int64_t j = 0; j < a_.columns; ++j) {
      with_constant<kPanel<T>>(a_.columns - j, [&]<int kColumns>(Constant<kColumns>) SHEAF_INLINE_LAMBDA {
        rows[j] = step<kColumns>(&a_(0, j), candidates);
      });
    }
    return a_;
  }

 private:
  static constexpr int kSpent = -1;

  // Each lane's best row, and its first two entries. The next step then need not wait to load them.
  struct Candidates {
    HWY_INLINE Candidates() : entry(0), neighbour(0) {}
    HWY_INLINE void offer(const V& entries, const V& neighbours, const Real& labels) {
      const MaskOf<V> is_better = search.offer(select(labels == Real(kSpent), labels, abs1(entries)), labels);
      entry = select(is_better, entries, entry);
      neighbour = select(is_better, neighbours, neighbour);
    }

    PivotSearch<Real> search;
    V entry, neighbour;
  };

  // One lane of `x`, in every lane.
  template <class X>
  HWY_INLINE static X spread(X x, int64_t lane) {
    SHEAF_UNROLLED_FOR(int part = 0; part < kParts<X>; ++part) {
      RealOf<T> lanes[kLanes<V>];
      store(part_of(x, part), lanes);
      part_of(x, part) = Real(lanes[lane]);
    }
    return x;
  }

  // The lane that has the first of the best rows. If the column is NaN, any row that is left is put there.
  HWY_INLINE int64_t choose_lane(PivotSearch<Real>& search) const {
    const typename Real::Tag tag;
    Real best;
    best.vectors[0] = hn::MaxOfLanes(tag, search.largest.vectors[0]);
    MaskOf<V> is_best = search.largest == best && search.row >= Real(0);
    if (HWY_UNLIKELY(hn::CountTrue(tag, is_best.vectors[0]) != 1)) {
      if (any(is_best)) {
        best.vectors[0] = hn::MinOfLanes(tag, select(is_best, search.row, Real(Limits<T>::max())).vectors[0]);
      } else {
        const RealOf<T>* labels = &lane_of(labels_[0], 0);
        search.row = best = Real(*std::max_element(labels, labels + round_up(a_.rows, kLanes<V>)));
      }
      is_best = search.row == best;
    }
    return static_cast<int64_t>(hn::FindKnownFirstTrue(tag, is_best.vectors[0]));
  }

  // For the column at `first` and the kColumns - 1 after it. Returns the pivot row.
  template <int kColumns>
  HWY_INLINE int64_t step(T* first, Candidates& candidates) const {
    const int64_t stride = a_.column_stride;
    const T* end = first + a_.rows;
    const int64_t lane = choose_lane(candidates.search);
    const V inverse = spread(pivot_inverse(candidates.entry), lane);
    const Real pivot_label = spread(candidates.search.row, lane);
    const auto row = static_cast<int64_t>(hn::GetLane(pivot_label.vectors[0]));
    V u[kColumns];
    SHEAF_UNROLLED_FOR(int c = 1; c < kColumns; ++c)
    u[c] = c == 1 ? spread(candidates.neighbour, lane) : V(first[c * stride + row]);
    candidates.search.row = candidates.search.largest = Real(kSpent);
    Real* labels = labels_;
    for (T* entries = first; entries < end; entries += kLanes<V>, ++labels) {
      const Real label = *labels = select(*labels == pivot_label, Real(kSpent), *labels);
      const MaskOf<V> is_spent = label == Real(kSpent);
      const V column = load<V>(entries);
      const V multipliers = keep_if(!is_spent, column * inverse);
      V updated[kColumns];
      SHEAF_UNROLLED_FOR(int c = 1; c < kColumns; ++c) {
        updated[c] = neg_mul_add(multipliers, u[c], load<V>(entries + c * stride));
        store(updated[c], entries + c * stride);
      }
      if constexpr (kColumns > 1) candidates.offer(updated[1], updated[std::min(2, kColumns - 1)], label);
      store(select(is_spent, column, multipliers), entries);
    }
    return row;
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
