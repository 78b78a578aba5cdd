// Products of Householder reflectors, one matrix a lane.
//
// A few reflectors act as a block: one pass over the rows takes all their dot products with some columns, a
// small triangular system turns those into weights (Puglisi, 1992), and a second pass subtracts.
#if defined(SHEAF_QR_LANES_REFLECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_REFLECTORS_INL_H
#undef SHEAF_QR_LANES_REFLECTORS_INL_H
#else
#define SHEAF_QR_LANES_REFLECTORS_INL_H
#endif

#include <algorithm>
#include <utility>

#include "qr/householder-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Reflector k acts on rows k and beyond, and its vector is column k of `vectors` from the diagonal down.
template <IsPack V, int kOrder = kAnyOrder>
struct LaneReflectors {
  // Unrolled code keeps the processor busy without blocks.
  static constexpr int kBlock = kOrder == kAnyOrder ? Tuned<V>::kReflectorBlock : 1;

  Matrix<V> vectors;
  V* factors;  // kBlock for each column

  // A real reflector of the last row alone is the identity.
  HWY_INLINE int64_t count() const {
    return std::clamp<int64_t>(vectors.rows - (IsReal<V> ? 1 : 0), 0, vectors.columns);
  }
  HWY_INLINE V& tau(int64_t k) const { return factors[k * kBlock]; }
  // v_kᴴ v_i, for an earlier reflector i of k's block. `couple` sets it.
  HWY_INLINE V& coupling(int64_t k, int64_t i) const { return factors[k * kBlock + k - i]; }
  // Those from k on, which see no row above it.
  HWY_INLINE LaneReflectors from(int64_t k) const {
    return {vectors.rows_from(k).columns_from(k), factors + k * kBlock};
  }
};

// Turns column k into reflector k, and returns beta. The arguments are make_householder's.
template <IsPack V, int kOrder, class Remeasure>
HWY_INLINE RealOf<V> make_reflector(const LaneReflectors<V, kOrder>& h, int64_t k,
                                    const RealOf<V>& tail_squares, const Remeasure& remeasure) {
  if (k >= h.count()) {
    h.tau(k) = V(0);
    return real(h.vectors(k, k));
  }
  const Householder<V> reflector =
      make_householder(h.vectors.column(k).rows_from(k), tail_squares, remeasure);
  h.vectors(k, k) = reflector.head;
  h.tau(k) = reflector.tau;
  return reflector.beta;
}

template <IsPack V, int kOrder>
HWY_INLINE RealOf<V> make_reflector(const LaneReflectors<V, kOrder>& h, int64_t k) {
  const auto measure = [&]() SHEAF_INLINE_LAMBDA { return squares_in(h.vectors.column(k).rows_from(k + 1)); };
  return make_reflector(h, k, measure(), measure);
}

// Completes the block that starts at reflector `first`.
template <IsPack V, int kOrder>
SHEAF_INLINE_IF_FIXED void couple(const LaneReflectors<V, kOrder>& all, int64_t first) {
  const LaneReflectors<V, kOrder> h = all.from(first);
  with_constant<LaneReflectors<V, kOrder>::kBlock>(
      h.count(), [&]<int kCount>(Constant<kCount>) SHEAF_INLINE_LAMBDA {
        V sums[kCount][kCount];
        const auto add_row = [&](int64_t row, int end) SHEAF_INLINE_LAMBDA {
          SHEAF_UNROLLED_FOR(int k = 1; k < end; ++k) {
            SHEAF_UNROLLED_FOR(int i = 0; i < k; ++i)
            sums[k][i] = conj_mul_add(h.vectors(row, k), h.vectors(row, i), sums[k][i]);
          }
        };
        SHEAF_UNROLLED_FOR(int row = 1; row < kCount; ++row) {
          SHEAF_UNROLLED_FOR(int i = 0; i < row; ++i) sums[row][i] = V(0);
          add_row(row, row + 1);
        }
        for (int64_t row = kCount; kCount > 1 && row < h.vectors.rows; ++row) add_row(row, kCount);
        SHEAF_UNROLLED_FOR(int k = 1; k < kCount; ++k) {
          SHEAF_UNROLLED_FOR(int i = 0; i < k; ++i) h.coupling(k, i) = sums[k][i];
        }
      });
}

