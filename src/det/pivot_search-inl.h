// Finds the first largest magnitude in a column without a branch, as the maximum of keys whose last digits
// count down the rows. A pivot can spare those digits: it need only be nearly the largest.
#if defined(SHEAF_DET_PIVOT_SEARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_PIVOT_SEARCH_INL_H
#undef SHEAF_DET_PIVOT_SEARCH_INL_H
#else
#define SHEAF_DET_PIVOT_SEARCH_INL_H
#endif

#include <bit>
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
  // For columns of at most `height` rows.
  HWY_INLINE explicit PivotSearch(int64_t height)
      : label_digits_(label(static_cast<int64_t>(std::bit_ceil<uint64_t>(height)) - 1)),
        magnitude_digits_(hn::AndNot(label_digits_, label(static_cast<int64_t>(~Bits{0} >> 1)))) {}

  HWY_INLINE static Vector label(int64_t rows_below) {
    return hn::BitCast(Tag(), hn::Set(hn::RebindToUnsigned<Tag>(), static_cast<Bits>(rows_below)));
  }

  // The last `rows` rows will be offered, in order.
  HWY_INLINE void start(int64_t rows) {
    next_ = label(rows - 1);
    best_ = hn::Zero(Tag());
  }

  HWY_INLINE void offer(Vector entry) {
    best_ = hn::Max(best_, hn::Or(hn::And(entry, magnitude_digits_), next_));
    next_ = bits::subtract(next_, label(1));
  }

  HWY_INLINE Vector next() const { return next_; }
  HWY_INLINE Vector found() const { return hn::And(best_, label_digits_); }

 private:
  Vector label_digits_, magnitude_digits_;
  Vector next_, best_;
};

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
