// The SVD with one matrix a lane: reflectors reduce A to a real bidiagonal B, QR sweeps factor B, and the
// reflectors carry B's vectors back. U and W are products of reflectors and rotations alone, so they are
// orthonormal at any rank.
#if defined(SHEAF_SVD_LANES_SVD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANES_SVD_INL_H
#undef SHEAF_SVD_LANES_SVD_INL_H
#else
#define SHEAF_SVD_LANES_SVD_INL_H
#endif

#include "core/sorting_network.h"
#include "qr/lanes/reflectors-inl.h"
#include "simd/dispatch.h"
#include "svd/lanes/bidiagonal-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// A tile of A, and its scale, for the methods of this family.
template <IsPack V, int kOrder>
class LaneInput {
  using Real = RealOf<V>;

 public:
  using Entry = V;
  static constexpr int kFixedOrder = kOrder;

  HWY_INLINE LaneInput(Engine& engine, const Shape& shape)
      : a_(engine.scratch, shape.rows, shape.columns), scales_(engine.scratch, shape.columns) {}

  template <class From>
  HWY_INLINE void load(const From& a) {
    copy(a, a_.view());
    scales_.measure(a_.view());
  }

  HWY_INLINE Real up() const { return Scale<Real>(scales_.largest).up + scales_.mark(); }

 protected:
  HWY_INLINE void scale_to_one() const {
    const Real down = Scale<Real>(scales_.largest).down;
    scale_columns(a_.view(), FactorsOf<V>::all(down));
  }

  Tile<V, kOrder> a_;
  ColumnScales<V, kOrder> scales_;
};

// Moves the sign of `value` to column j of W, and returns it.
template <IsRealPack V>
HWY_INLINE V move_sign_to_w(V& value, const Matrix<V>& w, int64_t j) {
  const V sign = keep_if(value < V(0), V(-0.0));
  pass_sign_to_column(sign, w, j);
  value = abs(value);
  return sign;
}

template <IsPack V, int kOrder = kAnyOrder>
class LaneSvd : public LaneInput<V, kOrder> {
  using Real = RealOf<V>;
  using Reflectors = qr::HWY_NAMESPACE::LaneReflectors<V, kOrder>;
  using LaneInput<V, kOrder>::a_;
  using LaneInput<V, kOrder>::scales_;

 public:
  HWY_INLINE LaneSvd(Engine& engine, const Shape& shape)
      : LaneInput<V, kOrder>(engine, shape),
        left_factors_(engine.scratch, Reflectors::kBlock * shape.columns),
        right_factors_(engine.scratch, Reflectors::kBlock * shape.columns),
        b_(engine.scratch, shape.columns),
        exchanges_(0),
        flips_(0) {}

  SHEAF_INLINE_IF_FIXED MaskOf<V> is_graded() const {
    return has_unlike_scales(a_.view(), scales_, scales_.down.data());
  }

  SHEAF_INLINE_IF_FIXED MaskOf<V> factor(const Matrix<V>& u, const Matrix<V>& w) {
    const int64_t n = a_.view().columns;
    MaskOf<V> failed = no_lanes<V>();
    this->scale_to_one();
    flushed_if_worthwhile<kOrder>([&]() SHEAF_INLINE_LAMBDA {
      bidiagonalize();
      set_identity(u);
      set_identity(w);
      const Matrix<Real> u_of_b = real_parts(u.row_range(0, n).column_range(0, n));
      const Matrix<Real> w_of_b = real_parts(w);
      failed = b_.diagonalize(u_of_b, w_of_b, scales_.is_finite());
      flips_ = exchanges_ = Real(0);
      SHEAF_FOR (int64_t j = 0; j < n; ++j) flips_ = bit_xor(flips_, move_sign_to_w(values()[j], w_of_b, j));
      sort_values(u_of_b, w_of_b);
      if (u) transform_back(left(), u, std::max(n, u.columns));
      if (w) transform_back(right(), w.rows_from(1), n - 1);
    });
    clear_negative_zeros(u, scales_.mark());
    clear_negative_zeros(w, scales_.mark());
    return failed;
  }

  HWY_INLINE Real* values() const { return b_.diagonal(); }

  // Each reflection and each exchange has turned a determinant's sign.
  HWY_INLINE void make_rotations(const Matrix<V>& u, const Matrix<V>& w) {
    const auto reflected = [](Real sign, const Reflectors& h) SHEAF_INLINE_LAMBDA {
      const int64_t count = h.count();
      SHEAF_FOR (int64_t k = 0; k < count; ++k) sign = negate_if(real(h.tau(k)) > Real(0), sign);
      return sign;
    };
    turn_into_rotations(reflected(exchanges_, left()), reflected(bit_xor(exchanges_, flips_), right()), u,
                        values(), w);
  }

 private:
  HWY_INLINE Reflectors left() const { return {a_.view(), left_factors_.data()}; }
  // They lie in the same tile: they are the left reflectors of the transpose of A without its first column.
  HWY_INLINE Reflectors right() const {
    return {a_.view().columns_from(1).transposed(), right_factors_.data()};
  }

  HWY_INLINE static Matrix<Real> real_parts(const Matrix<V>& x) {
    return {reinterpret_cast<Real*>(x.data), x.rows, x.columns, x.row_stride * kParts<V>,
            x.column_stride * kParts<V>};
  }

  HWY_INLINE void bidiagonalize() {
    const int64_t n = a_.view().columns;
    SHEAF_FOR (int64_t k = 0; k < n; ++k) {
      b_.diagonal()[k] = make_reflector(left(), k);
      if (k == n - 1) continue;
      reflect_remaining(left(), k);
      b_.superdiagonal()[k] = make_reflector(right(), k);
      reflect_remaining(right(), k);
    }
  }

  HWY_INLINE static void transform_back(const Reflectors& h, const Matrix<V>& x, int64_t nonzero_rows) {
    couple_all(h);
    multiply_by_q(h, x, nonzero_rows);
  }

  // Into descending order, and the vectors with them.
  HWY_INLINE void sort_values(const Matrix<Real> u, const Matrix<Real> w) {
    const int64_t n = a_.view().columns;
    const auto put_in_order = [&](int64_t j, int64_t k) SHEAF_INLINE_LAMBDA {
      const MaskOf<V> rises = values()[j] < values()[k];
      swap_if(rises, values()[j], values()[k]);
      SHEAF_FOR (int64_t i = 0; i < u.rows; ++i) swap_if(rises, u(i, j), u(i, k));
      SHEAF_FOR (int64_t i = 0; i < w.rows; ++i) swap_if(rises, w(i, j), w(i, k));
      exchanges_ = negate_if(rises, exchanges_);
    };
    if constexpr (kOrder != kAnyOrder) {  // by insertion, which unrolls
      SHEAF_FOR (int64_t sorted = 1; sorted < n; ++sorted) {
        SHEAF_FOR (int64_t j = sorted; j > 0; --j) put_in_order(j - 1, j);
      }
    } else {
      for_each_comparator(n, [&](int64_t j, int64_t k) HWY_ATTR { put_in_order(j, k); });
    }
  }

  Vector<V, kOrder> left_factors_, right_factors_;
  Bidiagonal<Real, kOrder> b_;
  Real exchanges_, flips_;  // only their signs count
};

SHEAF_DECLARE_FOR_PACKS(LaneSvd);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
