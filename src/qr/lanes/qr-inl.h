// Householder QR with one matrix a lane, with or without column pivoting.
//
// The plain factorisation looks left: a few columns stay in L1 while all earlier reflectors stream past. For
// a fixed order they stay in registers; but with only 16 of those, a fixed order looks right.
#if defined(SHEAF_QR_LANES_QR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_QR_INL_H
#undef SHEAF_QR_LANES_QR_INL_H
#else
#define SHEAF_QR_LANES_QR_INL_H
#endif

#include <algorithm>

#include "qr/lanes/panel-inl.h"
#include "qr/pivot-inl.h"
#include "simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// qr/factorization-inl.h describes the verbs.
template <IsPack V, int kOrder = kAnyOrder>
class LaneQr {
  using Real = RealOf<V>;
  static constexpr bool kFixed = kOrder != kAnyOrder;
  static constexpr bool kLooksRight = kFixed && Tuned<V>::kUnrolledQrLooksRight;
  using Reflectors = LaneReflectors<V, kOrder>;

 public:
  // The columns of one stage.
  static constexpr int kGroup = kFixed ? Tuned<V>::unrolled_together(kOrder) : Reflectors::kBlock;

  HWY_INLINE LaneQr(Engine& engine, const Shape& shape)
      : a_(engine.scratch, shape.rows, shape.columns),
        factors_(engine.scratch, Reflectors::kBlock * shape.columns),
        diagonal_(engine.scratch, shape.columns),
        places_(engine.scratch, 2 * shape.columns),
        scales_(engine.scratch, shape.columns),
        pivoted_(shape.pivoted) {}

  template <class From>
  HWY_INLINE void load(const From& a) {
    copy(a, a_.view());
  }

  SHEAF_INLINE_IF_FIXED void factor() {
    const FlushSubnormals flush;
    if (pivoted_) return factor_pivoted();
    for (int64_t j = 0; j < a_.view().columns; j += kGroup) factor_stage(j);
  }

  HWY_INLINE const ColumnScales<V, kOrder>& scales() const { return scales_; }
  HWY_INLINE Real* places() const { return places_.data(); }

