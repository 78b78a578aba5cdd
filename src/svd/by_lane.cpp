// The SVD with one matrix a lane: reflectors reduce A to a bidiagonal B = P^T A Q, QR sweeps factor B, and
// the reflectors carry B's vectors back. U and V are products of reflectors and rotations alone, so they are
// orthonormal at any rank.
#include <algorithm>
#include <bit>

#include "simd/dispatch.h"
#include "svd/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/by_lane.cpp"
#include <hwy/foreach_target.h>

#include "qr/lane_reflectors-inl.h"
#include "svd/lane_2x2-inl.h"
#include "svd/lane_bidiagonal-inl.h"
#include "svd/signs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

// `right` lies in the same tile as `left`: it is the transpose of A without its first column.
template <IsPack V>
void bidiagonalize(Reflectors<V> left, Reflectors<V> right, V* diagonal, V* superdiagonal) {
  for (int64_t k = 0; k < left.vectors.columns; ++k) {
    diagonal[k] = make_reflector(left, k);
    if (k == right.vectors.rows) return;
    reflect_remaining(left, k);
    superdiagonal[k] = make_reflector(right, k);
    reflect_remaining(right, k);
  }
}

// The sign of the determinant of the first `count` reflectors' product.
template <IsPack V>
V reflections(const V* tau, int64_t count) {
  V sign(0);
  for (int64_t k = 0; k < count; ++k) sign = bit_xor(sign, keep_if(tau[k] > V(0), V(-0.0)));
  return sign;
}

template <IsPack V>
HWY_INLINE void swap_columns_if(const MaskOf<V>& mask, Matrix<V> x, int64_t j, int64_t k) {
  if (!x) return;
  for (int64_t i = 0; i < x.rows; ++i) swap_if(mask, x(i, j), x(i, k));
}

// Sorts the values into descending order, and the vectors with them, by Batcher's merge exchange (Knuth,
// 5.2.2 M). Returns the sign of the permutation.
template <IsPack V>
V sort_values(V* values, int64_t count, Matrix<V> u, Matrix<V> v) {
  V sign(0);
  const auto top = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(count)) / 2);
  for (int64_t p = top; p > 0; p /= 2) {
    for (int64_t q = 2 * top, r = 0, distance = p; q > p; q /= 2, r = p, distance = q - p) {
      for (int64_t j = 0; j + distance < count; ++j) {
        if ((j & p) != r) continue;
        const MaskOf<V> rises = values[j] < values[j + distance];
        swap_if(rises, values[j], values[j + distance]);
        swap_columns_if(rises, u, j, j + distance);
        swap_columns_if(rises, v, j, j + distance);
        sign = bit_xor(sign, keep_if(rises, V(-0.0)));
      }
    }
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
  for (int64_t j = 0; j < x.columns; ++j) {
    for (int64_t i = 0; i < x.rows; ++i) x(i, j) = x(i, j) + poison;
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

template <IsPack V>
void run_any(const SvdJob<ScalarOf<V>>& job) {
  const int64_t m = job.a.rows;
  const int64_t n = job.a.columns;
  Scratch scratch;
  const auto tile = [&](bool needed, int64_t rows, int64_t columns) HWY_ATTR {
    return needed ? Tile<V, kAnyOrder>(scratch, rows, columns).view() : Matrix<V>{nullptr, 0, 0, 1, 0};
  };
  // The determinants of the factors are known without forming them.
  const Matrix<V> a = tile(true, m, n);
  const Matrix<V> u = tile(job.needs_u() && (job.u || !job.rotates()), m, job.u ? job.u.columns : n);
  const Matrix<V> v = tile(job.needs_v() && (job.v || !job.rotates()), n, n);
  const Matrix<V> u_of_b = u.block(0, 0, n, n);
  const Reflectors<V> left = {a, scratch.take<V>(n)};
  const Reflectors<V> right = {a.block(0, 1, m, n - 1).transposed(), scratch.take<V>(n)};
  Bidiagonal<V> b(scratch, n);
  V* const values = b.diagonal();

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    load_tile(job.a, index, a);
    const Scale<V> scale(largest_power(a));
    multiply(a, scale.down);
    bidiagonalize(left, right, values, b.superdiagonal());
    set_identity(u, V(0));
    set_identity(v, V(0));
    const MaskOf<V> failed = b.diagonalize(u_of_b, v, scale.poison);

    V flips(0);
    for (int64_t j = 0; j < n; ++j) flips = bit_xor(flips, move_sign_to_v(values[j], v, j));
    const V exchanges = sort_values(values, n, u_of_b, v);
    if (u) multiply_by_q(left, u, Start::kAnything);
    if (v) multiply_by_q(right, v.block(1, 0, n - 1, n), Start::kAnything);
    if (job.rotates()) {
      make_rotations(bit_xor(reflections(left.tau, n), exchanges),
                     bit_xor(bit_xor(reflections(right.tau, n - 1), exchanges), flips), u, values[n - 1], v);
    }
    store_results(job, index, scale, u, column_major(values, n, 1), v);
    if (any(failed)) for_each_lane(failed, [&](int lane) { job.on_failure(index + lane); });
  }
}

template <IsPack V>
HWY_FLATTEN void run_2x2(const SvdJob<ScalarOf<V>>& shared_job) {
  const auto job = shared_job;  // a copy that no store can alias
  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    V entries[3][4];
    V values[2];
    const Matrix<V> a = column_major(entries[0], 2, 2);
    const Matrix<V> u = column_major(entries[1], 2, 2);
    const Matrix<V> v = column_major(entries[2], 2, 2);
    load_tile(job.a, index, a);
    const Scale<V> scale(largest_power(a));
    multiply(a, scale.down);
    svd_2x2(a, u, values, v);
    if (!job.rotates()) move_sign_to_v(values[1], v, 1);
    store_results(job, index, scale, u, column_major(values, 2, 1), v);
  }
}

// Two vectors in flight hide the latency of the sweeps, until their tiles crowd L1. The bits are the same.
constexpr int64_t kMostPairedEntries = 400;

template <class T, int kWays>
Kernel<SvdJob<T>> with_ways(double nanoseconds) {
  return {run_any<Pack<T, kWays>>, {nanoseconds, kLanes<Pack<T, kWays>>}};
}

template <class T>
Kernel<SvdJob<T>> svd_by_lane(const SvdProblem& problem) {
  constexpr int kWidth = kLanes<Pack<T>>;
  const int64_t m = problem.rows;
  const int64_t n = problem.columns;
  if (m == 2 && n == 2) return {run_2x2<Pack<T, 2>>, {25.0 / kWidth, 2 * kWidth}};
  const double nanoseconds =
      static_cast<double>(n * (25 * n + m * (n + 4) * (problem.vectors ? 3 : 1) / 2)) / kWidth;
  const bool small = n * (problem.vectors ? m + n : m / 2) <= kMostPairedEntries &&
                     m * (problem.full ? m : n) <= kMostPairedEntries;
  if (small && problem.count > 2 * kWidth) return with_ways<T, 2>(nanoseconds);
  return with_ways<T, 1>(nanoseconds);
}

}  // namespace

SHEAF_NAME_INSTANCES(svd_by_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<SvdJob<T>>, svd_by_lane, (const SvdProblem& problem), (problem));
}  // namespace sheaf
#endif
