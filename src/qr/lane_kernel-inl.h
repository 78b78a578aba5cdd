// Householder QR with one matrix a lane, with or without column pivoting (Businger and Golub, 1965).
//
// Each column is scaled by its own power of two, which leaves Q as it is and keeps small columns accurate.
// The plain factorisation looks left: a few columns stay in L1 while all earlier reflectors stream past.
#if defined(SHEAF_QR_LANE_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANE_KERNEL_INL_H
#undef SHEAF_QR_LANE_KERNEL_INL_H
#else
#define SHEAF_QR_LANE_KERNEL_INL_H
#endif

#include <algorithm>

#include "qr/job.h"
#include "qr/lane_reflectors-inl.h"
#include "qr/signs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Scales the columns and keeps the way back in `up`. Returns the poison. Pivoting compares columns, so it
// scales them `uniformly`: as high as their sums of squares allow, which leaves the most room for small ones.
template <IsPack V>
HWY_INLINE V scale_columns(Matrix<V> a, bool uniformly, V* up) {
  constexpr auto kLift = kTwoTo<V, 10 - Limits<V>::max_exponent / 2>;
  V largest(0);
  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    up[j] = scan<LargestPower>(a.block(0, j, a.rows, 1));
    largest = max(largest, up[j]);
  }
  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    const Scale<V> scale(uniformly ? largest * V(kLift) : up[j]);
    multiply(a.block(0, j, a.rows, 1), scale.down);
    up[j] = scale.up;
  }
  return Scale<V>(largest).poison;
}

// Factors the columns from `first` up to `last`, a group at a time. Each step ends by applying all reflectors
// so far to the next group.
template <int kGroup, IsPack V>
HWY_INLINE void factor_plain(Reflectors<V> h, V* diagonal, int64_t first, int64_t last) {
  const Matrix<V> a = h.vectors;
  SHEAF_FOR (int64_t j = first; j < last; j += kGroup) {
    const int64_t next = std::min(a.columns, j + kGroup);
    const int64_t end = std::min(a.rows, next);
    SHEAF_FOR (int64_t k = j; k < end; ++k) {
      diagonal[k] = make_reflector(h, k);
      reflect_remaining<V, kGroup>({a.block(0, 0, a.rows, next), h.tau}, k);
    }
    if (next < a.columns && a.rows > 1) {
      reflect_few<1, kGroup>(h, 0, std::min(next, a.rows - 1), column_group<kGroup>(a, next));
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
  SHEAF_FOR (int64_t j = 0; j < r.columns; ++j) {
    const V scale = up[j];
    const int64_t above = std::min(j, r.rows);
    SHEAF_FOR (int64_t i = 0; i < above; ++i) r(i, j) = mul_add(r(i, j), scale, poison);
    if (j < r.rows) r(j, j) = mul_add(diagonal[j], scale, poison);
    SHEAF_FOR (int64_t i = j + 1; i < r.rows; ++i) r(i, j) = poison;
  }
}

// Each branch has its own stores: were they to meet, the compiler would shuffle the tiles between registers.
template <IsPack V>
HWY_INLINE void store_factors(const QrJob<ScalarOf<V>>& job, int64_t index, Matrix<V> q, Matrix<V> r) {
  if (job.positive) {
    make_diagonal_positive(q, r);
    store_tile(q, job.q, index);
    store_tile(r, job.r, index);
  } else {
    store_tile(q, job.q, index);
    store_tile(r, job.r, index);
  }
}

// Past this, holding two tiles costs more than the waits that run_overlapped fills.
constexpr int kLargestOverlappedOrder = 4;

// The factorisation of one tile, in two stages.
template <IsPack V, int kOrder>
class LaneQr {
  using Job = QrJob<ScalarOf<V>>;
  static constexpr bool kFixed = kOrder != kAnyOrder;
  // Left to `finish`, so that each stage of an overlapped pair has a root to wait for.
  static constexpr int kLateColumns = kFixed && kOrder <= kLargestOverlappedOrder ? 2 : 0;
  static constexpr int kGroup = kFixed ? 1 : kLinesAtOnce<V>;

 public:
  HWY_INLINE LaneQr(Scratch& scratch, const Job& job)
      : a_(scratch, job.a.rows, job.a.columns), columns_(scratch, job.a.columns, kVectors) {}

  HWY_INLINE void start(const Job& job, int64_t index) {
    const bool pivoted = !kFixed && job.pivoted;
    load_tile(job.a, index, a_.view());
    poison_ = scale_columns(a_.view(), pivoted, vector(kUp));
    if (!pivoted)
      return factor_plain<kGroup>(reflectors(), vector(kDiagonal), 0, a_.view().columns - kLateColumns);
    factor_pivoted(reflectors(), vector(kDiagonal), vector(kPerm));
    if (job.perm) store_permutation(vector(kPerm), poison_, job.perm, index);
  }

  // `q` is room for Q.
  HWY_INLINE void finish(const Job& job, int64_t index, Matrix<V> q) {
    factor_plain<kGroup>(reflectors(), vector(kDiagonal), kOrder - kLateColumns, kOrder);

    Matrix<V> r = a_.view();
    if (!kFixed) r.rows = job.r ? job.r.rows : std::min(r.rows, r.columns);
    set_identity(q, poison_);
    if (job.q) multiply_by_q<V, kGroup>(reflectors(), q, Start::kIdentity);
    form_r(r, vector(kDiagonal), vector(kUp), poison_);
    store_factors(job, index, kFixed || job.q ? q : Matrix<V>{}, r);
  }

  HWY_INLINE void take(LaneQr& other) {
    copy(other.a_.view(), a_.view());
    copy(other.columns_.view().block(0, 0, kOrder, kPerm), columns_.view());
    poison_ = other.poison_;
  }

 private:
  enum { kTau, kDiagonal, kUp, kPerm, kVectors };

  HWY_INLINE V* vector(int which) { return &columns_.view()(0, which); }
  HWY_INLINE Reflectors<V> reflectors() { return {a_.view(), vector(kTau)}; }

  Tile<V, kOrder> a_;
  Tile<V, kOrder, kVectors> columns_;  // one entry of each vector for each column of A
  V poison_;
};

template <IsPack V, int kOrder, class Stages = LaneQr<V, kOrder>>
HWY_INLINE void run_in_turn(QrJob<ScalarOf<V>> job) {
  Scratch scratch;
  Tile<V, kOrder> q(scratch, job.a.rows, job.q ? job.q.columns : 0);
  Stages tile(scratch, job);
  for (int64_t index = 0; index < job.count; index += kLanes<V>) {
    tile.start(job, index);
    tile.finish(job, index, q.view());
  }
}

// Finishes a tile only after starting the next, which gives the processor work while that one waits for its
// roots and divisions.
template <IsPack V, int kOrder, class Stages = LaneQr<V, kOrder>>
HWY_INLINE void run_overlapped(QrJob<ScalarOf<V>> job) {
  Scratch scratch;
  Tile<V, kOrder> q(scratch, job.a.rows, job.q ? job.q.columns : 0);
  Stages current(scratch, job);
  Stages previous(scratch, job);
  for (int64_t index = 0; index <= job.count; index += kLanes<V>) {
    if (index < job.count) current.start(job, index);
    if (index > 0) previous.finish(job, index - kLanes<V>, q.view());
    previous.take(current);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
