// The SVD of a matrix whose columns or rows differ in scale, in either family (Drmač and Veselić, 2008).
//
// With the rows sorted, a pivoted QR keeps each column and each row to its own rounding, and leaves an R
// whose rows are graded but far from parallel. Rotations G then make those rows orthogonal: G R = diag(s) Xᵀ.
// No step mixes the rounding of a large row into a small one, so each singular value is accurate relative to
// itself.
#if defined(SHEAF_SVD_JACOBI_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_JACOBI_INL_H
#undef SHEAF_SVD_JACOBI_INL_H
#else
#define SHEAF_SVD_JACOBI_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cmath>

#include "qr/factorization-inl.h"
#include "svd/orientation-inl.h"
#include "svd/row_rotations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <Number V>
class JacobiSvd {
  using Real = RealOf<V>;
  using Mask = MaskOf<V>;
  using Index = IndexOf<V>;
  using Qr = qr::HWY_NAMESPACE::Qr<V>;

 public:
  using Entry = V;
  static constexpr int kFixedOrder = kAnyOrder;

  JacobiSvd(Engine& engine, const Shape& shape)
      : shape_(shape),
        threads_(engine.threads),
        qr_(engine, {shape.rows, shape.columns, shape.u_columns, true}),
        completion_(engine, {shape.columns, shape.columns, shape.columns}),
        squares_{make_tile(engine), make_tile(engine), make_tile(engine), make_tile(engine)},
        values_(engine.scratch, 2 * shape.columns),
        orders_(engine.scratch, 2 * shape.columns) {}

  // Only a square matrix's small values depend on the scales of its rows.
  void load(const Stack<const ElementOf<V>>& a) {
    if (!is_square()) return qr_.load(a);
    copy(a, square(kSpare));
    column_maxima(square(kSpare).transposed(), values());
    sort_descending(values(), row_order(), shape_.rows);
    permute_rows(Permute::kIntoOrder, row_order(), square(kSpare), square(kSorted));
    qr_.load(square(kSorted));
  }

  Mask is_graded() const { return no_lanes<V>(); }

  HWY_NOINLINE Mask factor(const Matrix<V>& u, const Matrix<V>& w) {
    const int64_t n = shape_.columns;
    qr_.factor();
    // As high as the sum of all the squares allows, which leaves the most room for small rows.
    const auto entries = static_cast<uint64_t>(shape_.rows * n);
    const Scale<Real> whole(
        qr_.scales().largest,
        two_to<ScalarOf<V>>((Limits<V>::max_exponent - 8 - static_cast<int>(std::bit_width(entries))) / 2));
    up_ = whole.up;
    for (int64_t j = 0; j < n; ++j) values_[j] = qr_.scales().up[j] * whole.down;
    if constexpr (IsPlain<V>) clear_padding(square(kR));
    qr_.form_r(square(kR), values());
    set_identity(square(kRotations));
    const Mask failed =
        RowRotations<V>(square(kR), u ? square(kRotations) : Matrix<V>{}, values()).orthogonalize(threads_);

    for (int64_t i = 0; i < n; ++i) values_[i] = norm_from(squares_in(row_of_r(i)), row_of_r(i));
    sort_descending(values(), orders_.data(), n);
    if (u) form_u(u);
    if (w) form_w(w);
    return failed;
  }

  Real* values() const { return values_.data(); }
  Real up() const { return up_; }
  void make_rotations(const Matrix<V>& u, const Matrix<V>& w) {
    make_rotations_by_lu(threads_, u, values(), w);
  }

 private:
  enum Square { kR, kRotations, kSorted, kSpare };

  RowMajorTile<V> make_tile(Engine& engine) const { return {engine.scratch, shape_.columns, shape_.columns}; }
  HWY_INLINE Matrix<V> square(Square which) const { return squares_[which].view(); }
  HWY_INLINE Matrix<V> row_of_r(int64_t i) const { return square(kR).transposed().column(i); }
  bool is_square() const { return shape_.rows == shape_.columns; }
  Index* row_order() const { return orders_.data() + shape_.columns; }

  // U = Q Gᴴ, with the rows back in their places.
  void form_u(const Matrix<V>& u) {
    const Matrix<V> sorted = square(kSpare);
    permute_rows(Permute::kIntoOrder, orders_.data(), square(kRotations), sorted);
    conjugate(sorted);
    qr_.multiply_q(sorted.transposed(), is_square() ? square(kRotations) : u);
    if (is_square()) permute_rows(Permute::kOutOfOrder, row_order(), u, square(kRotations));
    clear_negative_zeros(u);
  }

  // W = P X, and X's columns are the rows at unit length.
  void form_w(const Matrix<V>& w) {
    const int64_t n = shape_.columns;
    Real* factors = values() + n;
    const Matrix<V> rows = square(kSorted);
    permute_rows(Permute::kIntoOrder, orders_.data(), square(kR), rows);
    const Mask is_short = values_[n - 1] * values_[n - 1] < Real(2 * kLeastRowSquare<V>);
    for (int64_t j = 0; j < n; ++j) factors[j] = select(is_short, Real(1), Real(1) / values_[j]);
    scale_columns(rows.transposed(), factors);
    if (any(is_short)) complete(is_short, rows.transposed(), factors);
    permute_rows(Permute::kOutOfOrder, qr_.places(), w, rows.transposed());
    clear_negative_zeros(w);
  }

  // Where the last columns are zero, or were too short to rotate, a QR makes an orthonormal basis of them
  // all.
  HWY_NOINLINE void complete(const Mask& lanes, const Matrix<V>& x, Real* signs) {
    const Matrix<V> spare = square(kSpare);
    const Real one(1);
    completion_.load(x);
    completion_.factor();
    completion_.form_r(spare, FactorsOf<V>::all(one));
    for (int64_t j = 0; j < x.columns; ++j) signs[j] = real(spare(j, j));
    completion_.form_q(spare);
    for_each_entry(x, [&](V& entry, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
      entry = select(lanes, times_sign(spare(i, j), signs[j]), entry);
    });
  }

  Shape shape_;
  int threads_;
  Qr qr_, completion_;
  RowMajorTile<V> squares_[4];
  Vector<Real> values_;   // and room for as many factors
  Vector<Index> orders_;  // of the values, then of A's rows
  Real up_{1};
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
