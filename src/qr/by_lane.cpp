// Householder QR with one matrix a lane, with or without column pivoting (Businger and Golub, 1965).
//
// Each column is scaled by its own power of two, which leaves Q as it is and keeps small columns accurate.
// The plain factorisation looks left: a few columns stay in L1 while all earlier reflectors stream past.
#include <algorithm>

#include "qr/job.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/by_lane.cpp"
#include <hwy/foreach_target.h>

#include "qr/lane_reflectors-inl.h"
#include "qr/signs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {
namespace {

// Scales the columns down, all alike if `uniformly`, and keeps the way back in `up`. Returns the poison.
template <IsPack V>
HWY_INLINE V scale_columns(Matrix<V> a, bool uniformly, V* up) {
  V largest(0);
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < a.columns; ++j) {
    up[j] = largest_power(a.block(0, j, a.rows, 1));
    largest = max(largest, up[j]);
  }
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < a.columns; ++j) {
    const Scale<V> scale(uniformly ? largest : up[j]);
    multiply(a.block(0, j, a.rows, 1), scale.down);
    up[j] = scale.up;
  }
  return Scale<V>(largest).poison;
}

template <int kGroup, IsPack V>
HWY_INLINE void factor(Reflectors<V> h, V* diagonal) {
  const Matrix<V> a = h.vectors;
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < a.columns; j += kGroup) {
    const Matrix<V> group = column_group<kGroup>(a, j);
    if (const int64_t earlier = std::min(j, a.rows - 1); earlier > 0)
      reflect_few<1, kGroup>(h, 0, earlier, group);
    const Reflectors<V> so_far = {a.block(0, 0, a.rows, j + group.columns), h.tau};
    const int64_t end = std::min(a.rows, j + group.columns);
    for (int64_t k = j; k < end; ++k) {
      diagonal[k] = make_reflector(h, k);
      reflect_remaining<V, kGroup>(so_far, k);
    }
  }
}

// The norms are summed afresh at each step, so they cannot drift as updated ones do.
template <IsPack V>
void factor_pivoted(Reflectors<V> h, V* diagonal, V* perm) {
  const Matrix<V> a = h.vectors;
  const auto number = [](int64_t j) { return static_cast<ScalarOf<V>>(j); };
  for (int64_t j = 0; j < a.columns; ++j) perm[j] = V(number(j));
  for (int64_t k = 0; k < std::min(a.rows, a.columns); ++k) {
    V longest = squared_norm(a, k, k);
    V pivot(number(k));
    for (int64_t j = k + 1; j < a.columns; ++j) {
      const V square = squared_norm(a, k, j);
      pivot = select(square > longest, V(number(j)), pivot);
      longest = max(longest, square);
    }
    for (int64_t j = k + 1; j < a.columns; ++j) {
      const MaskOf<V> chosen = pivot == V(number(j));
      if (!any(chosen)) continue;
      for (int64_t i = 0; i < a.rows; ++i) swap_if(chosen, a(i, k), a(i, j));
      swap_if(chosen, perm[k], perm[j]);
    }
    diagonal[k] = make_reflector(h, k);
    reflect_remaining(h, k);
  }
}

template <IsPack V>
void store_permutation(const V* perm, const V& poison, const Stack<int64_t>& stack, int64_t index) {
  for (int64_t j = 0; j < stack.rows; ++j) {
    ScalarOf<V> lanes[kLanes<V>];
    V column = select(poison == V(0), perm[j], V(static_cast<ScalarOf<V>>(j)));
    move_entry(lanes, 1, column);
    for (int lane = 0; lane < kLanes<V>; ++lane)
      stack[index + lane](j, 0) = static_cast<int64_t>(lanes[lane]);
  }
}

// Replaces the reflectors by R.
template <IsPack V>
HWY_INLINE void form_r(Matrix<V> r, const V* diagonal, const V* up, const V poison) {
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < r.columns; ++j) {
    const V scale = up[j];
    const int64_t above = std::min(j, r.rows);
    for (int64_t i = 0; i < above; ++i) r(i, j) = mul_add(r(i, j), scale, poison);
    if (j < r.rows) r(j, j) = mul_add(diagonal[j], scale, poison);
    for (int64_t i = j + 1; i < r.rows; ++i) r(i, j) = poison;
  }
}

template <IsPack V, int kOrder>
HWY_INLINE void run_tiles(const QrJob<ScalarOf<V>> job) {
  constexpr bool kFixed = kOrder != kAnyOrder;
  constexpr int kGroup = kFixed ? 1 : kColumnsAtOnce<V>;
  const int64_t m = job.a.rows;
  const int64_t n = job.a.columns;
  const bool pivoted = !kFixed && job.pivoted;
  Scratch scratch;
  Tile<V, kOrder> a_tile(scratch, m, n);
  Tile<V, kOrder> q_tile(scratch, m, job.q ? job.q.columns : 0);
  Tile<V, kOrder, 1> tau(scratch, n, 1);
  Tile<V, kOrder, 1> diagonal(scratch, n, 1);
  Tile<V, kOrder, 1> up(scratch, n, 1);
  Tile<V, kOrder, 1> perm(scratch, n, 1);

  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    const Matrix<V> a = a_tile.view();
    const Matrix<V> q = q_tile.view();
    const Matrix<V> r = a.block(0, 0, kFixed ? kOrder : job.r ? job.r.rows : std::min(m, n), a.columns);
    const Reflectors<V> h = {a, tau.view().data};
    load_tile(job.a, index, a);
    const V poison = scale_columns(a, pivoted, up.view().data);
    if (pivoted) {
      factor_pivoted(h, diagonal.view().data, perm.view().data);
      if (job.perm) store_permutation(perm.view().data, poison, job.perm, index);
    } else {
      factor<kGroup>(h, diagonal.view().data);
    }
    set_identity(q, poison);
    if (job.q) multiply_by_q<V, kGroup>(h, q, Start::kIdentity);
    form_r(r, diagonal.view().data, up.view().data, poison);
    if (job.positive) make_diagonal_positive(kFixed || job.q ? q : Matrix<V>{}, r);
    store_tile(q, job.q, index);
    store_tile(r, job.r, index);
  }
}

template <IsPack V>
void run_any(const QrJob<ScalarOf<V>>& job) {
  run_tiles<V, kAnyOrder>(job);
}

template <IsPack V, int kOrder>
HWY_FLATTEN void run_fixed(const QrJob<ScalarOf<V>>& job) {
  run_tiles<V, kOrder>(job);
}

template <class T>
Kernel<QrJob<T>> qr_by_lane(const QrProblem& problem) {
  using V = Pack<T>;
  const int64_t entries = problem.rows * (problem.columns + problem.q_columns);
  const int64_t work = entries * (8 + std::min(problem.rows, problem.columns));
  const double nanoseconds = 0.15 * static_cast<double>(work) / kLanes<V>;
  if (problem.rows == problem.columns && !problem.pivoted) {
    if (problem.rows == 2) return {run_fixed<V, 2>, {nanoseconds, kLanes<V>}};
    if (problem.rows == 3) return {run_fixed<V, 3>, {nanoseconds, kLanes<V>}};
    if (problem.rows == 4) return {run_fixed<V, 4>, {nanoseconds, kLanes<V>}};
  }
  return {run_any<V>, {nanoseconds, kLanes<V>}};
}

}  // namespace

SHEAF_NAME_INSTANCES(qr_by_lane);

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf {
SHEAF_DISPATCH(Kernel<QrJob<T>>, qr_by_lane, (const QrProblem& problem), (problem));
}  // namespace sheaf
#endif
