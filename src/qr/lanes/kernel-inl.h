// The QR operation on tiles.
//
// A small matrix is one long chain of roots and divisions, longer than the processor looks ahead. So a squad
// of a few tiles goes through each stage in turn, and their chains overlap.
#if defined(SHEAF_QR_LANES_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QR_LANES_KERNEL_INL_H
#undef SHEAF_QR_LANES_KERNEL_INL_H
#else
#define SHEAF_QR_LANES_KERNEL_INL_H
#endif

#include <algorithm>
#include <utility>

#include "dense/plan-inl.h"
#include "qr/job.h"
#include "qr/lanes/qr-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

template <IsPack V, int kOrder>
class QrStages {
  static constexpr int kGroup = LaneQr<V, kOrder>::kGroup;
  // Larger tiles leave no room in L1.
  static constexpr Cache kAhead = kOrder != kAnyOrder ? Cache::kL1 : Cache::kL2;

 public:
  HWY_INLINE QrStages(Engine& engine, const Problem& problem)
      : qr(engine, problem.shape()),
        q_(engine.scratch, problem.rows, problem.q_columns),
        outgrows_cache_(problem.count > tuning::kSharedCacheBytes /
                                            (problem.rows * (2 * problem.columns + problem.q_columns) *
                                             Tuned<V>::kElementBytes)) {}

  HWY_INLINE void factor(const Job<ElementOf<V>>& job, int64_t index, int64_t ahead, int64_t j) {
    qr.factor_stage(j);
    const int64_t rows = q_.view().rows;
    prefetch_share<V, kAhead>(job.a, index + ahead, j * rows, kGroup * rows);
    if (job.r && fetches_results())
      prefetch_share<V, kAhead>(job.r, index, j * (kOrder != kAnyOrder ? kOrder : job.r.rows),
                                kGroup * (kOrder != kAnyOrder ? kOrder : job.r.rows));
  }

  HWY_INLINE void form_q(const Job<ElementOf<V>>& job, int64_t index) {
    const Matrix<V> q = q_.view();
    SHEAF_FOR (int64_t j = 0; j < q.columns; j += kGroup) {
      qr.form_q_stage(q, j);
      if (fetches_results()) prefetch_share<V, kAhead>(job.q, index, j * q.rows, kGroup * q.rows);
    }
  }

  HWY_INLINE void store(const Job<ElementOf<V>>& job, int64_t index, bool positive) {
    const Matrix<V> a = qr.spent_tile();
    V in_registers[kOrder != kAnyOrder ? kOrder * kOrder : 1];
    const Matrix<V> r = kOrder != kAnyOrder ? column_major(in_registers, kOrder, kOrder)
                                            : a.row_range(0, job.r ? job.r.rows : a.columns);
    if (positive) qr.make_diagonal_positive(job.q ? q_.view() : Matrix<V>{});
    if (job.q) copy(q_.view(), job.q.from(index));
    if (job.r) {
      qr.form_r(r, qr.scales().up.data(), qr.scales().mark());
      copy(r, job.r.from(index));
    }
    if (kOrder == kAnyOrder) store_indices(qr.places(), job.places.from(index));
  }

  LaneQr<V, kOrder> qr;

 private:
  // From the shared cache, asking for results that then leave L1 again costs more than it spares.
  HWY_INLINE bool fetches_results() const { return kOrder != kAnyOrder || outgrows_cache_; }

  Tile<V, kOrder> q_;
  bool outgrows_cache_;
};

template <IsPack V, int kOrder, int... kTiles>
HWY_INLINE void run_squads(const Run& run, const Problem& problem,
                           std::integer_sequence<int, kTiles...> /*tiles*/) {
  using Stages = QrStages<V, kOrder>;
  constexpr int64_t kAdvance = sizeof...(kTiles) * kLanes<V>;
  const Job<ElementOf<V>> job(run);
  const int64_t columns = kOrder != kAnyOrder ? kOrder : problem.columns;
  Engine engine(run);
  Stages squad[] = {(void(kTiles), Stages(engine, problem))...};
  for (int64_t first = 0; first < run.count; first += kAdvance) {
    const int64_t end = std::min(first + kAdvance, run.count);
    const auto each = [&](const auto& stage) SHEAF_INLINE_LAMBDA {
      Stages* tile = squad;
      int64_t index = first;
      do {
        stage(*tile++, index);
      } while (kAdvance > kLanes<V> && (index += kLanes<V>) < end);
    };
    each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA { tile.qr.load(job.a.from(index)); });
    flushed_if_worthwhile<kOrder>([&]() SHEAF_INLINE_LAMBDA {
      if constexpr (kOrder == kAnyOrder) {
        if (problem.pivoted) squad->qr.factor();
      }
      const int64_t unpivoted = kOrder == kAnyOrder && problem.pivoted ? 0 : columns;
      SHEAF_FOR (int64_t j = 0; j < unpivoted; j += LaneQr<V, kOrder>::kGroup) {
        each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA { tile.factor(job, index, kAdvance, j); });
      }
      if (job.q) each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA { tile.form_q(job, index); });
    });
    each([&](Stages& tile, int64_t index) SHEAF_INLINE_LAMBDA { tile.store(job, index, problem.positive); });
  }
}

template <IsPack V, int kOrder>
void run_tiles(const Run& run, const batch::Problem& problem) {
  // Longer columns keep the processor busy by themselves.
  constexpr int64_t kBytes = 2 * sizeof(V) * kOrder * kOrder;
  constexpr int kTiles = kOrder == kAnyOrder                                    ? 1
                         : kBytes * tuning::kSquadTiles <= kTarget.l1_bytes / 2 ? tuning::kSquadTiles
                                                                                : 2;
  run_squads<V, kOrder>(run, static_cast<const Problem&>(problem), std::make_integer_sequence<int, kTiles>());
}

// Null for a problem that has no unrolled kernel.
template <class T>
Kernel fixed_kernel(const Problem& problem);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
