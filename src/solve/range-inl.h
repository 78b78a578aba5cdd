// Solutions and inverses that keep their range, from any factorisation of a square matrix.
//
// What is factored is A with its rows and columns scaled by powers of two. A factorisation has these verbs.
//
//   substitute(b)       b = (the scaled A)⁻¹ b, for a RowMajorTile. An overflow must reach the first row.
//   row_exponents()     Those that scaled A's rows. They are zeros unless `scales_rows()`.
//   column_exponent(j)  The one that scaled column j.
//   mark()              +0, or NaN for a matrix that has no solution.
//
// One may also have an `elimination()` with quicker ways to an inverse: that of lu/lanes/factors-inl.h, or of
// lu/blocked/elimination-inl.h.
#if defined(SHEAF_SOLVE_RANGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SOLVE_RANGE_INL_H
#undef SHEAF_SOLVE_RANGE_INL_H
#else
#define SHEAF_SOLVE_RANGE_INL_H
#endif

#include "dense/dense-inl.h"
#include "dense/permutation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {

using namespace dense;
using namespace dense::HWY_NAMESPACE;

// Whether it leaves the columns of an inverse in an order of its own, until `restore_columns`.
template <class Factorization>
concept ReordersInverse = requires(const Factorization& a) {
  a.elimination().column_of_step(0);
};

// A block of columns of B, which become those of X.
template <Number V>
class Solution {
  using Real = RealOf<V>;

 public:
  Solution(Scratch& scratch, const batch::Problem& problem, int64_t columns)
      : tile_(scratch, problem.rows, columns),
        rows_(scratch, problem.rows),
        shifts_(scratch, columns),
        ones_(scratch, columns),
        steps_(scratch, IsPack<V> ? kLanes<V> * columns : 0) {}

  HWY_INLINE Matrix<V> view() const { return tile_.view(); }

  // X = A⁻¹ B. It is NaN in the lanes `spoiled` too. A column of B that is not finite spoils only itself.
  template <class Factorization>
  HWY_NOINLINE void solve(const Factorization& a, const Stack<const ElementOf<V>>& b,
                          const MaskOf<V>& spoiled) const {
    const Matrix<V> x = view();
    copy(b, x);
    column_maxima(x, shifts_.data());
    for (int64_t j = 0; j < x.columns; ++j) {
      const Real exponent =
          a.scales_rows() ? largest_exponent(x.column(j), a.row_exponents()) : exponent_of(shifts_[j]);
      shifts_[j] = min(max(exponent, Real(kLeastExponent)), Real(kMostExponent)) - exponent +
                   nan_unless_finite(shifts_[j]);
    }
    substitute(a, spoiled, 0, [&](bool is_first) SHEAF_INLINE_LAMBDA {
      if (!is_first) copy(b, x);
      scale_by_exponents(x, a.row_exponents(), shifts_.data());
    });
  }

  // The same where B is the identity's columns from `first` on.
  template <class Factorization>
  HWY_NOINLINE void invert(const Factorization& a, int64_t first, const MaskOf<V>& spoiled) const {
    const Matrix<V> x = view();
    for (int64_t j = 0; j < x.columns; ++j) {
      ones_[j] = first + j;
      if constexpr (ReordersInverse<Factorization>) ones_[j] = a.elimination().column_of_step(first + j);
      shifts_[j] = Real(kLeastExponent) - a.row_exponents()[ones_[j]];
    }
    substitute(a, spoiled, first, [&](bool /*is_first*/) SHEAF_INLINE_LAMBDA {
      fill(x, V(0));
      for (int64_t j = 0; j < x.columns; ++j)
        x(ones_[j], j) = V(times_power_of_two(Real(1), a.row_exponents()[ones_[j]] + shifts_[j]));
    });
  }

  // Stores the very numbers that `invert` would give, if the factorisation has a quicker way that is in
  // range.
  template <class Factorization>
  HWY_INLINE bool store_inverse_if_quicker(const Factorization& a, const MaskOf<V>& spoiled,
                                           const Stack<ElementOf<V>>& inverse) const {
    if constexpr (requires { a.elimination().invert(view(), 0); }) {
      if (!a.scales_rows()) return store_quickly(a, mark_of(a, spoiled), inverse);
    }
    return false;
  }

