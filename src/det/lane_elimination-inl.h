// Gaussian elimination with partial pivoting and one matrix a lane.
//
// A step moves the row u with the largest head to the top, and takes (a[i][0] / u[0]) u from each other row.
// It leaves U, and the multipliers of L in the places that they had at that step.
//
// Each lane has its own pivot row. That row is gathered into registers, and the head row takes its place by
// a masked exclusive or, which leaves the multiply-add units to the update.
#if defined(SHEAF_DET_LANE_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_ELIMINATION_INL_H
#undef SHEAF_DET_LANE_ELIMINATION_INL_H
#else
#define SHEAF_DET_LANE_ELIMINATION_INL_H
#endif

#include <algorithm>

#include "det/pivot_search-inl.h"
#include "det/pivots-inl.h"
#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Lane l comes from sources[l % kCount][offset]. These blends need no masks.
template <int kCount, IsPack V>
HWY_INLINE hn::Vec<typename V::Tag> one_lane_from_each(const V* const* sources, int64_t offset) {
  if constexpr (kCount == 1) {
    return sources[0][offset].way[0];
  } else {
    const typename V::Tag tag;
    const auto even = one_lane_from_each<kCount / 2>(sources, offset);
    const auto odd = one_lane_from_each<kCount / 2>(sources + kCount / 2, offset);
    constexpr size_t kBytes = kCount / 2 * sizeof(ScalarOf<V>);
    if constexpr (kBytes == 32) {
      return ConcatUpperLower(tag, odd, even);
    } else if constexpr (kBytes == 16) {
      return OddEvenBlocks(odd, even);
    } else {
      const hn::Repartition<hwy::FloatFromSize<kBytes>, decltype(tag)> groups;
      return hn::BitCast(tag, OddEven(hn::BitCast(groups, odd), hn::BitCast(groups, even)));
    }
  }
}

// Whether the pivot rows are gathered by a visit to every row, or to each lane's own.
enum class Gather { kByRow, kByLane };

// The row of `a` that each lane's search has found.
template <IsPack V, Gather kGather>
class PivotRow {
  using Tag = typename V::Tag;
  using Search = PivotSearch<Tag>;

 public:
  HWY_INLINE PivotRow(Matrix<V> a, const Search& search) : a_(a), label_(search.found()) {
    if (kGather == Gather::kByRow) return;
    hwy::MakeUnsigned<ScalarOf<V>> below[kLanes<V>];
    hn::StoreU(bits::of(label_), hn::RebindToUnsigned<Tag>(), below);
    HWY_UNROLL(16)
    for (int lane = 0; lane < kLanes<V>; ++lane) rows_[lane] = &a(a.rows - 1 - below[lane], 0);
  }

  HWY_INLINE MaskOf<V> has_label(hn::Vec<Tag> label) const { return {hn::Eq(label_, label)}; }
  HWY_INLINE MaskOf<V> is_head() const { return has_label(Search::label(a_.rows - 1)); }

  // Its entries from column j on.
  template <int kColumns>
  HWY_INLINE void gather(int64_t j, V (&entries)[kColumns]) const {
    if constexpr (kGather == Gather::kByLane) {
      HWY_UNROLL(8)
      for (int c = 0; c < kColumns; ++c)
        entries[c].way[0] = one_lane_from_each<kLanes<V>>(rows_, (j + c) * a_.column_stride);
    } else {
      HWY_UNROLL(8)
      for (int c = 0; c < kColumns; ++c) entries[c] = a_(0, j + c);
      auto label = hn::Zero(Tag());
      SHEAF_FOR (int64_t i = a_.rows - 1; i > 0; --i) {
        const MaskOf<V> found = has_label(label);
        HWY_UNROLL(8)
        for (int c = 0; c < kColumns; ++c) entries[c] = select(found, a_(i, j + c), entries[c]);
        label = bits::add(label, Search::label(1));
      }
    }
  }

 private:
  Matrix<V> a_;
  hn::Vec<Tag> label_;
  const V* rows_[kLanes<V>];
};

// The steps of one tile, each in groups of kGroup columns.
template <IsPack V, Gather kGather, int kGroup>
class Elimination {
  static_assert(Traits<V>::kWays == 1);

 public:
  // `is_pivot` is room for a mask for each row.
  HWY_INLINE Elimination(Matrix<V> a, MaskOf<V>* is_pivot) : is_pivot_(is_pivot) {
    search_.start(a.rows);
    SHEAF_FOR (int64_t i = 0; i < a.rows; ++i) search_.offer(a(i, 0).way[0]);
  }

  // `a` is what the steps so far have left. Returns p such that det A is p times the determinant of what this
  // step leaves beyond row and column 0.
  HWY_INLINE V step(Matrix<V> a) {
    const PivotRow<V, kGather> pivot_row(a, search_);
    const int64_t leading = (a.columns - 2) % kGroup + 2;
    const V pivot = update_leading<kGroup + 1>(a, pivot_row, leading);
    SHEAF_FOR (int64_t j = leading; j < a.columns; j += kGroup) update<kGroup, false>(a, pivot_row, j);
    return bit_xor(pivot, keep_if(!pivot_row.is_head(), V(-0.0)));
  }

 private:
  template <int kMost>
  HWY_INLINE V update_leading(Matrix<V> a, const PivotRow<V, kGather>& pivot_row, int64_t columns) {
    if constexpr (kMost > 2) {
      if (columns < kMost) return update_leading<kMost - 1>(a, pivot_row, columns);
    }
    return update<kMost, true>(a, pivot_row, 0);
  }

  // Exchanges and eliminates in kColumns columns from j on, and returns the pivot row's entry in the first.
  // The group that kLeads turns column 0 into the multipliers instead, and seeks the next pivot.
  template <int kColumns, bool kLeads>
  HWY_INLINE V update(Matrix<V> a, const PivotRow<V, kGather>& pivot_row, int64_t j) {
    V u[kColumns];
    V u_to_head[kColumns];
    pivot_row.gather(j, u);
    HWY_UNROLL(8)
    for (int c = 0; c < kColumns; ++c) {
      u_to_head[c] = bit_xor(u[c], a(0, j + c));
      a(0, j + c) = u[c];
    }
    const V inverse = pivot_inverse(u[0]);
    if (kLeads) search_.start(a.rows - 1);
    SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) {
      const MaskOf<V> exchanged = kLeads ? pivot_row.has_label(search_.next()) : is_pivot_[i];
      V multiplier = a(i, 0);
      if (kLeads) {
        is_pivot_[i] = exchanged;
        a(i, 0) = multiplier = bit_xor(multiplier, keep_if(exchanged, u_to_head[0])) * inverse;
      }
      HWY_UNROLL(8)
      for (int c = kLeads ? 1 : 0; c < kColumns; ++c) {
        const V entry = neg_mul_add(multiplier, u[c], bit_xor(a(i, j + c), keep_if(exchanged, u_to_head[c])));
        a(i, j + c) = entry;
        if (kLeads && c == 1) search_.offer(entry.way[0]);
      }
    }
    return u[0];
  }

  PivotSearch<typename V::Tag> search_;
  MaskOf<V>* is_pivot_;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
