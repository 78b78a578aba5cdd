// The small problem that a QR factorisation leaves: A = Q T 2^E, with T a triangle near 1 and E an exponent
// for each column. Two classes apply T's pseudo-inverse. They have these verbs, on Tiles.
//
//   prepare(qr, lifts)      For the QR of A 2^lifts, if any. Returns the lanes that this class cannot do.
//   solve(c, residual)      c = T⁺ c. The squares of what lies outside T's range are added to `residual`.
//   solve_transposed(c, residual)  The same for Tᵀ.
//   transposed_inverse()    T⁺ᵀ, which the caller may change.
//   rank(), exponents()     `exponents` are those of -E, or NaN where A is not finite.
#if defined(SHEAF_LSTSQ_TRIANGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LSTSQ_TRIANGLE_INL_H
#undef SHEAF_LSTSQ_TRIANGLE_INL_H
#else
#define SHEAF_LSTSQ_TRIANGLE_INL_H
#endif

#include <algorithm>

#include "lstsq/job.h"
#include "qr/factorization-inl.h"
#include "svd/factorization-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lstsq::HWY_NAMESPACE {
using namespace dense;
using namespace dense::HWY_NAMESPACE;
using qr::HWY_NAMESPACE::Qr;

template <Number V>
class ScaledTriangle {
  using Real = RealOf<V>;

 public:
  const Real* exponents() const { return exponents_.data(); }

 protected:
  ScaledTriangle(Engine& engine, const Problem& problem)
      : order_(problem.columns),
        rtol_(static_cast<ScalarOf<V>>(problem.rtol >= 0
                                           ? std::min(problem.rtol, 1.0)
                                           : static_cast<double>(problem.rows) * Limits<V>::epsilon())),
        ignores_units_(problem.rtol < 0 && !problem.is_wide),
        t_(engine.scratch, order_, order_),
        scales_(engine.scratch, order_),
        exponents_(engine.scratch, order_),
        squares_(engine.scratch, order_) {}

  // Gives each column an exponent of its own.
  HWY_NOINLINE void load(const Qr<V>& qr, const Real* lifts) {
    const Real one(1);
    qr.form_r(t_.view(), FactorsOf<V>::all(one));
    if constexpr (IsPack<V>) {
      constexpr int64_t kWidth = Tuned<V>::kMeasuredTogether;
      for (int64_t j = 0; j < order_; j += kWidth)
        scales_.take_in(t_.view().column_range(j, j + kWidth).row_range(0, j + kWidth), j, 1);
    } else {
      scales_.measure(t_.view());
      scales_.choose(order_, 1);
      scale_columns(t_.view(), scales_.down.data());
    }
    mark_ = qr.scales().mark();
    for (int64_t j = 0; j < order_; ++j)
      exponents_[j] = mark_ - exponent_of(qr.scales().up[j]) - exponent_of(scales_.up[j]);
    for (int64_t j = 0; lifts != nullptr && j < order_; ++j) exponents_[j] = exponents_[j] + lifts[j];
  }

  // Gives all columns one exponent in these lanes, so that T has A's own singular values.
  HWY_NOINLINE void restore_units(const MaskOf<V>& lanes) {
    Real least = exponents_[0];
    for (int64_t j = 1; j < order_; ++j) least = min(least, exponents_[j]);
    for (int64_t j = 0; j < order_; ++j) {
      scales_.down[j] = select(lanes, times_power_of_two(Real(1), least - exponents_[j]), Real(1));
      exponents_[j] = select(lanes, least, exponents_[j]);
    }
    scale_columns(t_.view(), scales_.down.data());
  }

  HWY_NOINLINE static void set_column_squares(const Matrix<V>& a, Triangle triangle, Real* squares) {
    if constexpr (IsPack<V>) {
      for (int64_t j = 0; j < a.columns; ++j)
        squares[j] = squares_in(triangle == Triangle::kUpper ? a.column(j).row_range(0, j + 1)
                                                             : a.column(j).rows_from(j));
    } else {
      std::fill_n(squares, a.columns, 0);
      add_column_squares(a, squares);
    }
  }

