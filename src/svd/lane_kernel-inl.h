// The SVD with one matrix a lane: reflectors reduce A to a bidiagonal B = P^T A Q, QR sweeps factor B, and
// the reflectors carry B's vectors back. U and V are products of reflectors and rotations alone, so they are
// orthonormal at any rank.
#if defined(SHEAF_SVD_LANE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_LANE_KERNEL_INL_H
#undef SHEAF_SVD_LANE_KERNEL_INL_H
#else
#define SHEAF_SVD_LANE_KERNEL_INL_H
#endif

#include "core/sorting_network.h"
#include "qr/lane_reflectors-inl.h"
#include "svd/job.h"
#include "svd/lane_bidiagonal-inl.h"
#include "svd/signs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// `right` lies in the same tile as `left`: it is the transpose of A without its first column.
template <IsPack V>
SHEAF_INLINE_IF_FIXED void bidiagonalize(Reflectors<V> left, Reflectors<V> right, V* diagonal,
                                         V* superdiagonal) {
  SHEAF_FOR (int64_t k = 0; k < left.vectors.columns; ++k) {
    diagonal[k] = make_reflector(left, k);
    if (k == right.vectors.rows) continue;
    reflect_remaining(left, k);
    superdiagonal[k] = make_reflector(right, k);
    reflect_remaining(right, k);
  }
}

// The sign of the determinant of the first `count` reflectors' product.
template <IsPack V>
HWY_INLINE V reflections(const V* tau, int64_t count) {
  V sign(0);
  SHEAF_FOR (int64_t k = 0; k < count; ++k) sign = bit_xor(sign, keep_if(tau[k] > V(0), V(-0.0)));
  return sign;
}

template <IsPack V>
HWY_INLINE void swap_columns_if(const MaskOf<V>& mask, Matrix<V> x, int64_t j, int64_t k) {
  if (!x) return;
  SHEAF_FOR (int64_t i = 0; i < x.rows; ++i) swap_if(mask, x(i, j), x(i, k));
}

template <IsPack V>
HWY_INLINE void put_in_order(int64_t j, int64_t k, V* values, Matrix<V> u, Matrix<V> v, V& sign) {
  const MaskOf<V> rises = values[j] < values[k];
  swap_if(rises, values[j], values[k]);
  swap_columns_if(rises, u, j, k);
  swap_columns_if(rises, v, j, k);
  sign = bit_xor(sign, keep_if(rises, V(-0.0)));
}

// Sorts the values into descending order, and the vectors with them. Returns the sign of the permutation.
template <int kOrder, IsPack V>
SHEAF_INLINE_IF_FIXED V sort_values(V* values, int64_t count, Matrix<V> u, Matrix<V> v) {
  V sign(0);
  if constexpr (kOrder != kAnyOrder) {  // by insertion, which unrolls
    SHEAF_FOR (int64_t sorted = 1; sorted < count; ++sorted) {
      SHEAF_FOR (int64_t j = sorted; j > 0; --j) put_in_order(j - 1, j, values, u, v, sign);
    }
  } else {
    for_each_comparator(count,
                        [&](int64_t j, int64_t k) HWY_ATTR { put_in_order(j, k, values, u, v, sign); });
  }
  return sign;
}

// Moves the sign of `value` to column j of V, and returns it.
template <IsPack V>
HWY_INLINE V move_sign_to_v(V& value, Matrix<V> v, int64_t j) {
  const V sign = keep_if(value < V(0), V(-0.0));
  pass_sign_to_column(sign, v, j);
  value = abs(value);
  return sign;
}

// Adding the poison also turns -0 into +0, the one trace that a neighbour's longer iteration could leave.
template <IsPack V>
HWY_INLINE void store_marked(Matrix<V> x, const V poison, const Stack<ScalarOf<V>>& stack, int64_t index) {
  if (!stack) return;
  SHEAF_FOR (int64_t j = 0; j < x.columns; ++j) {
    SHEAF_FOR (int64_t i = 0; i < x.rows; ++i) x(i, j) = x(i, j) + poison;
  }
  store_tile(x, stack, index);
}

template <IsPack V>
HWY_INLINE void store_results(const SvdJob<ScalarOf<V>>& job, int64_t index, const Scale<V>& scale,
                              Matrix<V> u, Matrix<V> s, Matrix<V> v) {
  fix_signs(job.signs, s.rows, u, v);
  multiply(s, scale.up);
  store_marked(u, scale.poison, job.u, index);
  store_marked(s, scale.poison, job.s, index);
  store_marked(v, scale.poison, job.v, index);
}

// A fixed order forms both factors or neither, as kVectors says.
template <IsPack V, int kOrder, bool kVectors = true>
HWY_INLINE void svd_tiles(SvdJob<ScalarOf<V>> job) {
  constexpr bool kFixed = kOrder != kAnyOrder;
  Scratch scratch;
  Tile<V, kOrder> a_tile(scratch, job.a.rows, job.a.columns);
  const Matrix<V> a = a_tile.view();
  const int64_t m = a.rows;
  const int64_t n = a.columns;
  const bool forms_u = kFixed ? kVectors : job.needs_u();
  const bool forms_v = kFixed ? kVectors : job.needs_v();
  Tile<V, kOrder> u_tile(scratch, m, job.u ? job.u.columns : n);
  Tile<V, kOrder> v_tile(scratch, n, n);
  Tile<V, kOrder, 2> taus(scratch, n, 2);
  Bidiagonal<V, kOrder> b(scratch, n);
  const Matrix<V> u = forms_u ? u_tile.view() : Matrix<V>{nullptr, 0, 0, 1, 0};
  const Matrix<V> v = forms_v ? v_tile.view() : Matrix<V>{nullptr, 0, 0, 1, 0};
  const Matrix<V> u_of_b = u.block(0, 0, forms_u ? n : 0, n);
  Reflectors<V> left = {a, &taus.view()(0, 0)};
  Reflectors<V> right = {a.block(0, 1, m, n - 1).transposed(), &taus.view()(0, 1)};
  V* const values = b.diagonal();

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    load_tile(job.a, index, a);
    const Scale<V> scale(scan<LargestPower>(a));
    multiply(a, scale.down);
    bidiagonalize(left, right, values, b.superdiagonal());
    set_identity(u, V(0));
    set_identity(v, V(0));
    const MaskOf<V> failed = b.diagonalize(u_of_b, v, scale.poison);

    V flips(0);
    SHEAF_FOR (int64_t j = 0; j < n; ++j) flips = bit_xor(flips, move_sign_to_v(values[j], v, j));
    const V exchanges = sort_values<kOrder>(values, n, u_of_b, v);
    if (u) multiply_by_q(left, u);
    if (v) multiply_by_q(right, v.block(1, 0, n - 1, n));
    if (job.rotates()) {
      make_rotations(bit_xor(reflections(left.tau, n), exchanges),
                     bit_xor(bit_xor(reflections(right.tau, n - 1), exchanges), flips), u, values[n - 1], v);
    }
    store_results(job, index, scale, u, column_major(values, n, 1), v);
    if (any(failed)) for_each_lane(failed, [&](int lane) { job.on_failure(index + lane); });
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
