// The rules of partial pivoting that both families follow.
#if defined(SHEAF_LU_PIVOT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_PIVOT_INL_H
#undef SHEAF_LU_PIVOT_INL_H
#else
#define SHEAF_LU_PIVOT_INL_H
#endif

#include "dense/dense-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {
using namespace dense;
using namespace dense::HWY_NAMESPACE;

// Each column is scaled to this height. That leaves room for products of small entries below, and above for
// 64 steps that each double the entries, or more than double complex ones.
template <class V>
constexpr ScalarOf<V> kHeight = kTwoTo<V, Limits<V>::digits>;
constexpr int64_t kSafeSteps = 64;

// Each lane finds the first entry of largest abs1 among those offered, and keeps `row` if they are NaN.
template <IsRealPack V>
struct PivotSearch {
  HWY_INLINE explicit PivotSearch(const V& row = V(-1)) : row(row), largest(-1) {}

  // Returns the lanes in which this is the pivot so far.
  HWY_INLINE MaskOf<V> offer(const V& size, const V& its_row) {
    const MaskOf<V> is_larger = size > largest;
    row = select(is_larger, its_row, row);
    largest = max(largest, size);
    return is_larger;
  }

  V row, largest;
};

template <Number V>
HWY_INLINE MaskOf<V> is_zero_pivot(const V& pivot) {
  return magnitude(pivot) < RealOf<V>(Limits<V>::min());
}

// It stays finite for a zero pivot, which heads a column of zeros.
template <Number V>
HWY_INLINE V pivot_inverse(const V& pivot) {
  return reciprocal(select(is_zero_pivot(pivot), V(1), pivot));
}

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