  Real unless_not_finite(const Real& rank) const { return select(mark_ == Real(0), rank, Real(-1)); }

  int64_t order_;
  ScalarOf<V> rtol_;
  bool ignores_units_;  // full rank is judged with the columns at unit length
  Tile<V> t_;
  ColumnScales<V> scales_;
  Vector<Real> exponents_, squares_;
  Real mark_{0};
};

// For a triangle that is certainly of full rank: |T| |T⁻¹| in the Frobenius norm bounds its condition number.
template <Number V>
class Substitution : public ScaledTriangle<V> {
  using Real = RealOf<V>;
  using ScaledTriangle<V>::order_;
  using ScaledTriangle<V>::t_;
  using ScaledTriangle<V>::squares_;

 public:
  using Entry = V;

  Substitution(Engine& engine, const Problem& problem)
      : ScaledTriangle<V>(engine, problem),
        threads_(engine.threads),
        inverse_(engine.scratch, order_, order_),
        diagonal_(engine.scratch, order_) {}

  HWY_NOINLINE MaskOf<V> prepare(const Qr<V>& qr, const Real* lifts) {
    this->load(qr, lifts);
    if (!this->ignores_units_) this->restore_units(!no_lanes<V>());
    const FlushSubnormals flush;
    invert();
    Real* inverse_squares = this->scales_.maxima.data();
    this->set_column_squares(t_.view(), Triangle::kUpper, squares_.data());
    this->set_column_squares(inverse_.view(), Triangle::kLower, inverse_squares);
    Real of_t(0);
    Real of_inverse(0);
    for (int64_t j = 0; j < order_; ++j) {
      of_t = of_t + (this->ignores_units_ ? Real(1) : squares_[j]);
      of_inverse = mul_add(inverse_squares[j], this->ignores_units_ ? squares_[j] : Real(1), of_inverse);
    }
    // The least tolerance keeps the solution's own digits in range.
    const ScalarOf<V> rtol = std::max(this->rtol_, kTwoTo<V, Limits<V>::min_exponent * 2 / 5>);
    return !(of_t * of_inverse < Real(1 / (rtol * rtol))) && this->mark_ == Real(0);
  }

  void solve(const Matrix<V>& c, Real* /*residual*/) const {
    const FlushSubnormals flush;
    solve_upper(t_.view(), inverses(), c);
  }
  void solve_transposed(const Matrix<V>& c, Real* /*residual*/) const {
    const FlushSubnormals flush;
    solve_lower<V>(t_.view().transposed(), inverses(), c);
  }
  Matrix<V> transposed_inverse() const { return inverse_.view(); }
  Real rank() const { return this->unless_not_finite(number<Real>(order_)); }

 private:
  Matrix<V> inverses() const { return column_major(diagonal_.data(), order_, 1); }

  // Each block of columns is zero above its diagonal.
  void invert() const {
    constexpr int64_t kWidth = IsPack<V> ? Tuned<V>::kSummedColumns : Tuned<V>::kNarrowStrip;
    for (int64_t j = 0; j < order_; ++j) diagonal_[j] = V(Real(1) / real(t_.view()(j, j)));
    set_identity(inverse_.view());
    for_each_range(threads_, order_, kWidth, [&](int64_t begin, int64_t end) HWY_ATTR {
      solve_lower<V>(t_.view().transposed().rows_from(begin).columns_from(begin), inverses().rows_from(begin),
                     inverse_.view().rows_from(begin).column_range(begin, end));
    });
  }

  int threads_;
  Tile<V> inverse_;
  Vector<V> diagonal_;  // of the inverse
};

// For any triangle, by the SVD: T = U S Wᵀ, so T⁺ = conj(W) S⁺ Uᴴ.
template <Number V>
class Truncation : public ScaledTriangle<V> {
  using Real = RealOf<V>;
  using ScaledTriangle<V>::order_;
  using ScaledTriangle<V>::t_;
  using ScaledTriangle<V>::squares_;

