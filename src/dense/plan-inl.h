// What every operation decides alike: the family of kernels, and where the threads go.
#if defined(SHEAF_DENSE_PLAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_PLAN_INL_H
#undef SHEAF_DENSE_PLAN_INL_H
#else
#define SHEAF_DENSE_PLAN_INL_H
#endif

#include <algorithm>

#include "dense/storage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {
using batch::Kernel;
using batch::Plan;

// The choice never looks at threads or strides, nor at the size of the batch for small matrices, so it cannot
// change the bits that sheaf.h promises. `width` is that of the widest tile, which may exceed the matrix's.
template <class T>
Family choose_family(const Context& context, const batch::Problem& problem, int64_t most_entries,
                     int64_t width = 0) {
  const int64_t order = std::min(problem.rows, problem.columns);
  if (context.lapack_threshold != Context::kFastestKernel && order >= context.lapack_threshold)
    return Family::kLapack;
  width = std::max(problem.columns, width);
  const int64_t side = std::max(problem.rows, width);
  if (side > tuning::kLongestLaneSide) return Family::kBlocked;
  if (context.family) return *context.family;
  const bool fills_lanes = problem.count >= Tuned<T>::least_lane_count(problem.rows * width) &&
                           problem.rows * width <= most_entries;
  return side <= tuning::kAlwaysLaneSide || fills_lanes ? Family::kLanes : Family::kBlocked;
}

template <Number V>
Kernel kernel_of(void (*run)(const Run&, const batch::Problem&), Family family = Family::kLanes) {
  static_assert(kLanes<V> <= batch::kLargestGranule);
  return {run, family, kLanes<V>};
}

// Two vectors in flight, where they are built. They give the bits of one.
template <class T>
constexpr bool kHasPairs = IsReal<T>&& kHasFixedOrders;
template <class T>
using Paired = PackOf<T, kHasPairs<T> ? 2 : 1>;

// A batch of fewer tiles gains nothing from them.
template <class T>
bool fills_pairs(const batch::Problem& problem) {
  return problem.count > kLanes<Paired<T>>;
}

// `make(order as a constant)`, or a null kernel outside [kLeast, kMost]. A target without fixed orders makes
// only those that are `kEssential`.
template <int kLeast, int kMost, bool kEssential = false, class Make>
Kernel kernel_of_order(int64_t order, const Make& make) {
  if constexpr (kLeast <= kMost && (kHasFixedOrders || kEssential)) {
    if (order == kLeast) return make(std::integral_constant<int, kLeast>());
    return kernel_of_order<kLeast + 1, kMost, kEssential>(order, make);
  }
  return {};
}

inline Kernel either(const Kernel& preferred, const Kernel& other) {
  return preferred.run != nullptr ? preferred : other;
}

// One matrix's work: its real or complex flops, and the most threads that it can occupy.
struct Work {
  double flops;
  int64_t most_threads;
};

// Threads go across the batch, and those that are left over inside its matrices.
inline int threads_per_matrix(int limit, int64_t count, int64_t most) {
  int best = 1;
  double best_speedup = 0;
  for (int inside = 1; inside <= std::min<int64_t>(limit, most); ++inside) {
    const double across = static_cast<double>(count) / static_cast<double>(ceil_div(count, limit / inside));
    const double speedup = across * (1 + tuning::kEfficiencyInside * (inside - 1));
    if (speedup > best_speedup) best = inside;
    best_speedup = std::max(speedup, best_speedup);
  }
  return best;
}

// Adds the estimates to a plan that has its kernels.
template <class T>
Plan scheduled(Plan plan, const Context& context, const batch::Problem& problem, const Work& work) {
  const double entries = static_cast<double>(problem.rows) * static_cast<double>(problem.columns);
  const double latency =
      tuning::kNanosecondsPerColumn * static_cast<double>(std::min(problem.rows, problem.columns));
  // Moving an entry in and out costs about as much as this many flops.
  double& nanoseconds = plan.nanoseconds_per_matrix = Tuned<T>::nanoseconds_for(work.flops + 8 * entries);
  if (plan.usual.family == Family::kLanes) {
    nanoseconds += latency / (8 * kLanes<PackOf<T>>);
    return plan;
  }
  nanoseconds += tuning::kCallNanoseconds + latency;
  if (plan.usual.family == Family::kLapack) {  // which runs on one thread
    nanoseconds *= tuning::kLapackSlowdown;
    return plan;
  }
  const double most =
      std::min(nanoseconds / tuning::kLeastNanosecondsInside, static_cast<double>(work.most_threads));
  if (most >= 2)
    plan.threads_per_matrix =
        threads_per_matrix(thread_limit(context), problem.count, static_cast<int64_t>(most));
  return plan;
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
