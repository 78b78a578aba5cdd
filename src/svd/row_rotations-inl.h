// One-sided Jacobi: plane rotations that make the rows of a square matrix orthogonal, in either family.
#if defined(SHEAF_SVD_ROW_ROTATIONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_ROW_ROTATIONS_INL_H
#undef SHEAF_SVD_ROW_ROTATIONS_INL_H
#else
#define SHEAF_SVD_ROW_ROTATIONS_INL_H
#endif

#include <algorithm>
#include <atomic>
#include <cmath>

#include "svd/blocked/block_pair-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <Number V>
class RowRotations {
  using Mask = MaskOf<V>;
  using Scalar = ScalarOf<V>;
  // What a loop along a row, or over pairs of rows, takes at a time.
  using Line = std::conditional_t<IsPack<V>, V, PackOf<ElementOf<V>>>;
  using Real = RealOf<Line>;
  using Tolerance = CosineLimit<Scalar>;
  static constexpr int64_t kStep = IsPack<V> ? 1 : kLanes<Line>;

 public:
  // The rows of both matrices are contiguous, and padded with zeros. `follower`, which may be absent, is
  // rotated alike. `squares` is room for a number a row.
  RowRotations(const Matrix<V>& rows, const Matrix<V>& follower, RealOf<V>* squares)
      : rows_(rows), follower_(follower), squares_(squares) {}

  // Convergence is quadratic, so a lane rests after a sweep of only fine rotations. Among many rows, the
  // first sweeps pass over cosines that the others would spoil again. Returns the lanes that have not come to
  // rest.
  HWY_NOINLINE Mask orthogonalize(int threads) const {
    constexpr int kMostSweeps = 30;  // about five are usual
    const int64_t n = rows_.rows;
    const auto finest = std::sqrt(static_cast<Scalar>(std::max<int64_t>(n, 16))) * Limits<V>::epsilon();
    const FlushSubnormals flush;
    Mask is_active = !no_lanes<V>();
    Scalar passed_over = n >= tuning::kLeastRowsForStages ? kFirstStageCosine : 0;
    for (int count = 0; count < kMostSweeps && any(is_active); ++count) {
      for (int64_t i = 0; i < n; ++i) squares_[i] = squares_in(rows_.transposed().column(i));
      const Sweep sweep = {Tolerance(std::max(passed_over, finest)), is_active,
                           IsPlain<V> && passed_over > std::max(finest, kLeastSampledCosine)};
      if constexpr (IsPack<V>) {
        is_active = rotate_all(sweep, 0, 1, [] {});
      } else {
        std::atomic<bool> is_coarse = false;
        run_together(threads_for_pass<V>(4 * n * n, threads), [&](Team& team) HWY_ATTR {
          if (rotate_all(sweep, team.member(), team.size(), [&] { team.barrier(); })) is_coarse = true;
        });
        is_active = is_coarse;
      }
      if (passed_over > finest) is_active = sweep.is_active;
      passed_over *= passed_over;
    }
    return is_active;
  }

 private:
  // Rows in a block. Two blocks stay in L1 while their rows meet, so many pairs at a time.
  static constexpr int64_t kBlock = IsPack<V> ? 8 : kPanel<V>;
  // The first sweep passes over smaller cosines, and each further one squares the limit.
  static constexpr Scalar kFirstStageCosine = 0x1p-4;
  // Finer sweeps turn so many pairs that a sample would spare nothing.
  static constexpr Scalar kLeastSampledCosine = 0x1p-20;
  // Dot products that hide each other's latency.
  static constexpr int kDots = IsPack<V> ? 2 : 4;

  struct Sweep {
    Tolerance tolerance;
    Mask is_active;
    bool samples;  // two blocks whose first pairs need nothing are passed over
  };

  // Pairs that share no row.
  struct Pairs {
    int64_t count = 0;
    int64_t x[kBlock], y[kBlock];
  };

