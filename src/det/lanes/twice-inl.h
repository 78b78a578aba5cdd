// Laplace's expansion in twice the precision, for a matrix up to 4x4.
#if defined(SHEAF_DET_LANES_TWICE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANES_TWICE_INL_H
#undef SHEAF_DET_LANES_TWICE_INL_H
#else
#define SHEAF_DET_LANES_TWICE_INL_H
#endif

#include <bit>

#include "det/lanes/cofactors-inl.h"
#include "det/lanes/double_word-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::det::HWY_NAMESPACE {

// With kRanged, each part of an entry has its own exponent, so that no scaling of rows or columns leaves the
// range. A determinant that cannot be told from 0 is 0.
template <bool kRanged, IsPack V>
HWY_INLINE Determinant<V> expand_twice(const Matrix<V>& a, const Matrix<V>& exponents) {
  using Real = RealOf<V>;
  using Word = DoubleWord<Real, kRanged>;
  const int n = static_cast<int>(a.rows);
  const auto exponent = [&](int i, int j, int part) SHEAF_INLINE_LAMBDA {
    return kRanged ? part_of(exponents(i, j), part) : Real(0);
  };
  // minors[columns] is that of those columns and as many of the last rows.
  Word minors[1U << kLargestClosedForm][kParts<V>];
  const unsigned all_columns = (1U << n) - 1;
  SHEAF_FOR (unsigned columns = 1; columns <= all_columns; ++columns) {
    const int row = n - std::popcount(columns);
    SHEAF_FOR (int part = 0; part < kParts<V>; ++part) {
      Word& minor = minors[columns][part];
      SHEAF_FOR (int column = 0; column < n; ++column) {
        if ((columns >> column & 1U) == 0) continue;
        const int before = std::popcount(columns & ((1U << column) - 1));
        if (row == n - 1)
          minor.set(part_of(a(row, column), part), Real(0), Real(0), exponent(row, column, part));
        SHEAF_FOR (int own = 0; own < kParts<V>; ++own) {
          if (row == n - 1) continue;
          const Real& entry = part_of(a(row, column), own);
          const bool is_first = before == 0 && own == 0;
          const bool is_negative = (before % 2 == 1) != (own > part);  // as a product of imaginary parts is
          Word term;
          (is_first ? minor : term)
              .set_product(is_negative ? -entry : entry, exponent(row, column, own),
                           minors[columns ^ 1U << column][part ^ own], row == n - 2);
          if (!is_first) minor.add(term);
        }
      }
      if (row < n - 1) minor.carry();
      if (row < n - 1) minor.normalize();
    }
  }

  Determinant<V> result = {V(0), Real(kRanged ? kNoExponent : 0)};
  SHEAF_FOR (int part = 0; part < kParts<V>; ++part) {
    Word& word = minors[all_columns][part];
    const MaskOf<V> is_known = abs(word.high) > word.error * Real(2);
    part_of(result.mantissa, part) = keep_if(is_known, word.high);
    if (!kRanged) continue;
    word.exponent = select(is_known, word.exponent, Real(kNoExponent));
    result.exponent = max(result.exponent, word.exponent);
  }
  for (int part = 0; kRanged && part < kParts<V>; ++part) {
    Real& mantissa = part_of(result.mantissa, part);
    mantissa = times_power_of_two(mantissa, minors[all_columns][part].exponent - result.exponent);
  }
  return {result.mantissa, result.exponent};
}

}  // namespace sheaf::det::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
