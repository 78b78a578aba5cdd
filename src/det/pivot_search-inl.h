// Finds the first entry of largest magnitude in a column, without a branch.
#if defined(SHEAF_DET_PIVOT_SEARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_PIVOT_SEARCH_INL_H
#undef SHEAF_DET_PIVOT_SEARCH_INL_H
#else
#define SHEAF_DET_PIVOT_SEARCH_INL_H
#endif

#include <cstdint>

#include "simd/exponent-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Each lane of `Tag` searches a column of its own. A row's label holds, as bits, the count of rows below it.
template <class Tag>
class PivotSearch {
  using Vector = hn::Vec<Tag>;
  using Bits = hwy::MakeUnsigned<hn::TFromD<Tag>>;

 public:
  HWY_INLINE static Vector label(int64_t rows_below) {
    return hn::BitCast(Tag(), hn::Set(hn::RebindToUnsigned<Tag>(), static_cast<Bits>(rows_below)));
  }

  // The last `rows` rows will be offered, in order.
  HWY_INLINE void start(int64_t rows) {
    found_ = next_ = label(rows - 1);
    largest_ = hn::Zero(Tag());
  }

  HWY_INLINE void offer(Vector entry) {
    found_ = hn::IfThenElse(hn::Gt(hn::Abs(entry), largest_), next_, found_);
    largest_ = hn::Max(largest_, hn::Abs(entry));
    next_ = bits::subtract(next_, label(1));
  }

  HWY_INLINE Vector next() const { return next_; }
  // The label of one of the rows, even if some are NaN.
  HWY_INLINE Vector found() const { return found_; }

 private:
  Vector next_, found_, largest_;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
