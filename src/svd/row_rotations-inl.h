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

#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <Number V>
class RowRotations {
  using Mask = MaskOf<V>;
  using Scalar = ScalarOf<V>;
  // What a loop along a row, or over pairs of rows, takes at a time.
  using Line = std::conditional_t<IsPack<V>, V, PackOf<ElementOf<V>>>;
  using Real = RealOf<Line>;
  static constexpr int64_t kStep = IsPack<V> ? 1 : kLanes<Line>;

 public:
  // The rows of both matrices are contiguous, and padded with zeros. `follower`, which may be absent, is
  // rotated alike. `squares` is room for a number a row.
  RowRotations(const Matrix<V>& rows, const Matrix<V>& follower, RealOf<V>* squares)
      : rows_(rows), follower_(follower), squares_(squares) {}

  // A row with a smaller square is left as it is.
  static constexpr Scalar kLeastSquare = Limits<V>::min() / Limits<V>::epsilon();

  // Convergence is quadratic, so a lane rests after a sweep of only fine rotations. Among many rows, the
  // first sweeps pass over cosines that the others would spoil again. Returns the lanes that have not come to
  // rest.
  HWY_NOINLINE Mask orthogonalize(int threads) const {
    constexpr int kMostSweeps = 30;  // about five are usual
    const int64_t n = rows_.rows;
    const auto finest = std::sqrt(static_cast<Scalar>(std::max<int64_t>(n, 16))) * Limits<V>::epsilon();
    const FlushSubnormals flush;
    Mask is_active = !no_lanes<V>();
    Scalar passed_over = n > 2 * kBlock ? 0x1p-7 : 0;
    for (int count = 0; count < kMostSweeps && any(is_active); ++count) {
      for (int64_t i = 0; i < n; ++i) squares_[i] = squares_in(rows_.transposed().column(i));
      const Sweep sweep = {Tolerance(std::max(passed_over, finest)), is_active,
                           IsPlain<V> && passed_over > finest};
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
  static constexpr int64_t kBlock = 8;
  // Dot products that hide each other's latency.
  static constexpr int kDots = IsPack<V> ? 2 : 4;

  struct Tolerance {
    explicit Tolerance(Scalar cosine) : cosine(cosine), inverse(1 / cosine) {}
    Scalar cosine, inverse;
  };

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

  // The angle between two rows, from their squared norms and their dot product. No product leaves the range.
  struct Angle {
    HWY_INLINE Angle(const Real& xx, const Real& yy, const Line& xy)
        : xx(xx), yy(yy), xy(xy), down(Scale<Real>(max(xx, yy)).down) {}

    // False if a row is too short to square.
    HWY_INLINE MaskOf<Line> exceeds(const Tolerance& tolerance) const {
      return magnitude(xy) * (magnitude(xy) * down * Real(tolerance.inverse)) >
                 min(xx, yy) * (max(xx, yy) * down * Real(tolerance.cosine)) &&
             min(xx, yy) >= Real(kLeastSquare);
    }

    // Of the smaller rotation that makes it a right angle.
    HWY_INLINE Line tangent() const {
      const Line coupling = xy * (down + down);
      const Real gap = (yy - xx) * down;
      return coupling * (Real(1) / (gap + copy_sign(sqrt(add_abs2(coupling, gap * gap)), gap)));
    }

    Real xx, yy;
    Line xy;
    Real down;
  };

  // Returns the lanes in which a pair was so far from orthogonal, or turned so far, that it may have spoiled
  // another. A pair that needs no rotation gets exactly the identity.
  HWY_NOINLINE Mask rotate_pairs(const Sweep& sweep, const Pairs& pairs) const {
    constexpr int64_t kRoom = std::max(kBlock, kStep);
    const Tolerance coarse(std::sqrt(Limits<V>::epsilon()));
    V dots[kRoom], xx[kRoom], yy[kRoom], cosines[kRoom], sines[kRoom];
    for (int64_t k = 0; k < (IsPack<V> ? pairs.count : kRoom); ++k) {
      xx[k] = V(k < pairs.count ? squares_[pairs.x[k]] : RealOf<V>(0));
      yy[k] = V(k < pairs.count ? squares_[pairs.y[k]] : RealOf<V>(0));
      dots[k] = sines[k] = V(0);
    }
    for (int64_t first = 0; first < pairs.count; first += kDots) take_dots(pairs, first, dots);

    Mask is_coarse = no_lanes<V>();
    for (int64_t k = 0; k < pairs.count; k += kStep) {
      const Angle angle(real(get(xx + k)), real(get(yy + k)), get(dots + k));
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
      const MaskOf<Line> may_spoil =
          rotates && (angle.exceeds(coarse) || magnitude(tangent) > Real(coarse.cosine));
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
      // A long row may have to turn a short one by an angle that is lost on rows of like length.
      const Mask is_felt = magnitude(sines[k]) > RealOf<V>(Limits<V>::epsilon() / 8);
      if (!follower_ || !any(is_felt)) continue;
      rotate(cosine, Line(keep_if(is_felt, sines[k])), &follower_(pairs.x[k], 0), &follower_(pairs.y[k], 0),
             rows_.columns);
    }
    return is_coarse;
  }

  // Each row of one block meets each of the other, or each other row of its own.
  HWY_INLINE Mask rotate_blocks(const Sweep& sweep, int64_t upper, int64_t lower) const {
    const int64_t size = std::min(kBlock, rows_.rows - lower * kBlock);
    Mask is_coarse = no_lanes<V>();
    for (int64_t round = 0; round < (upper == lower ? 2 * size - 3 : kBlock); ++round) {
      Pairs pairs;
      for (int64_t j = 0; j < size; ++j) {
        const int64_t i = upper == lower ? round + 1 - j : (round + j) % kBlock;
        pairs.x[pairs.count] = upper * kBlock + i;
        pairs.y[pairs.count] = lower * kBlock + j;
        pairs.count += upper != lower || (i >= 0 && i < j) ? 1 : 0;
      }
      is_coarse = rotate_pairs(sweep, pairs) || is_coarse;
      if (sweep.samples && upper != lower && !any(is_coarse)) break;
    }
    return is_coarse;
  }

  // One member's share of a sweep. Pairs of blocks with one sum of indices share no row, and by rising sums
  // they are the cyclic order by rows.
  template <class Meet>
  Mask rotate_all(const Sweep& sweep, int member, int members, const Meet& meet) const {
    const int64_t blocks = ceil_div(rows_.rows, kBlock);
    Mask is_coarse = no_lanes<V>();
    for (int64_t sum = 0; sum < 2 * blocks - 1; ++sum) {
      for (int64_t upper = std::max<int64_t>(sum - blocks + 1, 0); upper <= sum / 2; ++upper) {
        if (members == 1 || upper % members == member)
          is_coarse = rotate_blocks(sweep, upper, sum - upper) || is_coarse;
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