 public:
  using Entry = V;

  Truncation(Engine& engine, const Problem& problem)
      : ScaledTriangle<V>(engine, problem),
        svd_(engine, {order_, order_, order_, true}),
        u_(engine.scratch, order_, order_),
        w_(engine.scratch, order_, order_),
        inverses_(engine.scratch, order_) {}

  // Returns the lanes that did not converge.
  HWY_NOINLINE MaskOf<V> prepare(const Qr<V>& qr, const Real* lifts) {
    this->load(qr, lifts);
    MaskOf<V> failed = no_lanes<V>();
    const MaskOf<V> is_unique = this->ignores_units_ ? has_full_rank_without_units(failed) : no_lanes<V>();
    this->restore_units(!is_unique);
    svd_.load(t_.view());
    failed = svd_.factor(u_.view(), w_.view()) || failed;
    const Real* values = svd_.values();
    // A value that is kept must have an inverse, with room for a column of B beside it.
    const Real cutoff = values[0] * max(keep_if(!is_unique, Real(this->rtol_)),
                                        Real(kTwoTo<V, Limits<V>::min_exponent * 2 / 3>));
    rank_ = Real(0);
    for (int64_t j = 0; j < order_; ++j) {
      inverses_[j] =
          keep_if(values[j] > cutoff, Real(1) / (values[j] * svd_.up())) + nan_unless_finite(svd_.up());
      rank_ = rank_ + keep_if(values[j] > cutoff, Real(1));
    }
    return failed;
  }

  void solve(const Matrix<V>& c, Real* residual) const { apply(u_.view(), w_.view(), c, residual); }
  void solve_transposed(const Matrix<V>& c, Real* residual) const {
    apply(w_.view(), u_.view(), c, residual);
  }
  Matrix<V> transposed_inverse() const {
    set_identity(t_.view());
    solve_transposed(t_.view(), squares_.data());
    return t_.view();
  }
  Real rank() const { return this->unless_not_finite(rank_); }

 private:
  // With columns of unit length, a diagonal entry bounds the least singular value from above, and 1 the
  // greatest from below. Only where that does not settle it are the values computed.
  MaskOf<V> has_full_rank_without_units(MaskOf<V>& failed) {
    this->set_column_squares(t_.view(), Triangle::kUpper, squares_.data());
    MaskOf<V> may_have = !no_lanes<V>();
    for (int64_t j = 0; j < order_; ++j) {
      may_have = may_have && abs2(t_.view()(j, j)) > squares_[j] * Real(this->rtol_ * this->rtol_);
      squares_[j] = keep_if(squares_[j] > Real(0), Real(1) / sqrt(squares_[j]));
    }
    if (!any(may_have)) return may_have;
    copy(t_.view(), u_.view(), squares_.data());
    svd_.load(u_.view());
    failed = svd_.factor(absent<V>(), absent<V>()) && may_have;
    return may_have && svd_.values()[order_ - 1] > svd_.values()[0] * Real(this->rtol_);
  }

  // c = conj(second) S⁺ firstᴴ c
  HWY_NOINLINE void apply(const Matrix<V>& first, const Matrix<V>& second, const Matrix<V>& c,
                          Real* residual) const {
    Engine engine;
    const Tile<V> tile(engine.scratch, order_, c.columns);
    const Matrix<V> z = tile.view();
    multiply<V>(engine, first.transposed(), kConjugated, c, z);
    for_each_entry(z, [&](V& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
      residual[j] = residual[j] + keep_if(inverses_[i] == Real(0), abs2(x));
      x = x * inverses_[i];
    });
    multiply<V>(engine, second, kConjugated, z, c);
  }

  svd::HWY_NAMESPACE::Svd<V> svd_;
  Tile<V> u_, w_;
  Vector<Real> inverses_;  // of the singular values that count
  Real rank_{0};
};

}  // namespace sheaf::lstsq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
