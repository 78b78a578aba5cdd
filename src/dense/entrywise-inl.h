// The verbs that visit each entry of a matrix once, for both families. A matrix of plain numbers has one
// stride of 1, and the compiler vectorises along it.
#if defined(SHEAF_DENSE_ENTRYWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_ENTRYWISE_INL_H
#undef SHEAF_DENSE_ENTRYWISE_INL_H
#else
#define SHEAF_DENSE_ENTRYWISE_INL_H
#endif

#include <algorithm>

#include "dense/storage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

// Calls `visit(a(i, j), i, j)` for each entry, in the order of memory.
template <class V, class Visit>
HWY_INLINE void for_each_entry(const Matrix<V> a, const Visit& visit) {
  constexpr bool kIsPack = IsPack<std::remove_const_t<V>>;
  if (kIsPack || (a.row_stride == 1 && (a.column_stride != 1 || a.rows > a.columns))) {
    SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
      V* column = a.data + j * a.column_stride;
      SHEAF_FOR (int64_t i = 0; i < a.rows; ++i) visit(column[i * (kIsPack ? a.row_stride : 1)], i, j);
    }
  } else {
    for (int64_t i = 0; i < a.rows; ++i) {
      V* row = a.data + i * a.row_stride;
      for (int64_t j = 0; j < a.columns; ++j) visit(row[j], i, j);
    }
  }
}

template <Number V>
SHEAF_INLINE_IF_FIXED void fill(const Matrix<V>& a, const V& given) {
  const V value = given;
  if constexpr (IsPlain<V>) {  // the compiler's own vectors cost a short line more than they spare
    using Line = PackOf<V>;
    const Matrix<V> lines = a.column_stride == 1 ? a : a.transposed();
    if (lines.columns >= kLanes<Line>) {
      for (int64_t i = 0; i < lines.rows; ++i) {
        V* line = lines.data + i * lines.row_stride;
        for (int64_t j = 0; j < lines.columns - kLanes<Line>; j += kLanes<Line>) store(Line(value), line + j);
        store(Line(value), line + lines.columns - kLanes<Line>);
      }
      return;
    }
  }
  for_each_entry(a, [&](V& x, int64_t /*i*/, int64_t /*j*/) SHEAF_INLINE_LAMBDA { x = value; });
}

// The identity's columns from `first` on, or NaN throughout where `mark` is.
template <Number V>
SHEAF_INLINE_IF_FIXED void set_identity(const Matrix<V>& a, const RealOf<V>& mark = RealOf<V>(0),
                                        int64_t first = 0) {
  fill(a, from_parts<V>(mark, mark));
  const int64_t ones = std::min(a.columns, a.rows - first);
  SHEAF_FOR (int64_t j = 0; j < ones; ++j) a(first + j, j) = from_parts<V>(mark + RealOf<V>(1), mark);
}

template <Number V>
SHEAF_INLINE_IF_FIXED void conjugate([[maybe_unused]] const Matrix<V>& a) {
  if constexpr (IsComplex<V>)
    for_each_entry(a, [](V& x, int64_t /*i*/, int64_t /*j*/) SHEAF_INLINE_LAMBDA { x = conj(x); });
}

// Adds +0, or the NaN of a `mark`. That also turns -0 into +0, the one trace that a neighbour's longer
// iteration could leave in a lane.
template <Number V>
SHEAF_INLINE_IF_FIXED void clear_negative_zeros(const Matrix<V>& a, const RealOf<V>& mark = RealOf<V>(0)) {
  const RealOf<V> added = mark;
  for_each_entry(a, [&](V& x, int64_t /*i*/, int64_t /*j*/) SHEAF_INLINE_LAMBDA { x = marked(x, added); });
}

// A real factor for each column, or one for all.
template <class R>
struct Factors {
  HWY_INLINE Factors(const R* each, int64_t step = 1) : each(each), step(step) {}
  HWY_INLINE static Factors all(const R& factor) { return {&factor, 0}; }

  HWY_INLINE const R& operator[](int64_t j) const { return each[j * step]; }
  HWY_INLINE Factors from(int64_t j) const { return {each + j * step, step}; }

  const R* each;
  int64_t step;
};

template <Number V>
using FactorsOf = Factors<RealOf<V>>;

template <class R>
inline constexpr R kOne = 1;
template <IsPlain T>
HWY_INLINE FactorsOf<T> unit_factors() {
  return FactorsOf<T>::all(kOne<RealOf<T>>);
}

template <Number V>
SHEAF_INLINE_IF_FIXED void scale_columns(const Matrix<V>& a, const FactorsOf<V> factors) {
  if constexpr (IsPack<V>) {
    SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
      const RealOf<V> factor = factors[j];  // NOLINT(performance-unnecessary-copy-initialization): may alias
      for_each_entry(a.column(j),
                     [&](V& x, int64_t /*i*/, int64_t /*j*/) SHEAF_INLINE_LAMBDA { x = x * factor; });
    }
  } else {
    for_each_entry(a, [=](V& x, int64_t /*i*/, int64_t j) SHEAF_INLINE_LAMBDA { x = x * factors[j]; });
  }
}

