// The verbs of both families under one set of names, so that what stands on them is written once. V is a pack
// for one matrix a lane, and a plain number for one matrix at a time.
#if defined(SHEAF_DENSE_DENSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_DENSE_INL_H
#undef SHEAF_DENSE_DENSE_INL_H
#else
#define SHEAF_DENSE_DENSE_INL_H
#endif

#include "dense/blocked/algebra-inl.h"
#include "dense/blocked/copy-inl.h"
#include "dense/lanes/algebra-inl.h"
#include "dense/lanes/copy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

// b = U⁻¹ b, as solve_lower.
template <Number V>
HWY_INLINE void solve_upper(const Matrix<V>& upper, const Matrix<V>& inverses, const Matrix<V>& b) {
  solve_lower<V>(upper.reversed(), inverses ? inverses.upside_down() : inverses, b.upside_down());
}

// The size of each column of a matrix, and powers of two that take each to one height and back. They make a
// factorisation blind to the columns' units.
template <Number V, int kOrder = kAnyOrder>
struct ColumnScales {
  using Real = RealOf<V>;

  HWY_INLINE ColumnScales(Scratch& scratch, int64_t columns)
      : maxima(scratch, columns), down(scratch, columns), up(scratch, columns), largest(0) {}

  template <class Entry>
  HWY_INLINE void measure(const Matrix<Entry>& a, int threads = 1) {
    column_maxima(a, maxima.data(), threads);
    Real all = maxima[0];
    SHEAF_FOR (int64_t j = 1; j < a.columns; ++j) all = larger(all, maxima[j]);
    largest = all;
  }

  HWY_INLINE void choose(int64_t columns, ScalarOf<V> height) {
    SHEAF_FOR (int64_t j = 0; j < columns; ++j) {
      const Scale<Real> scale(maxima[j], height);
      down[j] = scale.down;
      up[j] = scale.up;
    }
  }

  // Measures and scales a tile's columns from `first` on, after those before them, while they are at hand.
  HWY_INLINE void take_in(const Matrix<V>& columns, int64_t first, ScalarOf<V> height) requires IsPack<V> {
    Real all = first == 0 ? Real(0) : largest;
    for_each_group<Tuned<V>::kMeasuredTogether / Traits<V>::kVectors>(
        columns, [&]<int kWidth>(const Matrix<V> x, Constant<kWidth>) SHEAF_INLINE_LAMBDA {
          Real sizes[kWidth];
          Real factors[kWidth];
          SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sizes[c] = magnitude(x(0, c));
          SHEAF_FOR (int64_t i = 1; i < x.rows; ++i) {
            SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) sizes[c] = larger(sizes[c], magnitude(x(i, c)));
          }
          SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c, ++first) {
            const Scale<Real> scale(maxima[first] = sizes[c], height);
            down[first] = factors[c] = scale.down;
            up[first] = scale.up;
            all = larger(all, sizes[c]);
          }
          SHEAF_FOR (int64_t i = 0; i < x.rows; ++i) {
            SHEAF_UNROLLED_FOR(int c = 0; c < kWidth; ++c) x(i, c) = x(i, c) * factors[c];
          }
        });
    largest = all;
  }

  // +0, or NaN for a matrix that is not finite.
  HWY_INLINE Real mark() const { return nan_unless_finite(largest); }
  HWY_INLINE MaskOf<V> is_finite() const { return mark() == Real(0); }

  Vector<Real, kOrder> maxima, down, up;
  Real largest;
};

// Where a kernel builds a matrix for the caller: in a tile that it then stores, or, one matrix at a time, in
// place. One that is needed but not wanted has room of its own. One that is not needed is absent, but a
// kernel of fixed order must see to that itself, so that the compiler knows.
template <Number V, int kOrder = kAnyOrder>
class Result {
  using T = ElementOf<V>;

 public:
  HWY_INLINE Result(Scratch& scratch, const Stack<T>& wanted, bool is_needed, int64_t rows, int64_t columns)
      : wanted_(wanted),
        is_needed_(is_needed),
        tile_(scratch, is_needed && (IsPack<V> || !wanted) ? rows : 0, columns) {}

  HWY_INLINE Matrix<V> at([[maybe_unused]] int64_t index) const {
    if constexpr (IsPlain<V>) {
      if (wanted_) return wanted_.from(index);
    }
    return kOrder != kAnyOrder || is_needed_ ? tile_.view() : absent<V>();
  }

  HWY_INLINE void store([[maybe_unused]] int64_t index) const {
    if constexpr (IsPack<V>) {
      if (is_needed_ && wanted_) copy(tile_.view(), wanted_.from(index));
    }
  }

 private:
  Stack<T> wanted_;
  bool is_needed_;
  Tile<V, kOrder> tile_;
};

// Each of these does nothing for a result that is not wanted.

template <Number V>
HWY_INLINE void store_vector(V* values, int64_t count, const Stack<ElementOf<V>>& stack) {
  if (stack) copy(column_major(values, count, 1), stack);
}

template <Number V>
HWY_INLINE void store_scalar(V value, const Stack<ElementOf<V>>& stack) {
  if (!stack) return;
  if constexpr (IsPack<V>) {
    stack.step == 1 ? move_neighbours(stack.data, value) : move_entry(stack.data, stack.step, value);
  } else {
    *stack.data = value;
  }
}

template <class Index>
void store_indices(Index* indices, const Stack<int64_t>& stack) {
  for (int64_t i = 0; stack && i < stack.rows; ++i) {
    if constexpr (IsPack<Index>) {
      for (int lane = 0; lane < kLanes<Index>; ++lane)
        stack.from(lane)(i, 0) = static_cast<int64_t>(lane_of(indices[i], lane));
    } else {
      stack(i, 0) = static_cast<int64_t>(indices[i]);
    }
  }
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
