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
  with_unrolled_tile([&](const Matrix<V>& a) SHEAF_INLINE_LAMBDA { factor_strips(a, scales, source); });
}

template <IsPack V>
void LaneElimination<V>::solve_unrolled(const Matrix<V>& b) const {
  with_unrolled_tile([&](const Matrix<V>& lu) SHEAF_INLINE_LAMBDA {
    for (int64_t j = 0; j < b.columns; ++j) {
      V entries[kMostUnrolled];
      const Matrix<V> x = {entries, lu.rows, 1, 1, 1};
      const Matrix<V> column = {&b(0, j), lu.rows, 1, b.row_stride, 1};
      copy(column, x);
      solve_strip(lu, x);
      copy(x, column);
    }
  });
}

#if SHEAF_BUILDS_PAIRS && SHEAF_REGISTERS >= 32
#define SHEAF_UNROLLED(T, unused)                                                                           \
  template void LaneElimination<PackOf<T, 2>>::factor_unrolled(ColumnScales<PackOf<T, 2>>&, const Source&); \
  template void LaneElimination<PackOf<T, 2>>::solve_unrolled(const Matrix<PackOf<T, 2>>&) const
SHEAF_FOR_ELEMENTS(SHEAF_UNROLLED, );
#endif

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
