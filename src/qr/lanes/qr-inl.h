// Householder QR with one matrix a lane, with or without column pivoting.
//
// The plain factorisation looks left: a few columns stay in L1 while all earlier reflectors stream past. A
// fixed order takes one column at a time, and holds it in registers meanwhile.
#if defined(SHEAF_QR_LANES_QR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_QR_INL_H
#undef SHEAF_QR_LANES_QR_INL_H
#else
#define SHEAF_QR_LANES_QR_INL_H
#endif

#include <algorithm>

#include "qr/lanes/reflectors-inl.h"
#include "qr/pivot-inl.h"
#include "simd/dispatch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// qr/factorization-inl.h describes the verbs.
template <IsPack V, int kOrder = kAnyOrder>
class LaneQr {
  using Real = RealOf<V>;
  static constexpr bool kFixed = kOrder != kAnyOrder;
  static constexpr int kSplit = kFixed ? 1 : 0;  // reflect's kGroup

 public:
  // The columns of one stage.
  static constexpr int kGroup = kFixed ? 1 : kReflectedTogether<V>;

  HWY_INLINE LaneQr(Engine& engine, const Shape& shape)
      : a_(engine.scratch, shape.rows, shape.columns),
        taus_(engine.scratch, shape.columns),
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
    multiply_by_q(reflectors(), result);
  }

  SHEAF_INLINE_IF_FIXED void form_q(const Matrix<V>& q) const {
    const FlushSubnormals flush;
    for (int64_t j = 0; j < q.columns; j += kGroup) form_q_stage(q, j);
  }

  SHEAF_INLINE_IF_FIXED void apply_adjoint(const Matrix<V>& b, int /*threads*/) const {
    const FlushSubnormals flush;
    reflect<kAdjoint>(reflectors(), 0, reflectors().count(), b);
  }

  // ---- Stages, for a caller that does other work between them ----

  // Factors the columns from j on, after those before them.
  SHEAF_INLINE_IF_FIXED void factor_stage(int64_t j) {
    const LaneReflectors<V> h = reflectors();
    work_on(h.vectors.column_range(j, j + kGroup), [&](const Matrix<V> x) SHEAF_INLINE_LAMBDA {
      scales_.take_in(x, j, column_height<V>(x.rows));
      reflect<kAdjoint, kSplit>(h, 0, std::min(j, h.count()), x);
      if (j >= x.rows) return;
      const LaneReflectors<V> own = {x.rows_from(j), h.tau + j};
      const int64_t on_diagonal = std::min(x.rows - j, x.columns);
      SHEAF_FOR (int64_t k = 0; k < on_diagonal; ++k) {
        diagonal_[j + k] = make_reflector(own, k);
        reflect_remaining<kSplit>(own, k);
      }
    });
  }

  // Forms Q's columns from j on, or NaN for a matrix that is not finite. Column j of an identity is left as
  // it is by the reflectors after j, and reflector j needs no dot product with it.
  SHEAF_INLINE_IF_FIXED void form_q_stage(const Matrix<V>& q, int64_t j) const {
    const LaneReflectors<V> h = reflectors();
    work_on(q.column_range(j, j + kGroup), [&](const Matrix<V> x) SHEAF_INLINE_LAMBDA {
      set_identity(x, scales_.mark(), j);
      int64_t count = std::min(h.count(), j + kGroup);
      if (kGroup == 1 && j < count) {
        const V weight = h.tau[j] * conj(h.vectors(j, j));
        SHEAF_FOR (int64_t i = j; i < x.rows; ++i) x(i, 0) = neg_mul_add(h.vectors(i, j), weight, x(i, 0));
        --count;
      }
      reflect<kForward, kSplit>(h, count - 1, count, x);
    });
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
  HWY_INLINE LaneReflectors<V> reflectors() const { return {a_.view(), taus_.data()}; }

  // Calls `work(x)`, where x stands for these columns.
  template <class Work>
  HWY_INLINE static void work_on(const Matrix<V>& columns, const Work& work) {
    if constexpr (kFixed) {
      V entries[kOrder];
      const Matrix<V> x = column_major(entries, kOrder, 1);
      copy(columns, x);
      work(x);
      copy(x, columns);
    } else {
      work(columns);
    }
  }

  HWY_NOINLINE void factor_pivoted() {
    const LaneReflectors<V> h = reflectors();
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
  }

  Tile<V, kOrder> a_;
  Vector<V, kOrder> taus_;
  Vector<Real, kOrder> diagonal_;
  Vector<Real, kFixed ? 1 : kAnyOrder> places_;  // and room for the norms; a fixed order does not pivot
  ColumnScales<V, kOrder> scales_;
  bool pivoted_;
};

SHEAF_DECLARE_FOR_PACKS(LaneQr);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
