// The lane elimination, unrolled for the smallest orders that have no closed form.
#define SHEAF_FIXED_ORDERS
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lu/lanes/fixed.cpp"
#include <hwy/foreach_target.h>

#include "lu/lanes/elimination-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <IsPack V>
void LaneElimination<V>::factor_unrolled(ColumnScales<V>& scales, const Source& source) {
  this->with_unrolled_tile([&](const Matrix<V>& a, auto /*order*/)
                               SHEAF_INLINE_LAMBDA { factor_strips(a, scales, source); });
}

template <IsPack V>
void LaneElimination<V>::solve_unrolled(const Matrix<V>& b) const {
  this->with_unrolled_tile([&](const Matrix<V>& lu, auto /*order*/) SHEAF_INLINE_LAMBDA {
    for (int64_t j = 0; j < b.columns; ++j) {
      V entries[Factors::kMostUnrolled];
      const Matrix<V> x = {entries, lu.rows, 1, 1, 1};
      const Matrix<V> column = {&b(0, j), lu.rows, 1, b.row_stride, 1};
      copy(column, x);
      this->carry_by_step(lu, 0, lu.rows - 1, x);
      this->substitute_back(lu, x);
      copy(x, column);
    }
  });
}

// A column at a time. Each solved entry is taken from all the later ones at once, so no sum is a chain.
template <IsPack V>
void LaneFactors<V>::invert_unrolled(const Matrix<V>& x, ScalarOf<V> height) const {
  with_unrolled_tile([&]<int kOrder>(const Matrix<V>& tile, Constant<kOrder>) SHEAF_INLINE_LAMBDA {
    Real origins[kOrder];
    V inverses[kOrder];
    SHEAF_FOR (int i = 0; i < kOrder; ++i) origins[i] = rows_.origin(i), inverses[i] = inverses_[i];
    for (int64_t j = 0; j < x.columns; ++j) {
      V entries[kOrder];
      const Matrix<V> column = column_major(entries, kOrder, 1);
      // The compiler would otherwise hoist the loads of the factors, and spill them.
      const Matrix<V> lu = {opaque(tile.data), kOrder, kOrder, tile.row_stride, 1};
      SHEAF_FOR (int i = 0; i < kOrder; ++i) entries[i] = permuted_identity(origins[i], j, height);
      substitute_rows<kOrder, 1>(lu, absent<V>(), column, 0);
      substitute_rows<kOrder, 1>(lu.reversed(), column_major(inverses, kOrder, 1).upside_down(),
                                 column.upside_down(), 0);
      copy(column, Matrix<V>{x.data + j, kOrder, 1, tile.row_stride, 1});
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are those of a template
#define SHEAF_UNROLLED_INVERSE(T, width)                                                                     \
  template void LaneFactors<PackOf<T, width>>::invert_unrolled(const Matrix<PackOf<T, width>>&, ScalarOf<T>) \
      const
// NOLINTEND(bugprone-macro-parentheses)
#if SHEAF_HAS_FIXED_ORDERS
SHEAF_FOR_ELEMENTS(SHEAF_UNROLLED_INVERSE, 1);
#endif
#if SHEAF_BUILDS_PAIRS
SHEAF_FOR_ELEMENTS(SHEAF_UNROLLED_INVERSE, 2);
#endif
#if SHEAF_BUILDS_PAIRS && SHEAF_REGISTERS >= 32
#define SHEAF_UNROLLED(T, unused)                                                                           \
  template void LaneElimination<PackOf<T, 2>>::factor_unrolled(ColumnScales<PackOf<T, 2>>&, const Source&); \
  template void LaneElimination<PackOf<T, 2>>::solve_unrolled(const Matrix<PackOf<T, 2>>&) const
SHEAF_FOR_ELEMENTS(SHEAF_UNROLLED, );
#endif

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
