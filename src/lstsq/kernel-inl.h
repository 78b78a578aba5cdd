// Least squares and the pseudo-inverse, in either family.
//
// A tall A = Q T 2^E has the solution 2^-E T⁺ Qᴴ B. A wide one is the transpose of such a product, with one
// exponent for all columns, and has the solution conj(Q) T⁺ᵀ B 2^-E. The pseudo-inverse is that for B = I.
#if defined(SHEAF_LSTSQ_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_LSTSQ_KERNEL_INL_H
#undef SHEAF_LSTSQ_KERNEL_INL_H
#else
#define SHEAF_LSTSQ_KERNEL_INL_H
#endif

#include "dense/right_sides-inl.h"
#include "lstsq/triangle-inl.h"
#include "lstsq/weights-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lstsq::HWY_NAMESPACE {

// For a block of columns of B.
template <Number V>
struct Room {
  Room(Scratch& scratch, const Problem& problem, int64_t columns)
      : c{take_columns(scratch, problem.rows, columns)},
        y(scratch, problem.columns, columns),
        scales(scratch, columns),
        squares(scratch, columns),
        lifts(scratch, columns),
        row_exponents(scratch, problem.is_wide ? problem.rows : 0) {}

  // Fewer columns than a panel's lie by columns, so that a long one is not mostly padding.
  static Matrix<V> take_columns(Scratch& scratch, int64_t rows, int64_t columns) {
    if (IsPlain<V> && columns < kPanel<V>)
      return column_major(scratch.take<V>(rows * columns), rows, columns);
    return Tile<V>(scratch, rows, columns).view();
  }

  Matrix<V> c;  // as long as Q
  Tile<V> y;    // as long as T
  ColumnScales<V> scales;
  Vector<RealOf<V>> squares, lifts, row_exponents;
};

template <class Triangle>
class LeastSquares {
  using V = typename Triangle::Entry;
  using T = ElementOf<V>;
  using Real = RealOf<V>;

 public:
  LeastSquares(Engine& engine, const Run& run, const Problem& problem)
      : problem_(problem),
        a_(run.input<T>(0)),
        b_(run.input<T>(1)),
        given_weights_(run.input<double>(2)),
        is_weighted_(given_weights_ || problem.skips_nan),
        qr_(engine, {problem.rows, problem.columns,
                     run.output<T>(0) || run.output<ScalarOf<V>>(1) ? problem.columns : 0}),
        triangle_(engine, problem),
        weights_(engine.scratch, is_weighted_ ? problem.equations() : 0),
        lifts_(engine.scratch, given_weights_ ? problem.rows : 0),
        weighted_(engine.scratch, is_weighted_ ? a_.rows : 0, a_.columns),
        all_of_b_(engine.scratch, IsPack<V> && problem.skips_nan ? a_.rows : 0, problem.right_sides) {}

  bool shares_design() const { return a_.step == 0 && given_weights_.step == 0 && !problem_.skips_nan; }
  const Triangle& triangle() const { return triangle_; }

  // Returns the lanes that the triangle cannot do.
  MaskOf<V> factor(int64_t index) {
    if (is_weighted_) {
      weigh_design(index);
      qr_.load(upright(weighted_.view()));
    } else {
      qr_.load(upright(a_.from(index)));
    }
    qr_.factor();
    return triangle_.prepare(qr_, given_weights_ ? lifts_.data() : nullptr);
  }

  HWY_NOINLINE void solve(Room<V>& room, const ColumnBlock& block, const Stack<T>& x,
                          const Stack<ScalarOf<V>>& residual) const {
    const Matrix<V> y = room.y.view();
    const Matrix<V> b = problem_.is_wide ? y : room.c;
    Real* exponents = room.scales.maxima.data();
    Real* squares = room.squares.data();
    copy(block.of(b_), b);
    if (is_weighted_) weights_.leave_out(b);
    if (given_weights_) weights_.weigh(b, room.lifts.data(), false);
    room.scales.measure(b, block.threads);
    room.scales.choose(b.columns, kHeight);
    scale_columns(b, room.scales.down.data());
    for (int64_t j = 0; j < b.columns; ++j) {
      exponents[j] = exponent_of(room.scales.up[j]) + nan_unless_finite(room.scales.maxima[j]);
      if (given_weights_) exponents[j] = exponents[j] - room.lifts[j];
      squares[j] = nan_unless_finite(triangle_.exponents()[0]);
    }

    if (problem_.is_wide) {
      triangle_.solve_transposed(y, squares);
      multiply_conj_q(y, room.c);
      for (int64_t i = 0; i < room.c.rows; ++i) room.row_exponents[i] = triangle_.exponents()[0];
      scale_by_exponents(room.c, room.row_exponents.data(), exponents);
    } else {
      qr_.apply_adjoint(b, block.threads);
      if (residual) add_residual(b.rows_from(y.rows), room.scales.down.data(), squares);
      copy(b.row_range(0, y.rows), y);
      triangle_.solve(y, squares);
      scale_by_exponents(y, triangle_.exponents(), exponents);
    }
    if (x) copy(problem_.is_wide ? room.c : y, block.of(x));
    if (!residual) return;
    for (int64_t j = 0; j < b.columns; ++j)
      squares[j] = times_power_of_two(times_power_of_two(squares[j], exponents[j]), exponents[j]);
    copy(column_major(squares, 1, b.columns), block.of(residual.transposed()));
  }