  // `to` may be `spent_tile()`. It is NaN where the mark is.
  SHEAF_INLINE_IF_FIXED void form_r(const Matrix<V>& to, const FactorsOf<V> factors,
                                    const Real& given_mark = Real(0)) const {
    const Matrix<V> a = a_.view();
    const Matrix<V> r = to;
    const Real mark = given_mark;  // NOLINT(performance-unnecessary-copy-initialization): `r` may alias it
    SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
      const Real factor = factors[j] + mark;
      const int64_t above = std::min(j, r.rows);
      SHEAF_FOR (int64_t i = 0; i < above; ++i) r(i, j) = a(i, j) * factor;
      if (j < r.rows) r(j, j) = from_parts<V>(diagonal_[j] * factor, mark);
      SHEAF_FOR (int64_t i = j + 1; i < r.rows; ++i) r(i, j) = from_parts<V>(mark, mark);
    }
  }

  SHEAF_INLINE_IF_FIXED void multiply_q(const Matrix<V>& corner, const Matrix<V>& result) const {
    fill(result.column_range(0, corner.columns), V(0));
    set_identity(result.columns_from(corner.columns), Real(0), corner.columns);
    copy(corner, result.block(0, 0, corner.rows, corner.columns));
    const FlushSubnormals flush;
    for (int64_t j = 0; j < result.columns; j += kGroup) {
      multiply_by_q(reflectors(), result.column_range(j, j + kGroup),
                    std::max(corner.rows, std::min({j + kGroup, result.columns, result.rows})));
    }
  }

  SHEAF_INLINE_IF_FIXED void form_q(const Matrix<V>& q) const {
    const FlushSubnormals flush;
    for (int64_t j = 0; j < q.columns; j += kGroup) form_q_stage(q, j);
  }

  SHEAF_INLINE_IF_FIXED void apply_adjoint(const Matrix<V>& b, int /*threads*/) const {
    const FlushSubnormals flush;
    for (int64_t j = 0; j < b.columns; j += kGroup)
      multiply_by_adjoint(reflectors(), b.rows, b.column_range(j, j + kGroup));
  }

  // ---- Stages, for a caller that does other work between them ----

  // Factors the columns from j on, after those before them.
  SHEAF_INLINE_IF_FIXED void factor_stage(int64_t j) {
    const Reflectors h = reflectors();
    if constexpr (kLooksRight) {
      j == 0 ? scales_.take_in(h.vectors, 0, column_height<V>(kOrder)) : reflect_remaining(h, j - 1);
      diagonal_[j] = make_reflector(h, j);
      return;
    }
    const Matrix<V> panel = h.vectors.column_range(j, j + kGroup);
    scales_.take_in(panel, j, column_height<V>(panel.rows));
    multiply_by_adjoint(h, j, panel);
    if (j >= panel.rows) return;
    with_constant<kGroup>(panel.columns, [&]<int kWidth>(Constant<kWidth>) SHEAF_INLINE_LAMBDA {
      V dots[kWidth];
      take_tail_dots<kWidth>(panel.rows_from(j), dots);
      take_steps<kWidth>(j, dots);
    });
    if (!kFixed && j < h.count()) couple(h, j);
  }

  // Forms Q's columns from j on, or NaN for a matrix that is not finite.
  SHEAF_INLINE_IF_FIXED void form_q_stage(const Matrix<V>& q, int64_t j) const {
    const Matrix<V> x = q.column_range(j, j + kGroup);
    set_identity(x, scales_.mark(), j);
    multiply_by_q(reflectors(), x, j + x.columns);
  }

  // Negating row j of R and column j of Q, which may be absent, leaves their product as it is.
  SHEAF_INLINE_IF_FIXED void make_diagonal_positive(const Matrix<V>& q) {
    const Matrix<V> a = a_.view();
    for (int64_t j = 0; j < std::min(a.rows, a.columns); ++j) {
      const Real sign = diagonal_[j];
      diagonal_[j] = abs(sign);
      for (int64_t k = j + 1; k < a.columns; ++k) a(j, k) = times_sign(a(j, k), sign);
      for (int64_t i = 0; i < q.rows; ++i) q(i, j) = times_sign(q(i, j), sign);
    }
  }

  // Room for R, once the reflectors are no longer needed.
  HWY_INLINE Matrix<V> spent_tile() const { return a_.view(); }

 private:
  HWY_INLINE Reflectors reflectors() const { return {a_.view(), factors_.data()}; }

  // For kWidth columns from k on.
  template <int kWidth>
  HWY_INLINE void take_steps(int64_t k, V* dots) {
    diagonal_[k] = take_step<kWidth>(reflectors().from(k), dots);
    if constexpr (kWidth > 1) {
      if (k + 1 < a_.view().rows) take_steps<kWidth - 1>(k + 1, dots);
    }
  }

  HWY_NOINLINE void factor_pivoted() {
    const Reflectors h = reflectors();
    const Matrix<V> a = h.vectors;
    scales_.take_in(a, 0, column_height<V>(a.rows));
    const Real per_up = weight_per_up(scales_, column_height<V>(a.rows));
    Real* places = places_.data();
    Real* norms = places + a.columns;
    set_in_order(places, a.columns);
    for (int64_t k = 0; k < std::min(a.rows, a.columns); ++k) {
      for (int64_t j = k; j < a.columns; ++j) {
        const Matrix<V> column = a.column(j).rows_from(k);
        norms[j] = norm_from(squares_in(column), column) * (scales_.up[j] * per_up);
      }
      const Real chosen =
          select(scales_.is_finite(), choose_pivot(norms + k, places + k, a.columns - k, a.rows), places[k]);
      for (int64_t j = k + 1; j < a.columns; ++j) {
        const MaskOf<V> is_chosen = places[j] == chosen;
        if (!any(is_chosen)) continue;
        for (int64_t i = 0; i < a.rows; ++i) swap_if(is_chosen, a(i, k), a(i, j));
        swap_if(is_chosen, places[k], places[j]);
        swap_if(is_chosen, scales_.up[k], scales_.up[j]);
      }
      diagonal_[k] = make_reflector(h, k);
      reflect_remaining(h, k);
    }
    couple_all(h);
  }

  Tile<V, kOrder> a_;
  Vector<V, kOrder> factors_;
  Vector<Real, kOrder> diagonal_;
  Vector<Real, kFixed ? 1 : kAnyOrder> places_;  // and room for the norms; a fixed order does not pivot
  ColumnScales<V, kOrder> scales_;
  bool pivoted_;
};

SHEAF_DECLARE_FOR_PACKS(LaneQr);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