// Applies the first kCount reflectors to kColumns columns, which are zero from `nonzero_rows` on.
template <int kCount, int kColumns, IsPack V, int kOrder>
SHEAF_INLINE_IF_FIXED void reflect_columns(const LaneReflectors<V, kOrder>& reflectors, Side side,
                                           const Matrix<V>& columns, int64_t nonzero_rows) {
  const LaneReflectors<V, kOrder> h = reflectors;
  const Matrix<V> x = columns;
  V weights[kCount][kColumns];
  // Calls `visit(entry of v_k, k)` for the reflectors before `end`.
  const auto each = [&](int64_t row, int end, const auto& visit) SHEAF_INLINE_LAMBDA {
    SHEAF_UNROLLED_FOR(int k = 0; k < end; ++k) visit(V(h.vectors(row, k)), k);
  };
  const auto add_row = [&](int64_t row, int end) SHEAF_INLINE_LAMBDA {
    each(row, end, [&](const V& v, int k) SHEAF_INLINE_LAMBDA {
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c)
      weights[k][c] = conj_mul_add(v, x(row, c), weights[k][c]);
    });
  };
  SHEAF_UNROLLED_FOR(int row = 0; row < kCount; ++row) {
    add_row(row, row);
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) weights[row][c] = conj(h.vectors(row, row)) * x(row, c);
  }
  SHEAF_FOR (int64_t row = kCount; row < nonzero_rows; ++row) add_row(row, kCount);

  // Qᴴ takes the reflectors in rising order, and Q in falling order.
  const auto settle = [&]<bool kRises>(std::bool_constant<kRises>) SHEAF_INLINE_LAMBDA {
    SHEAF_UNROLLED_FOR(int step = 0; step < kCount; ++step) {
      const int k = kRises ? step : kCount - 1 - step;
      SHEAF_UNROLLED_FOR(int done = 0; done < step; ++done) {
        const int i = kRises ? done : kCount - 1 - done;
        const V dot = kRises ? h.coupling(k, i) : conj(h.coupling(i, k));
        SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c)
        weights[k][c] = neg_mul_add(dot, weights[i][c], weights[k][c]);
      }
      const V tau = kRises ? conj(h.tau(k)) : h.tau(k);
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) weights[k][c] = weights[k][c] * tau;
    }
  };
  side == Side::kAdjoint ? settle(std::true_type()) : settle(std::false_type());

  const auto update_row = [&](int64_t row, int end) SHEAF_INLINE_LAMBDA {
    V entries[kColumns];
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) entries[c] = x(row, c);
    each(row, end, [&](const V& v, int k) SHEAF_INLINE_LAMBDA {
      SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) entries[c] = neg_mul_add(v, weights[k][c], entries[c]);
    });
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) x(row, c) = entries[c];
  };
  SHEAF_UNROLLED_FOR(int row = 0; row < kCount; ++row) update_row(row, row + 1);
  SHEAF_FOR (int64_t row = kCount; row < x.rows; ++row) update_row(row, kCount);
}

// Applies the reflectors from `first` to `end`, which are of one block, to any number of columns.
template <IsPack V, int kOrder>
HWY_INLINE void reflect_block(const LaneReflectors<V, kOrder>& h, int64_t first, int64_t end, Side side,
                              const Matrix<V>& x, int64_t nonzero_rows) {
  with_constant<LaneReflectors<V, kOrder>::kBlock>(end - first, [&]<int kCount>(
                                                                    Constant<kCount>) SHEAF_INLINE_LAMBDA {
    for_each_group<Tuned<V>::reflected_together(kCount, Traits<V>::kVectors)>(
        x.rows_from(first), [&]<int kWidth>(const Matrix<V>& group, Constant<kWidth>) SHEAF_INLINE_LAMBDA {
          reflect_columns<kCount, kWidth>(h.from(first), side, group, nonzero_rows - first);
        });
  });
}

// x = Qᴴ x, where Q is the product of the reflectors before `end`.
template <IsPack V, int kOrder>
SHEAF_INLINE_IF_FIXED void multiply_by_adjoint(const LaneReflectors<V, kOrder>& h, int64_t end,
                                               const Matrix<V>& x) {
  end = std::min(end, h.count());
  SHEAF_FOR (int64_t first = 0; first < end; first += h.kBlock)
    reflect_block(h, first, std::min(first + h.kBlock, end), Side::kAdjoint, x, x.rows);
}

// x = Q x. It is zero from `nonzero_rows` on, so the reflectors from there on leave it as it is.
template <IsPack V, int kOrder>
SHEAF_INLINE_IF_FIXED void multiply_by_q(const LaneReflectors<V, kOrder>& h, const Matrix<V>& x,
                                         int64_t nonzero_rows) {
  const int64_t end = std::min(nonzero_rows, h.count());
  SHEAF_FOR (int64_t first = round_up(end, h.kBlock) - h.kBlock; first >= 0; first -= h.kBlock)
    reflect_block(h, first, std::min(first + h.kBlock, end), Side::kQ, x,
                  std::exchange(nonzero_rows, x.rows));
}

// Applies reflector k's adjoint to the columns after its own.
template <IsPack V, int kOrder>
HWY_INLINE void reflect_remaining(const LaneReflectors<V, kOrder>& h, int64_t k) {
  if (k < h.count())
    reflect_block(h, k, k + 1, Side::kAdjoint, h.vectors.columns_from(k + 1), h.vectors.rows);
}

// For reflectors that were made one at a time.
template <IsPack V, int kOrder>
HWY_INLINE void couple_all(const LaneReflectors<V, kOrder>& h) {
  for (int64_t first = 0; h.kBlock > 1 && first < h.count(); first += h.kBlock) couple(h, first);
}

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
