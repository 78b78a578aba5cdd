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

#include "batch/lane_limits.h"
#include "qr/job.h"
#include "qr/lane_reflectors-inl.h"
#include "qr/signs-inl.h"
#include "simd/prefetch.h"
#include "simd/squad-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Factors `x`, the group of columns from j on, after the groups before it. Keeps the way back from its
// scaling in `up`, and returns its LargestPower.
template <int kGroup, IsPack V>
HWY_INLINE V factor_group(Reflectors<V> h, Matrix<V> x, int64_t j, V* diagonal, V* up) {
  V largest(0);
  SHEAF_FOR (int64_t c = 0; c < x.columns; ++c) {
    const Matrix<V> column = x.block(0, c, x.rows, 1);
    const V power = scan<LargestPower>(column);
    const Scale<V> scale(power);
    multiply(column, scale.down);
    up[j + c] = scale.up;
    largest = c == 0 ? power : max(largest, power);
  }
  if (j > 0 && x.rows > 1) reflect_few<1, kGroup>(h, 0, std::min(j, x.rows - 1), x);
  if (j >= x.rows) return largest;
  const Reflectors<V> own = {x.block(j, 0, x.rows - j, x.columns), h.tau + j};
  const int64_t on_diagonal = std::min(x.rows - j, x.columns);
  SHEAF_FOR (int64_t k = 0; k < on_diagonal; ++k) {
    diagonal[j + k] = make_reflector(own, k);
    reflect_remaining<V, kGroup>(own, k);
  }
  return largest;
}