  // The pseudo-inverse of the tall form, transposed. `zeros` has one for each of its rows.
  void form_inverse(const Matrix<V>& result, const Real* zeros) const {
    multiply_conj_q(triangle_.transposed_inverse(), result);
    scale_by_exponents(result, zeros, triangle_.exponents());
  }

 private:
  // B's columns are scaled to this, which leaves room for the solution to be far larger or smaller.
  static constexpr ScalarOf<V> kHeight = kTwoTo<V, Limits<V>::max_exponent / 4>;

  template <class View>
  View upright(const View& a) const {
    return problem_.is_wide ? a.transposed() : a;
  }

  HWY_NOINLINE void weigh_design(int64_t index) {
    copy(a_.from(index), weighted_.view());
    weights_.count_every_row();
    if (problem_.skips_nan) weights_.skip_rows_with_nan(weighted_.view());
    if (problem_.skips_nan && b_) {
      if constexpr (IsPack<V>) {
        copy(b_.from(index), all_of_b_.view());
        weights_.skip_rows_with_nan(all_of_b_.view());
      } else {
        weights_.skip_rows_with_nan(b_.from(index));
      }
    }
    if (given_weights_) weights_.load(given_weights_.from(index));
    weights_.leave_out(weighted_.view());
    // The solution of least norm of a wide system depends on its columns' units.
    if (given_weights_) weights_.weigh(weighted_.view(), lifts_.data(), problem_.is_wide);
  }

  // In one order for both layouts of `c`, so that the bits do not depend on a block's width. Short `partial`
  // sums gather less rounding.
  static void add_residual(const Matrix<V>& c, Real* HWY_RESTRICT partial, Real* squares) {
    if (IsPack<V>) return add_column_squares(c, squares);
    constexpr int64_t kRowsPerSum = 128;
    for (int64_t first = 0; first < c.rows; first += kRowsPerSum) {
      std::fill_n(partial, c.columns, Real(0));
      for_each_entry(c.row_range(first, std::min(first + kRowsPerSum, c.rows)),
                     [=](V& x, int64_t /*i*/, int64_t j)
                         SHEAF_INLINE_LAMBDA { partial[j] = add_abs2(x, partial[j]); });
      for (int64_t j = 0; j < c.columns; ++j) squares[j] = squares[j] + partial[j];
    }
  }

  // It changes `corner`.
  void multiply_conj_q(const Matrix<V>& corner, const Matrix<V>& result) const {
    conjugate(corner);
    qr_.multiply_q(corner, result);
    conjugate(result);
  }

  const Problem& problem_;
  Stack<const T> a_, b_;
  Stack<const double> given_weights_;
  bool is_weighted_;
  Qr<V> qr_;
  Triangle triangle_;
  RowWeights<V> weights_;
  Vector<Real> lifts_;  // the exponents that weighing has added to A's columns
  Tile<V> weighted_, all_of_b_;
};

template <class Triangle>
void run_triangle(const Run& run, const batch::Problem& given) {
  using V = typename Triangle::Entry;
  constexpr bool kSubstitutes = std::is_same_v<Triangle, Substitution<V>>;
  const auto& problem = static_cast<const Problem&>(given);
  const auto x = run.output<ElementOf<V>>(0);
  const auto residual = run.output<ScalarOf<V>>(1);
  const auto ranks = run.output<int64_t>(2);
  const bool inverts = problem.inverts && x;
  Engine engine(run);
  LeastSquares<Triangle> squares(engine, run, problem);
  const bool is_shared = squares.shares_design() && !problem.inverts;
  RightSides<V, Room<V>, Problem> sides(engine, run, problem, is_shared);
  const Result<V> inverse(engine.scratch, problem.is_wide ? x : x.transposed(), inverts, problem.rows,
                          problem.columns);
  const Vector<RealOf<V>> zeros(engine.scratch, inverts ? problem.rows : 0);
  for (int64_t i = 0; inverts && i < problem.rows; ++i) zeros[i] = RealOf<V>(0);

  MaskOf<V> is_left = no_lanes<V>();
  for (int64_t index = 0; index < run.count; index += sides.together()) {
    if (index == 0 || !is_shared) is_left = squares.factor(index);
    if constexpr (kSubstitutes) {
      // Gathered copies of a shared design would each be factored again.
      if (is_shared && any(is_left)) return run_triangle<Truncation<V>>(run, given);
    }
    RealOf<V> rank = squares.triangle().rank();
    for (int64_t first = index; first < index + sides.together(); first += kLanes<V>) {
      for_each_lane(is_left,
                    [&](int lane) { kSubstitutes ? run.defer(first + lane) : run.give_up(first + lane); });
      store_indices(&rank, ranks.from(first));
    }
    if (kSubstitutes && all(is_left)) continue;
    if (inverts) {
      squares.form_inverse(inverse.at(index), zeros.data());
      inverse.store(index);
    } else if (x || residual) {
      sides.for_each_block(index, [&](Room<V>& room, const ColumnBlock& block)
                                      HWY_ATTR { squares.solve(room, block, x, residual); });
    }
  }
}

// The usual and the careful kernel in lanes, which are compiled apart.
template <class T>
Plan lane_plan();

}  // namespace sheaf::lstsq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