// Multiplies entry (i, j) by 2^(rows[i] + columns[j]), with no overflow or underflow on the way.
template <Number V>
HWY_NOINLINE void scale_by_exponents(const Matrix<V>& a, const RealOf<V>* HWY_RESTRICT rows,
                                     const RealOf<V>* HWY_RESTRICT columns) {
  if constexpr (IsPack<V> && !kIsAvx512) {  // where times_power_of_two is not one instruction
    const auto reach = [](const RealOf<V>* exponents, int64_t count) SHEAF_INLINE_LAMBDA {
      RealOf<V> largest(0);
      for (int64_t k = 0; k < count; ++k) largest = larger(largest, abs(exponents[k]));
      return largest;
    };
    if (all(reach(rows, a.rows) + reach(columns, a.columns) < RealOf<V>(kExponentBias<V>))) {
      return for_each_entry(a, [=](V& x, int64_t i, int64_t j)
                                   SHEAF_INLINE_LAMBDA { x = x * power_of_two(rows[i] + columns[j]); });
    }
  }
  int64_t done = 0;
  if constexpr (std::floating_point<V>) {  // which the compiler would not vectorise
    using Line = Pack<V>;
    done = a.column_stride == 1 ? round_down(a.columns, kLanes<Line>) : 0;
    for (int64_t i = 0; i < a.rows && done > 0; ++i) {
      V* row = &a(i, 0);
      for (int64_t j = 0; j < done; j += kLanes<Line>)
        store(times_power_of_two(load<Line>(row + j), Line(rows[i]) + load<Line>(columns + j)), row + j);
    }
  }
  for_each_entry(a.columns_from(done), [=](V& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
    x = times_power_of_two(x, rows[i] + columns[done + j]);
  });
}

// Of a column once its rows are scaled by these exponents, or 0 for a column of zeros.
template <Number V>
HWY_INLINE RealOf<V> largest_exponent(const Matrix<V>& column, const RealOf<V>* rows) {
  using Real = RealOf<V>;
  Real largest(-Limits<V>::infinity());
  for (int64_t i = 0; i < column.rows; ++i) {
    const Real size = magnitude(column(i, 0));
    largest = select(size == Real(0), largest, max(largest, exponent_of(size) + rows[i]));
  }
  return select(largest == Real(-Limits<V>::infinity()), Real(0), largest);
}

// The `larger` of all the magnitudes.
template <class V>
SHEAF_INLINE_IF_FIXED auto largest_in(const Matrix<V>& a) {
  RealOf<std::remove_const_t<V>> largest(0);
  for_each_entry(a, [&](V& x, int64_t /*i*/, int64_t /*j*/)
                        SHEAF_INLINE_LAMBDA { largest = larger(largest, magnitude(x)); });
  return largest;
}

// The sum of the squared moduli in a column. Plain numbers take several partial sums, which
// vectorise and gather less rounding.
template <Number V>
HWY_INLINE RealOf<V> squares_in(const Matrix<V>& column) {
  using Real = RealOf<V>;
  if constexpr (IsPack<V>) {
    if (column.rows == 0) return Real(0);
    Real sum = abs2(column(0, 0));
    SHEAF_FOR (int64_t i = 1; i < column.rows; ++i) sum = add_abs2(column(i, 0), sum);
    return sum;
  } else {
    using Line = PackOf<V, 2>;
    RealOf<Line> sums(0);
    int64_t i = 0;
    for (; column.row_stride == 1 && i + kLanes<Line> <= column.rows; i += kLanes<Line>)
      sums = add_abs2(load<Line>(&column(i, 0)), sums);
    Real sum = i > 0 ? sum_of_lanes(sums) : 0;
    for (; i < column.rows; ++i) sum = add_abs2(column(i, 0), sum);
    return sum;
  }
}

// squares[j] += the sum of the squared moduli in column j.
template <Number V>
HWY_INLINE void add_column_squares(const Matrix<V>& a, RealOf<V>* HWY_RESTRICT squares) {
  if (IsPack<V> || a.row_stride == 1) {
    for (int64_t j = 0; j < a.columns; ++j) squares[j] = squares[j] + squares_in(a.column(j));
  } else {
    for_each_entry(
        a, [=](V& x, int64_t /*i*/, int64_t j) SHEAF_INLINE_LAMBDA { squares[j] = add_abs2(x, squares[j]); });
  }
}

// The norm of a column, given its sum of squares, which is taken again if it may have underflowed.
template <Number V>
HWY_INLINE RealOf<V> norm_from(const RealOf<V>& squares, const Matrix<V>& column) {
  using Real = RealOf<V>;
  const MaskOf<V> is_tiny = squares < Real(kTinySquare<V>);
  if (HWY_LIKELY(!any(is_tiny))) return sqrt(squares);
  const Real largest = largest_in(column);
  const Scale<Real> scale(largest);
  Real sum(0);
  if (any(is_tiny && largest > Real(0))) {
    for (int64_t i = 0; i < column.rows; ++i) sum = add_abs2(column(i, 0) * scale.down, sum);
  }
  return select(is_tiny, sqrt(sum) * scale.up, sqrt(squares));
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