// Pivoting compares columns, so it scales them all alike: as high as their sums of squares allow, which
// leaves the most room for small ones. Returns the LargestPower.
template <IsPack V>
HWY_INLINE V scale_uniformly(Matrix<V> a, V* up) {
  // Entries below 4 and a reflector that doubles one stay in range, when squared and summed over a column.
  constexpr int kSpareBits = 10;
  static_assert(int64_t{8} * 8 * kLongestLaneSide < 1 << 2 * kSpareBits);
  const V largest = scan<LargestPower>(a);
  const Scale<V> scale(largest * V(kTwoTo<V, kSpareBits - Limits<V>::max_exponent / 2>));
  multiply(a, scale.down);
  for (int64_t j = 0; j < a.columns; ++j) up[j] = scale.up;
  return largest;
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

// Forms `x`, the group of Q's columns from j on. Column j of an identity is left as it is by the reflectors
// after j, and reflector j needs no dot product with it.
template <int kGroup, IsPack V>
HWY_INLINE void form_q_group(Reflectors<V> h, Matrix<V> x, int64_t j, const V poison) {
  set_identity(x, poison, j);
  int64_t count = std::min(h.count(), j + kGroup);
  if (kGroup == 1 && j < count) {
    const V weight = h.tau[j] * h.vectors(j, j);
    SHEAF_FOR (int64_t i = j; i < x.rows; ++i) x(i, 0) = neg_mul_add(h.vectors(i, j), weight, x(i, 0));
    --count;
  }
  if (count > 0) reflect_few<-1, kGroup>(h, count - 1, count, x);
}

// Scales back the upper triangle of `a`, which may be `r`.
template <IsPack V>
HWY_INLINE void form_r(Matrix<V> a, const V* up, const V poison, Matrix<V> r) {
  SHEAF_FOR (int64_t j = 0; j < r.columns; ++j) {
    const V scale = up[j];
    const int64_t upper = std::min(j + 1, r.rows);
    SHEAF_FOR (int64_t i = 0; i < upper; ++i) r(i, j) = mul_add(a(i, j), scale, poison);
    SHEAF_FOR (int64_t i = j + 1; i < r.rows; ++i) r(i, j) = poison;
  }
}

// The stages of one tile.
template <IsPack V, int kOrder>
class LaneQr {
  using Job = QrJob<ScalarOf<V>>;
  static constexpr bool kFixed = kOrder != kAnyOrder;

 public:
  static constexpr int kGroup = kFixed ? 1 : kLinesAtOnce<V>;

  LaneQr() = default;
  HWY_INLINE LaneQr(Scratch& scratch, const Job& job)
      : a_(scratch, job.a.rows, job.a.columns),
        q_(scratch, job.a.rows, job.q ? job.q.columns : 0),
        columns_(scratch, job.a.columns, kVectors),
        largest_(0) {}

  HWY_INLINE void load(const Job& job, int64_t index) { load_tile(job.a, index, a_.view()); }

  HWY_INLINE void factor(int64_t j) {
    work_on_columns<kOrder>(column_group<kGroup>(a_.view(), j), [&](Matrix<V> x) SHEAF_INLINE_LAMBDA {
      const V power = factor_group<kGroup>(reflectors(), x, j, vector(kDiagonal), vector(kUp));
      largest_ = j == 0 ? power : max(largest_, power);
    });
  }

  HWY_INLINE void factor_with_pivots(const Job& job, int64_t index) {
    largest_ = scale_uniformly(a_.view(), vector(kUp));
    factor_pivoted(reflectors(), vector(kDiagonal), vector(kPerm));
    if (job.perm) store_permutation(vector(kPerm), poison(), job.perm, index);
  }

  HWY_INLINE void form_q(int64_t j) {
    work_on_columns<kOrder>(column_group<kGroup>(q_.view(), j), [&](Matrix<V> x) SHEAF_INLINE_LAMBDA {
      form_q_group<kGroup>(reflectors(), x, j, poison());
    });
  }

  HWY_INLINE void store(const Job& job, int64_t index) {
    Matrix<V> a = a_.view();
    Matrix<V> q = q_.view();
    if (!job.q) q.data = nullptr;
    const int64_t order = std::min(a.rows, a.columns);
    SHEAF_FOR (int64_t j = 0; j < order; ++j) a(j, j) = vector(kDiagonal)[j];
    if (job.positive) make_diagonal_positive(q, a);
    store_tile(q_.view(), job.q, index);
    if (!job.r) return;
    V in_registers[kFixed ? kOrder * kOrder : 1];
    Matrix<V> r = kFixed ? column_major(in_registers, kOrder, kOrder) : a.block(0, 0, job.r.rows, a.columns);
    form_r(a, vector(kUp), poison(), r);
    store_tile(r, job.r, index);
  }

 private:
  enum { kTau, kDiagonal, kUp, kPerm, kVectors };

  HWY_INLINE V* vector(int which) { return &columns_.view()(0, which); }
  HWY_INLINE Reflectors<V> reflectors() { return {a_.view(), vector(kTau)}; }
  HWY_INLINE V poison() const { return Scale<V>(largest_).poison; }

  Tile<V, kOrder> a_, q_;
  Tile<V, kOrder, kVectors> columns_;  // one entry of each vector for each column of A
  V largest_;
};

// Asks for as much of the tile at `index` as some columns hold, so that it arrives a share at each stage.
template <IsPack V, int kOrder, class T>
HWY_INLINE void prefetch_share(const Stack<T>& stack, int64_t index, int64_t j, int64_t columns) {
  const int64_t bytes = (kOrder != kAnyOrder ? kOrder : stack.rows) * int64_t{sizeof(V)};
  prefetch(stack.data, index * stack.step * int64_t{sizeof(T)} + j * bytes, columns * bytes);
}

template <IsPack V, int kOrder, int kTiles>
HWY_INLINE void qr_tiles(QrJob<ScalarOf<V>> job, LaneQr<V, kOrder> (&tiles)[kTiles]) {
  using Stages = LaneQr<V, kOrder>;
  constexpr bool kFixed = kOrder != kAnyOrder;
  constexpr int kGroup = Stages::kGroup;
  constexpr int kOperands = 3;  // A, Q and R
  const int64_t columns = kFixed ? kOrder : job.a.columns;
  const int64_t q_columns = kFixed ? kOrder : job.q.columns;
  for (Squad<V, kOperands, Stages, kTiles> squad(tiles, job.count); squad.advance();) {
    squad.each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA { tile.load(job, index); });
    if (!kFixed && job.pivoted) {
      squad.each([&](Stages& tile, int64_t index)
                     SHEAF_INLINE_LAMBDA { tile.factor_with_pivots(job, index); });
    } else {
      SHEAF_FOR (int64_t j = 0; j < columns; j += kGroup) {
        squad.each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA {
          tile.factor(j);
          prefetch_share<V, kOrder>(job.a, index + squad.kAdvance, j, kGroup);
          if (job.r) prefetch_share<V, kOrder>(job.r, index, j, kGroup);
        });
      }
    }
    if (job.q) {
      squad.each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA {
        SHEAF_FOR (int64_t j = 0; j < q_columns; j += kGroup) {
          tile.form_q(j);
          prefetch_share<V, kOrder>(job.q, index, j, kGroup);
        }
      });
    }
    squad.each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA { tile.store(job, index); });
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
