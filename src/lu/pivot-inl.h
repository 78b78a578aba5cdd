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

// Finds the first entry of largest abs1 among those offered. If they are NaN, it is still one of them.
template <IsRealPack V>
struct PivotSearch {
  HWY_INLINE explicit PivotSearch(int64_t first_row) : row(number<V>(first_row)), next_(row), largest_(0) {}

  // Returns the lanes in which this is the pivot so far.
  HWY_INLINE MaskOf<V> offer(const V& size) {
    const MaskOf<V> is_larger = size > largest_;
    row = select(is_larger, next_, row);
    largest_ = max(largest_, size);
    next_ = next_ + V(1);
    return is_larger;
  }

  V row;

 private:
  V next_, largest_;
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
