// Determinants up to 4x4 in closed form, one matrix a lane. It needs a fused multiply-add.
//
// Plain cofactors lose every digit when rows are nearly parallel. Kahan's 2x2 determinant is right to 1.5 ulp
// (Jeannerod, Louvet and Muller, 2013), and a minor is at most s1 s2, so a 3x3 expansion over such minors
// errs by about eps s1^2 s2, as LU does. A 4x4 matrix first takes one pivoted step.
#if defined(SHEAF_DET_LANE_CLOSED_FORM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DET_LANE_CLOSED_FORM_INL_H
#undef SHEAF_DET_LANE_CLOSED_FORM_INL_H
#else
#define SHEAF_DET_LANE_CLOSED_FORM_INL_H
#endif

#include <algorithm>

#include "det/lane_elimination-inl.h"
#include "det/lane_results-inl.h"
#include "simd/prefetch.h"
#include "simd/squad-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

// Of the last two rows in columns j and k. The second product's rounding error is recovered exactly.
template <IsPack V>
HWY_INLINE V lower_minor(Matrix<V> a, int64_t j, int64_t k) {
  const int64_t i = a.rows - 2;
  const V product = a(i, k) * a(i + 1, j);
  return neg_mul_add(a(i, k), a(i + 1, j), product) - neg_mul_add(a(i, j), a(i + 1, k), product);
}

template <int kOrder, IsPack V>
HWY_INLINE V closed_form(Matrix<V> a) {
  if constexpr (kOrder == 2) {
    return lower_minor(a, 0, 1);
  } else if constexpr (kOrder == 3) {
    const V first = a(0, 0) * lower_minor(a, 1, 2);
    return mul_add(a(0, 2), lower_minor(a, 0, 1), neg_mul_add(a(0, 1), lower_minor(a, 0, 2), first));
  } else {
    MaskOf<V> is_pivot[kOrder];
    const V pivot = Elimination<V, Gather::kByRow, 1>(a, is_pivot).step(a);
    return pivot * closed_form<kOrder - 1>(a.block(1, 1, kOrder - 1, kOrder - 1));
  }
}

// Out of line, and loading again, so that the usual case keeps nothing for it.
template <IsPack V, int kOrder>
HWY_NOINLINE void reload_and_redo(const DetJob<ScalarOf<V>>& job, int64_t index, MaskOf<V> tiny) {
  V entries[kOrder * kOrder];
  Matrix<V> a = column_major(entries, kOrder, kOrder);
  load_tile(job.a, index, a);
  redo_in_wide_range<V>(job, index,
                        tiny && has_tiny_entries(scan<LeastPower>(a), Scale<V>(scan<LargestPower>(a))));
}

// The determinants of one tile, in two stages.
template <IsPack V, int kOrder>
class ClosedFormTile {
  using Job = DetJob<ScalarOf<V>>;

 public:
  HWY_INLINE void start(const Job& job, int64_t index) {
    V entries[kOrder * kOrder];
    Matrix<V> a = column_major(entries, kOrder, kOrder);
    load_tile(job.a, index, a);
    largest_ = scan<LargestPower>(a);
    multiply(a, Scale<V>(largest_).down, column_major(scaled_, kOrder, kOrder));
  }

  // Returns the lanes whose result is tiny beside their entries.
  HWY_INLINE MaskOf<V> finish(const Job& job, int64_t index) {
    V entries[kOrder * kOrder];
    Matrix<V> a = column_major(entries, kOrder, kOrder);
    copy(column_major(scaled_, kOrder, kOrder), a);
    const V scaled = closed_form<kOrder>(a);
    const Scale<V> scale(largest_);
    if (job.det) {
      V det = scaled;  // each factor moves it towards the result, so none leaves the range early
      SHEAF_FOR (int k = 1; k < kOrder; ++k) det = det * scale.up;
      store_scalars(mul_add(det, scale.up, scale.poison), job.det, index);
    } else {
      PivotProduct<V> product(kOrder, scale);
      product.multiply(scaled);
      store_sign_and_log(product, job, index);
    }
    return abs(scaled) + scale.poison < V(kTinyPivot<V>);
  }

 private:
  V scaled_[kOrder * kOrder];
  V largest_;
};

// There are no pivots, so this cannot flush.
template <IsPack V, int kOrder>
HWY_INLINE void closed_form_tiles(const DetJob<ScalarOf<V>>& shared_job) {
  using Stages = ClosedFormTile<V, kOrder>;
  // A large batch waits for memory. Over a squad, this is twice its latency times one core's bandwidth.
  constexpr int64_t kAheadBytes = 2048;
  constexpr int64_t kResultsAheadBytes = kAheadBytes / 4;  // they are a quarter of the input, or less
  constexpr int kLargeOperands = 1;
  auto job = shared_job;  // a copy that no store can alias
  // Each stage fetches half of a tile, so that memory never idles. Gaps of up to three matrices come along.
  const auto fetch_half = [&](int64_t index, int half) SHEAF_INLINE_LAMBDA {
    constexpr int64_t kEntries = int64_t{kOrder} * kOrder;
    const auto fetch = [&](int64_t step) SHEAF_INLINE_LAMBDA {
      const int64_t bytes = step * int64_t{sizeof(V)} / 2;
      prefetch(job.a.data + index * job.a.step, kAheadBytes + half * bytes, bytes);
    };
    job.a.step == kEntries ? fetch(kEntries) : fetch(std::clamp<int64_t>(job.a.step, 0, 4 * kEntries));
  };
  Stages tiles[kSquadTiles];
  for (Squad<V, kLargeOperands, Stages, kSquadTiles> squad(tiles, job.count); squad.advance();) {
    squad.each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA {
      fetch_half(index, 0);
      tile.start(job, index);
    });
    squad.each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA {
      fetch_half(index, 1);
      if (job.det) prefetch(job.det.data + index * job.det.step, kResultsAheadBytes, 1);
      const MaskOf<V> tiny = tile.finish(job, index);
      if (any(tiny)) reload_and_redo<V, kOrder>(shared_job, index, tiny);
    });
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
