// LU with partial pivoting, in either family, that keeps its range.
//
// Each column is scaled by a power of two, which changes no pivot and no digit. Badly scaled rows, or a long
// chain of small entries, can still underflow. That shows as a tiny pivot together with tiny entries, of A or
// of its factors. Such a matrix is factored again with its rows scaled too, and if need be once more, under
// the best scaling that there is. A tiny pivot alone is an ordinary singular matrix, and tiny entries alone
// are common and harmless, as in a Gaussian kernel.
#if defined(SHEAF_LU_LU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LU_LU_INL_H
#undef SHEAF_LU_LU_INL_H
#else
#define SHEAF_LU_LU_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "core/function_ref.h"
#include "dense/plan-inl.h"
#include "lu/blocked/elimination-inl.h"
#include "lu/determinant-inl.h"
#include "lu/lanes/elimination-inl.h"
#include "lu/matching.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {

template <Number V>
class Lu {
  using Real = RealOf<V>;
  using Mask = MaskOf<V>;

 public:
  HWY_INLINE Lu(Engine& engine, int64_t order)
      : order_(order),
        elimination_(engine, order),
        scales_(engine.scratch, order),
        row_exponents_(engine.scratch, order),
        column_exponents_(engine.scratch, order) {}

  // `a` is a Stack, or a Matrix of the family.
  template <class From>
  HWY_INLINE void factor(const From& a) {
    eliminate(a);
    keep_range(a);
  }

  // The two halves of `factor`. Between them the pivots are those of plain partial pivoting.
  template <class From>
  HWY_INLINE void eliminate(const From& a) {
    if (is_rescaled_) clear_exponents();
    elimination_.factor(a, scales_, nullptr);
  }

  template <class From>
  HWY_INLINE void keep_range(const From& a) {
    const Mask suspect = is_suspect();
    if (any(suspect)) rescale_if_distrusted(suspect, [&](const Matrix<V>& to) HWY_ATTR { copy(a, to); });
  }

  // Whether the smallest pivot is at most `ratio` times the largest.
  HWY_NOINLINE Mask has_pivot_below(ScalarOf<V> ratio) const {
    const Scale<Real> whole(scales_.largest, kHeight<V>);
    Real smallest(Limits<V>::infinity());
    Real largest(0);
    for (int64_t k = 0; k < order_; ++k) {
      const Real size = abs1(elimination_.pivot(k)) * (scales_.up[k] * whole.down);
      smallest = min(smallest, size);
      largest = max(largest, size);
    }
    return smallest <= largest * Real(ratio);
  }

  HWY_NOINLINE Mask is_singular() const {
    Mask singular = no_lanes<V>();
    for (int64_t k = 0; k < order_; ++k) singular = singular || is_zero_pivot(elimination_.pivot(k));
    return singular;
  }

  HWY_NOINLINE Determinant<V> determinant() const {
    constexpr int64_t kFactorsInRange = 8;
    Determinant<V> product = {V(1), scales_.mark()};
    for (int64_t first = 0; first < order_; first += kFactorsInRange) {
      ExponentSum<Real> exponents;
      for (int64_t k = first; k < std::min(first + kFactorsInRange, order_); ++k) {
        const Scale<Real> scale(magnitude(elimination_.pivot(k)));
        product.mantissa =
            product.mantissa * (elimination_.pivot(k) * negate_if(elimination_.is_exchange(k), scale.down));
        exponents.add_quotient(scale.up, scales_.down[k]);
      }
      product = Determinant<V>{product.mantissa, product.exponent + exponents.total()}.normalized();
    }
    for (int64_t k = 0; is_rescaled_ && k < order_; ++k)
      product.exponent = product.exponent - row_exponents_[k] - column_exponents_[k];
    return product;
  }

  // What solve/range-inl.h needs. A zero pivot has no solution.
  HWY_INLINE void substitute(const Matrix<V>& b) const { elimination_.solve(b); }
  HWY_INLINE const auto& elimination() const { return elimination_; }
  HWY_INLINE bool scales_rows() const { return is_rescaled_; }
  HWY_INLINE const Real* row_exponents() const { return row_exponents_.data(); }
  HWY_INLINE Real column_exponent(int64_t j) const {
    return column_exponents_[j] + exponent_of(scales_.down[j]);
  }
  HWY_INLINE Real mark() const { return select(is_singular(), Real(Limits<V>::quiet_NaN()), scales_.mark()); }