  HWY_INLINE static Line get(const V* entries) {
    if constexpr (IsPack<V>) {
      return *entries;
    } else {
      return load<Line>(entries);
    }
  }
  HWY_INLINE static void put(const Line& line, V* entries) {
    if constexpr (IsPack<V>) {
      *entries = line;
    } else {
      store(line, entries);
    }
  }

  // The sums of conj(y) x for kDots pairs from `first` on. Past the last pair it repeats that one.
  HWY_INLINE void take_dots(const Pairs& pairs, int64_t first, V* dots) const {
    const V* x[kDots];
    const V* y[kDots];
    Line sums[kDots];
    SHEAF_UNROLLED_FOR(int k = 0; k < kDots; ++k) {
      x[k] = &rows_(pairs.x[std::min(first + k, pairs.count - 1)], 0);
      y[k] = &rows_(pairs.y[std::min(first + k, pairs.count - 1)], 0);
      sums[k] = Line(0);
    }
    for (int64_t j = 0; j < rows_.columns; j += kStep) {
      SHEAF_UNROLLED_FOR(int k = 0; k < kDots; ++k)
      sums[k] = conj_mul_add(get(y[k] + j), get(x[k] + j), sums[k]);
    }
    SHEAF_UNROLLED_FOR(int k = 0; k < kDots; ++k) {
      if constexpr (IsPack<V>) {
        dots[first + k] = sums[k];
      } else {
        dots[first + k] = sum_of_lanes(sums[k]);
      }
    }
  }

  HWY_INLINE static void rotate(const Real cosine, const Line sine, V* x, V* y, int64_t length) {
    for (int64_t j = 0; j < length; j += kStep) {
      const Line old_x = get(x + j);
      const Line old_y = get(y + j);
      put(neg_mul_add(sine, old_y, old_x * cosine), x + j);
      put(conj_mul_add(sine, old_x, old_y * cosine), y + j);
    }
  }

  // Returns the lanes in which a pair was so far from orthogonal, or turned so far, that it may have spoiled
  // another. A pair that needs no rotation gets exactly the identity.
  HWY_NOINLINE Mask rotate_pairs(const Sweep& sweep, const Pairs& pairs) const {
    constexpr int64_t kRoom = std::max(kBlock, kStep);
    V dots[kRoom], xx[kRoom], yy[kRoom], cosines[kRoom], sines[kRoom];
    for (int64_t k = 0; k < (IsPack<V> ? pairs.count : kRoom); ++k) {
      xx[k] = V(k < pairs.count ? squares_[pairs.x[k]] : RealOf<V>(0));
      yy[k] = V(k < pairs.count ? squares_[pairs.y[k]] : RealOf<V>(0));
      dots[k] = sines[k] = V(0);
    }
    for (int64_t first = 0; first < pairs.count; first += kDots) take_dots(pairs, first, dots);

    Mask is_coarse = no_lanes<V>();
    for (int64_t k = 0; k < pairs.count; k += kStep) {
      const Angle<Line> angle(real(get(xx + k)), real(get(yy + k)), get(dots + k));
      MaskOf<Line> rotates = angle.exceeds(sweep.tolerance);
      if constexpr (IsPack<V>) rotates = rotates && sweep.is_active;
      if (!any(rotates)) continue;
      const Line tangent = keep_if(rotates, angle.tangent());
      const Real moved = real(conj(tangent) * angle.xy);
      const Real cosine = Real(1) / sqrt(add_abs2(tangent, Real(1)));
      put(Line(angle.xx - moved), xx + k);
      put(Line(angle.yy + moved), yy + k);
      put(Line(cosine), cosines + k);
      put(tangent * cosine, sines + k);
      const MaskOf<Line> may_spoil = rotates && angle.is_coarse(tangent);
      if constexpr (IsPack<V>) {
        is_coarse = is_coarse || may_spoil;
      } else {
        is_coarse = is_coarse || any(may_spoil);
      }
    }

    for (int64_t k = 0; k < pairs.count; ++k) {
      if (!any(magnitude(sines[k]) > RealOf<V>(0))) continue;
      const Real cosine(real(cosines[k]));
      squares_[pairs.x[k]] = real(xx[k]);
      squares_[pairs.y[k]] = real(yy[k]);
      rotate(cosine, Line(sines[k]), &rows_(pairs.x[k], 0), &rows_(pairs.y[k], 0), rows_.columns);
      const Mask is_felt = is_felt_by_unit_rows(sines[k]);
      if (!follower_ || !any(is_felt)) continue;
      rotate(cosine, Line(keep_if(is_felt, sines[k])), &follower_(pairs.x[k], 0), &follower_(pairs.y[k], 0),
             rows_.columns);
    }
    return is_coarse;
  }

