// Weighted least squares is plain least squares on rows times the roots of their weights. A row that is left
// out becomes zeros, whatever it held.
#if defined(SHEAF_LSTSQ_WEIGHTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LSTSQ_WEIGHTS_INL_H
#undef SHEAF_LSTSQ_WEIGHTS_INL_H
#else
#define SHEAF_LSTSQ_WEIGHTS_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "dense/dense-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lstsq::HWY_NAMESPACE {
using namespace dense::HWY_NAMESPACE;

template <Number V>
class RowWeights {
  using Real = RealOf<V>;
  using Scalar = ScalarOf<V>;

 public:
  RowWeights(Scratch& scratch, int64_t rows)
      : rows_(rows), roots_(scratch, rows), by_matrix_(scratch, kLanes<V> * (rows + 1)) {}

  void count_every_row() { fill(roots(), Real(1)); }

  // Weighs the rows that still count. Each matrix's roots are scaled to below 1, in double, which holds any
  // weight.
  HWY_NOINLINE void load(const Stack<const double>& weights) {
    for (int lane = 0; lane < kLanes<V>; ++lane) {
      const Matrix<const double> own = weights.from(lane);
      const auto weight = [&](int64_t i) HWY_ATTR { return own(i, 0) * lane_of(roots_[i], lane); };
      double largest = 0;
      for (int64_t i = 0; i < rows_; ++i) largest = larger(largest, std::abs(weight(i)));
      const Scale<double> scale(2 * std::sqrt(largest));
      Scalar* roots = &by_matrix_[lane * rows_];
      for (int64_t i = 0; i < rows_; ++i) {
        // No positive weight rounds to nothing.
        const double root = max(std::sqrt(weight(i)) * scale.down, double{Limits<V>::min()});
        roots[i] = static_cast<Scalar>(keep_if(weight(i) > 0, root));
      }
      by_matrix_[kLanes<V> * rows_ + lane] = static_cast<Scalar>(exponent_of(scale.up));
    }
    copy(Stack<const Scalar>{{by_matrix_.data(), rows_, 1, 1, rows_}, rows_}, roots());
    for (int lane = 0; lane < kLanes<V>; ++lane)
      lane_of(exponent_, lane) = by_matrix_[kLanes<V> * rows_ + lane];
  }

  template <class Entry>
  HWY_NOINLINE void skip_rows_with_nan(const Matrix<Entry>& x) {
    Real* HWY_RESTRICT roots = roots_.data();
    for_each_entry(x, [=](const V& entry, int64_t i, int64_t /*j*/) SHEAF_INLINE_LAMBDA {
      roots[i] = keep_if(entry == entry, roots[i]);  // NOLINT(misc-redundant-expression): false for a NaN
    });
  }

  // Clears the rows that do not count.
  HWY_NOINLINE void leave_out(const Matrix<V>& x) const {
    const Real* HWY_RESTRICT roots = roots_.data();
    for_each_entry(x, [=](V& entry, int64_t i, int64_t /*j*/)
                          SHEAF_INLINE_LAMBDA { entry = keep_if(roots[i] > Real(0), entry); });
  }

  // Multiplies the rows that are left by their roots. So that no product that matters underflows, column j is
  // first scaled up by 2^lifts[j]. With `is_alike`, all columns take one lift.
  HWY_NOINLINE void weigh(const Matrix<V>& x, Real* HWY_RESTRICT lifts, bool is_alike) const {
    const Real* HWY_RESTRICT roots = roots_.data();
    column_maxima(x, lifts);
    if (is_alike) fill(column_major(lifts, x.columns, 1), largest_in(column_major(lifts, x.columns, 1)));
    // Each is two equal factors, since one might leave the range.
    for (int64_t j = 0; j < x.columns; ++j)
      lifts[j] = max(Scale<Real>(sqrt(lifts[j]), kRootOfHeight).down, Real(1));
    for_each_entry(x, [=](V& entry, int64_t i, int64_t j)
                          SHEAF_INLINE_LAMBDA { entry = entry * lifts[j] * lifts[j] * roots[i]; });
    for (int64_t j = 0; j < x.columns; ++j) lifts[j] = exponent_of(lifts[j]) * Real(2);
  }

  // The true roots are larger by this power of two.
  const Real& exponent() const { return exponent_; }

 private:
  // The least root takes a column of this height, squared, to the middle of the range.
  static constexpr Scalar kRootOfHeight = kTwoTo<V, Limits<V>::max_exponent * 3 / 8>;

  Matrix<Real> roots() const { return column_major(roots_.data(), rows_, 1); }

  int64_t rows_;
  Vector<Real> roots_;
  Vector<Scalar> by_matrix_;  // each lane's roots in turn, then their exponents
  Real exponent_{0};
};

}  // namespace sheaf::lstsq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