 private:
  // Relative to its column. An entry's scale is its row's times its column's, so two such factors are the
  // most that fit the range.
  static constexpr ScalarOf<V> kTiny = kTwoTo<V, (Limits<V>::min_exponent + Limits<V>::digits) / 2>;

  HWY_INLINE void clear_exponents() {
    for (int64_t k = 0; k < order_; ++k) row_exponents_[k] = column_exponents_[k] = Real(0);
    is_rescaled_ = false;
  }

  HWY_INLINE Mask has_overflowed() const {
    Real largest(0);
    for (int64_t k = 0; IsPlain<V> && k < order_; ++k)
      largest = larger(largest, magnitude(elimination_.pivot(k)));
    return !(largest < Real(1 / Limits<V>::min()));
  }

  // A pivot is tiny or has overflowed, and no column of zeros or NaN has settled the matter.
  HWY_NOINLINE Mask is_suspect() const {
    Real least_pivot = magnitude(elimination_.pivot(0));
    Real least_column = scales_.maxima[0];
    for (int64_t k = 1; k < order_; ++k) {
      least_pivot = min(least_pivot, magnitude(elimination_.pivot(k)));
      least_column = min(least_column, scales_.maxima[k]);
    }
    return least_column + scales_.mark() > Real(0) &&
           (least_pivot < Real(kTiny * kHeight<V>) || has_overflowed());
  }

  // Elimination multiplies only entries of L and U, so their least bound every product that it formed.
  HWY_INLINE Mask may_have_underflowed(const Matrix<V>& a) const {
    const auto least_in = [](const Matrix<V>& part, Real& least, FactorsOf<V> factors) SHEAF_INLINE_LAMBDA {
      Real so_far = least;
      for_each_entry(part, [&](const V& x, int64_t /*i*/, int64_t j) SHEAF_INLINE_LAMBDA {
        so_far = min(so_far, leading_power_if_not_zero(magnitude(x)) * factors[j]);
      });
      least = so_far;
    };
    const Real one(1);
    Real in_a(Limits<V>::infinity());
    Real in_lower = one;
    Real in_upper = in_a;
    least_in(a, in_a, scales_.down.data());
    elimination_.inspect([&](const Matrix<V>& columns, int64_t first) HWY_ATTR {
      for (int64_t j = 0; j < columns.columns; ++j) {
        const Matrix<V> row = columns.row_range(first + j, first + j + 1);
        least_in(row.column_range(0, j), in_lower, FactorsOf<V>::all(one));
        least_in(row.columns_from(j), in_upper, FactorsOf<V>::all(one));
      }
      least_in(columns.row_range(0, first), in_upper, FactorsOf<V>::all(one));
      least_in(columns.rows_from(first + columns.columns), in_lower, FactorsOf<V>::all(one));
    });
    return in_a < Real(kTiny * kHeight<V>) || in_lower * in_upper < Real(kTiny * kTiny * kHeight<V>);
  }

  // The one rule for distrusting a factorisation. No scaling helps a matrix with a row of zeros, or one whose
  // diagonal holds the largest entry of each column.
  HWY_INLINE Mask is_distrusted(const Mask& suspect, const Matrix<V>& a, const Real* row_maxima) const {
    Mask has_zero_row = no_lanes<V>();
    Mask is_balanced = !has_zero_row;
    for (int64_t k = 0; k < order_; ++k) {
      has_zero_row = has_zero_row || row_maxima[k] == Real(0);
      is_balanced = is_balanced && magnitude(a(k, k)) >= scales_.maxima[k] * Real(1 - 0x1p-16);
    }
    const Mask distrusted = suspect && !has_zero_row && !is_balanced;
    return (any(distrusted) ? distrusted && may_have_underflowed(a) : distrusted) ||
           (suspect && has_overflowed());
  }