  // A round in which rows of one block meet rows of another. Within one block it is a tournament: an odd
  // number of rows go round, and the one that is left over meets the last, if there is one.
  HWY_INLINE static Pairs pairs_of(int64_t upper, int64_t lower, int64_t size, int64_t round,
                                   int64_t rounds) {
    Pairs pairs;
    for (int64_t j = 0; j < size; ++j) {
      const int64_t i = upper != lower ? (round + j) % kBlock
                        : j == rounds  ? (round + round % 2 * rounds) / 2
                                       : round - j + (j > round ? rounds : 0);
      pairs.x[pairs.count] = upper * kBlock + i;
      pairs.y[pairs.count] = lower * kBlock + j;
      pairs.count += upper != lower || i < j ? 1 : 0;
    }
    return pairs;
  }

  // Each row of one block meets each of the other, or each other row of its own.
  HWY_INLINE Mask rotate_blocks(const Sweep& sweep, int64_t upper, int64_t lower) const {
    const int64_t size = std::min(kBlock, rows_.rows - lower * kBlock);
    const int64_t rounds = upper == lower ? (size - 1) | 1 : kBlock;
    Mask is_coarse = no_lanes<V>();
    for (int64_t round = 0; round < rounds; ++round) {
      if constexpr (IsPlain<V>) {
        if (upper != lower && round == (sweep.samples ? 1 : 0) && !is_coarse) {
          if (sweep.samples) break;
          const BlockPair<V> pair = {rows_, follower_, squares_, upper * kBlock, lower * kBlock};
          if (const std::optional<bool> was_coarse = pair.rotate_at_once(sweep.tolerance)) return *was_coarse;
        }
      }
      is_coarse = rotate_pairs(sweep, pairs_of(upper, lower, size, round, rounds)) || is_coarse;
    }
    return is_coarse;
  }

  // One member's share of a sweep. Pairs of blocks with one sum of indices share no row, and by rising sums
  // they give the bits of the order by rows, in which one thread keeps a block in L1.
  template <class Meet>
  Mask rotate_all(const Sweep& sweep, int member, int members, const Meet& meet) const {
    const int64_t blocks = ceil_div(rows_.rows, kBlock);
    Mask is_coarse = no_lanes<V>();
    for (int64_t upper = 0; members == 1 && upper < blocks; ++upper) {
      for (int64_t lower = upper; lower < blocks; ++lower)
        is_coarse = rotate_blocks(sweep, upper, lower) || is_coarse;
      meet();
    }
    for (int64_t sum = 0; members > 1 && sum < 2 * blocks - 1; ++sum) {
      for (int64_t upper = std::max<int64_t>(sum - blocks + 1, 0); upper <= sum / 2; ++upper) {
        if (upper % members == member) is_coarse = rotate_blocks(sweep, upper, sum - upper) || is_coarse;
      }
      meet();
    }
    return is_coarse;
  }

  Matrix<V> rows_, follower_;
  RealOf<V>* squares_;
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
