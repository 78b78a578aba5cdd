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
      : rows_(rows),
        roots_(scratch, rows),
        exponents_(scratch, rows),
        by_matrix_(scratch, 2 * kLanes<V> * rows) {}

  void count_every_row() { fill(roots(), Real(1)); }

  // Weighs the rows that still count. Each root has an exponent of its own, since F32 cannot hold every one.
  HWY_NOINLINE void load(const Stack<const double>& weights) {
    Scalar* roots = by_matrix_.data();
    Scalar* exponents = roots + kLanes<V> * rows_;
    for (int lane = 0; lane < kLanes<V>; ++lane) {
      const Matrix<const double> own = weights.from(lane);
      for (int64_t i = 0; i < rows_; ++i) {
        const double root = std::sqrt(own(i, 0) * lane_of(roots_[i], lane));
        const Scale<double> scale(root);
        roots[lane * rows_ + i] = static_cast<Scalar>(root * scale.down);
        exponents[lane * rows_ + i] = static_cast<Scalar>(exponent_of(scale.up));
      }
    }
    copy(Stack<const Scalar>{{roots, rows_, 1, 1, rows_}, rows_}, this->roots());
    copy(Stack<const Scalar>{{exponents, rows_, 1, 1, rows_}, rows_},
         column_major(exponents_.data(), rows_, 1));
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

  // Multiplies the rows that are left by their roots, and column j by 2^lifts[j], which keeps it in range.
  // With `is_alike`, all columns take one lift.
  HWY_NOINLINE void weigh(const Matrix<V>& x, Real* HWY_RESTRICT lifts, bool is_alike) const {
    const Real* HWY_RESTRICT roots = roots_.data();
    const Real* HWY_RESTRICT exponents = exponents_.data();
    for (int64_t j = 0; j < x.columns; ++j) lifts[j] = Real(kLiftOfZeros);
    for_each_entry(x, [=](const V& entry, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
      const Real size = magnitude(entry);
      const Real lift = Real(kLiftedExponent) - exponent_of(size) - exponents[i];
      lifts[j] = min(lifts[j], select(size == Real(0), Real(kLiftOfZeros), lift));
    });
    for (int64_t j = 1; is_alike && j < x.columns; ++j) lifts[0] = min(lifts[0], lifts[j]);
    for (int64_t j = 1; is_alike && j < x.columns; ++j) lifts[j] = lifts[0];
    scale_by_exponents(x, exponents, lifts);
    for_each_entry(x,
                   [=](V& entry, int64_t i, int64_t /*j*/) SHEAF_INLINE_LAMBDA { entry = entry * roots[i]; });
  }

 private:
  static constexpr int kLiftedExponent = Limits<V>::max_exponent / 2;
  // Above any other, so that a column of zeros is the smallest.
  static constexpr int kLiftOfZeros = 4096;

  Matrix<Real> roots() const { return column_major(roots_.data(), rows_, 1); }

  int64_t rows_;
  Vector<Real> roots_, exponents_;  // a root is 0 for a row that does not count
  Vector<Scalar> by_matrix_;        // each lane's roots in turn, then their exponents
};

}  // namespace sheaf::lstsq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