  HWY_NOINLINE void choose_matching(const Matrix<V>& a, int lane) {
    Scratch scratch;
    const Matrix<float> logs =
        column_major(scratch.take<float>(order_ * order_), order_, order_).transposed();
    double* exponents = scratch.take<double>(2 * order_);
    for_each_entry(a, [&](V& x, int64_t i, int64_t j) HWY_ATTR {
      ScalarOf<V> size = 0;
      for (int part = 0; part < kParts<V>; ++part)
        size = std::max(size, std::abs(lane_of(part_of(x, part), lane)));
      logs(i, j) = size == 0 ? -INFINITY : static_cast<float>(std::log2(size));
    });
    if (!scale_by_matching(logs, exponents, exponents + order_)) return;
    for (int64_t k = 0; k < order_; ++k) {
      lane_of(row_exponents_[k], lane) = static_cast<ScalarOf<V>>(std::floor(exponents[k]));
      lane_of(column_exponents_[k], lane) = static_cast<ScalarOf<V>>(std::floor(exponents[order_ + k]));
    }
  }

  // The other lanes are factored again as they were, to the same bits.
  HWY_NOINLINE void rescale_if_distrusted(const Mask& suspect, FunctionRef<void(const Matrix<V>&)> reload) {
    Scratch scratch;
    const Tile<V> tile(scratch, order_, order_);
    const Vector<Real> row_maxima(scratch, order_);
    const Matrix<V> a = tile.view();
    const auto factor_rescaled = [&] {
      scale_by_exponents(a, row_exponents_.data(), column_exponents_.data());
      elimination_.factor(a, scales_, column_exponents_.data());
    };
    reload(a);
    column_maxima(a.transposed(), row_maxima.data());
    Mask distrusted = is_distrusted(suspect, a, row_maxima.data());
    if (!any(distrusted)) return;
    is_rescaled_ = true;
    for (int64_t i = 0; i < order_; ++i) row_exponents_[i] = keep_if(distrusted, -exponent_of(row_maxima[i]));
    for (int64_t j = 0; j < order_; ++j)
      column_exponents_[j] = keep_if(distrusted, -largest_exponent(a.column(j), row_exponents()));
    factor_rescaled();

    distrusted = distrusted && is_suspect();
    if (!any(distrusted)) return;
    reload(a);
    for_each_lane(distrusted, [&](int lane) HWY_ATTR { choose_matching(a, lane); });
    factor_rescaled();
  }

  int64_t order_;
  OfFamily<V, LaneElimination, BlockedElimination> elimination_;
  ColumnScales<V> scales_;
  // What is factored is A with entry (i, j) times 2^(rows[i] + columns[j]), and then scaled by `scales_`.
  Vector<Real> row_exponents_, column_exponents_;
  bool is_rescaled_ = true;  // so that the first factoring clears the exponents
};

template <class T>
Work lu_work(int64_t order, int64_t right_sides = 0) {
  const auto n = static_cast<double>(order);
  return {n * n * (2 * n / 3 + 2 * static_cast<double>(right_sides)),
          threads_for_strips<T>(std::max(order, right_sides))};
}

// The kernel that `make(std::type_identity<V>())` gives for the number V that suits the problem.
template <class T, class Make>
Kernel lu_kernel(Family family, const batch::Problem& problem, int64_t right_sides, const Make& make) {
  if (family != Family::kLanes) return kernel_of<T>(make(std::type_identity<T>()), family);
  if (problem.rows * (problem.rows + right_sides) <= Tuned<T>::most_paired_lu_entries(right_sides) &&
      fills_pairs<T>(problem)) {
    return kernel_of<Paired<T>>(make(std::type_identity<Paired<T>>()));
  }
  return kernel_of<PackOf<T>>(make(std::type_identity<PackOf<T>>()));
}

// Lanes cannot undo growth.
template <class T>
Family lu_family(const Context& context, const batch::Problem& problem) {
  const Family family = choose_family<T>(context, problem, Tuned<T>::kLuLaneEntries);
  return family == Family::kLanes && problem.rows > kSafeSteps ? Family::kBlocked : family;
}

SHEAF_DECLARE_FOR_PACKS(Lu);
SHEAF_DECLARE_FOR_PAIRS(Lu);
SHEAF_DECLARE_CLASS(Lu);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