 private:
  // A column is scaled only as far as it takes to leave room on both sides, for it may span the whole range.
  static constexpr int kLeastExponent = Limits<V>::max_exponent * 2 / 5;
  static constexpr int kMostExponent = Limits<V>::max_exponent - Limits<V>::digits - 4;
  // Each further attempt starts lower by kLeastExponent, down to the end of the range.
  static constexpr int kMostAttempts = 2 - Limits<V>::min_exponent / kLeastExponent;

  template <class Factorization>
  HWY_INLINE static Real mark_of(const Factorization& a, const MaskOf<V>& spoiled) {
    return select(spoiled, Real(Limits<V>::quiet_NaN()), a.mark());
  }

  // `start` sets the tile to B, scaled by A's rows and the shifts.
  template <class Factorization, class Start>
  HWY_INLINE void substitute(const Factorization& a, const MaskOf<V>& spoiled,
                             [[maybe_unused]] int64_t idle_steps, const Start& start) const {
    const Real mark = mark_of(a, spoiled);
    for (int attempt = 1;; ++attempt) {
      start(attempt == 1);
      {
        const FlushSubnormals flush;
        if constexpr (ReordersInverse<Factorization>) {
          a.elimination().solve(view(), idle_steps);
        } else {
          a.substitute(view());
        }
      }
      if (attempt == kMostAttempts || !lower_if_overflowed(mark)) break;
    }
    for (int64_t i = 0; i < view().rows; ++i) rows_[i] = a.column_exponent(i) + mark;
    for (int64_t j = 0; j < view().columns; ++j) shifts_[j] = -shifts_[j];
    scale_by_exponents(view(), rows_.data(), shifts_.data());
  }

  template <class Factorization>
  HWY_NOINLINE bool store_quickly(const Factorization& a, const Real& mark,
                                  const Stack<ElementOf<V>>& inverse) const {
    constexpr ScalarOf<V> kHeight = kTwoTo<V, kLeastExponent>;
    const Matrix<V> x = view();
    const bool is_reordered = x.rows >= Tuned<V>::kLeastOrderInPivotOrder;
    const Matrix<int32_t> steps = column_major(steps_.data(), x.rows, kLanes<V>).transposed();
    if (x.rows * x.rows * Traits<V>::kVectors <= Tuned<V>::kMostFetchedResultEntries)
      prefetch_share<V>(inverse, 0, 0, x.rows * x.rows);
    {
      const FlushSubnormals flush;
      is_reordered ? a.elimination().invert_in_pivot_order(x, kHeight, steps)
                   : a.elimination().invert(x, kHeight);
    }
    // Every column has the one shift, so a row has one factor, if that is a normal number.
    Real first_row(0);
    Real reach(0);
    for (int64_t i = 0; i < x.rows; ++i) {
      const Real exponent = a.column_exponent(i) - Real(kLeastExponent);
      rows_[i] = power_of_two(exponent) + mark;
      reach = max(reach, abs(exponent));
      first_row = larger(first_row, abs1(x(0, i)));
    }
    const MaskOf<V> is_in_range = reach + nan_unless_finite(first_row) < Real(kExponentBias<V>);
    if (any(mark == Real(0) && !is_in_range)) return false;
    if (!is_reordered) {
      scale_columns(x.transposed(), FactorsOf<V>(rows_.data()));
      copy(x, inverse);
      return true;
    }
    for (int64_t top = 0; top < x.rows; top += tuning::kRowsScattered) {
      const Matrix<V> rows = x.row_range(top, top + tuning::kRowsScattered);
      scale_columns(rows.transposed(), FactorsOf<V>(&rows_[top]));
      store_columns_by_lane(rows, steps, inverse, top);
    }
    return true;
  }

  // Lowers the shift of each column that has overflowed, and returns whether there is any.
  HWY_INLINE bool lower_if_overflowed(const Real& mark) const {
    const Matrix<V> x = view();
    const Real infinity(Limits<V>::infinity());
    MaskOf<V> found = no_lanes<V>();
    for (int64_t j = 0; j < x.columns; ++j) {
      const MaskOf<V> overflowed = shifts_[j] + mark < infinity && !(abs1(x(0, j)) < infinity);
      shifts_[j] = shifts_[j] - keep_if(overflowed, Real(kLeastExponent));
      found = found || overflowed;
    }
    return any(found);
  }

  RowMajorTile<V> tile_;
  Vector<Real> rows_, shifts_;
  Vector<int64_t> ones_;   // the row of the one in each column of the identity
  Vector<int32_t> steps_;  // for `invert_in_pivot_order`
};

}  // namespace sheaf::solve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
