// Orders of rows and columns, for both families.
#if defined(SHEAF_DENSE_PERMUTATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_PERMUTATION_INL_H
#undef SHEAF_DENSE_PERMUTATION_INL_H
#else
#define SHEAF_DENSE_PERMUTATION_INL_H
#endif

#include <cstring>
#include <span>

#include "core/sorting_network.h"
#include "dense/dense-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

template <class Index>
HWY_INLINE Index index_of(int64_t i) {
  if constexpr (IsPack<Index>) {
    return number<Index>(i);
  } else {
    return i;
  }
}

// `select` for an IndexOf.
template <class Mask, class Index>
HWY_INLINE Index select_index(const Mask& mask, const Index& yes, const Index& no) {
  if constexpr (IsPack<Index>) {
    return select(mask, yes, no);
  } else {
    return mask ? yes : no;
  }
}

template <class Index>
HWY_INLINE void set_in_order(Index* order, int64_t count) {
  for (int64_t i = 0; i < count; ++i) order[i] = index_of<Index>(i);
}

// Sorts the keys into descending order. Key i then comes from place order[i].
template <IsReal V>
void sort_descending(V* keys, IndexOf<V>* order, int64_t count) {
  set_in_order(order, count);
  for_each_comparator(count, [&](int64_t j, int64_t k) HWY_ATTR {
    const MaskOf<V> rises = keys[j] < keys[k];
    swap_if(rises, keys[j], keys[k]);
    const IndexOf<V> first = order[j];
    order[j] = select_index(rises, order[k], first);
    order[k] = select_index(rises, first, order[k]);
  });
}

// Row i of `ordered` is row order[i] of `plain`. Each direction sets one from the other.
enum class Permute { kIntoOrder, kOutOfOrder };

template <Number V>
HWY_NOINLINE void permute_rows(Permute direction, const IndexOf<V>* order, const Matrix<V>& plain,
                               const Matrix<V>& ordered) {
  for (int64_t i = 0; i < ordered.rows; ++i) {
    const auto move_if = [&](const MaskOf<V>& mask, int64_t k) SHEAF_INLINE_LAMBDA {
      const bool into_order = direction == Permute::kIntoOrder;
      const Matrix<V> from = into_order ? plain.rows_from(k) : ordered.rows_from(i);
      const Matrix<V> to = into_order ? ordered.rows_from(i) : plain.rows_from(k);
      for (int64_t j = 0; j < to.columns; ++j)
        to(0, j) = IsPack<V> ? select(mask, from(0, j), to(0, j)) : from(0, j);
    };
    if constexpr (IsPack<V>) {
      for (int64_t k = 0; k < plain.rows; ++k) move_if(order[i] == index_of<IndexOf<V>>(k), k);
    } else {
      move_if(true, order[i]);
    }
  }
}

// Stores at most kRowsScattered contiguous rows as the rows of `to` from `top` on, and fetches the next as
// many. Column j of a lane's matrix is column sources(lane, j) of `rows`.
template <IsPack V>
HWY_NOINLINE void store_columns_by_lane(const Matrix<V>& rows, const Matrix<int32_t> sources,
                                        const Stack<ElementOf<V>>& to, int64_t top) {
  using Scalar = ScalarOf<V>;
  constexpr int64_t kScalars = kLanes<V> * kParts<V>;
  const int64_t from_stride = rows.row_stride * kScalars;
  const int64_t to_stride = to.row_stride * kParts<V>;
  const int64_t to_step = to.column_stride * kParts<V>;
  const int64_t row_bytes = to.columns * int64_t{sizeof(ElementOf<V>)};
  with_constant<tuning::kRowsScattered>(rows.rows, [&]<int kRows>(Constant<kRows>) SHEAF_INLINE_LAMBDA {
    for (int lane = 0; lane < kLanes<V>; ++lane) {
      const Scalar* first = &lane_of(part_of(*rows.data, 0), lane);
      Scalar* target = parts_at(&to.from(lane)(top, 0));
      if (to_step == kParts<V>) prefetch<Cache::kL2>(target, kRows * row_bytes, kRows * row_bytes);
      for (const int32_t source : std::span(&sources(lane, 0), sources.columns)) {
        const Scalar* from = opaque(first + source * kScalars);
        SHEAF_UNROLLED_FOR(int r = 0; r < kRows; ++r) {
          Scalar parts[kParts<V>];
          SHEAF_UNROLLED_FOR(int part = 0; part < kParts<V>; ++part)
          std::memcpy(parts + part, from + r * from_stride + part * kLanes<V>, sizeof(Scalar));
          std::memcpy(target + r * to_stride, parts, sizeof(parts));
        }
        target = opaque(target + to_step);
      }
    }
  });
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
