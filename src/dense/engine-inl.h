// What a factorisation may use: scratch, threads and LAPACK.
#if defined(SHEAF_DENSE_ENGINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_ENGINE_INL_H
#undef SHEAF_DENSE_ENGINE_INL_H
#else
#define SHEAF_DENSE_ENGINE_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "batch/kernel.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/float_mode.h"
#include "core/threads/threads.h"
#include "simd/complex-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {
using namespace simd::HWY_NAMESPACE;
using batch::Run;

// Objects take their room from `scratch` when they are made. Lanes use nothing else.
struct Engine {
  explicit Engine(int threads = 1, Family family = Family::kBlocked) : threads(threads), family(family) {}
  explicit Engine(const Run& run) : Engine(run.threads, run.family) {}

  bool uses_lapack() const { return family == Family::kLapack || family == Family::kLastResort; }

  Scratch scratch;
  int threads;
  Family family;
};

// Of a factorisation's two classes, the one for V's family.
template <class V, template <class, int...> class Lanes, template <class, int...> class Blocked>
auto class_of_family() {
  if constexpr (IsPack<V>) {
    return std::type_identity<Lanes<V>>();
  } else {
    return std::type_identity<Blocked<V>>();
  }
}
template <class V, template <class, int...> class Lanes, template <class, int...> class Blocked>
using OfFamily = typename decltype(class_of_family<V, Lanes, Blocked>())::type;

// Calls `task(begin, end)` for the ranges of `width` that cover [0, count), on at most `threads` threads.
template <class Task>
HWY_INLINE void for_each_range(int threads, int64_t count, int64_t width, const Task& task) {
  if (threads > 1 && count > width) {
    return parallel_for(threads, ceil_div(count, width), [&](int64_t index) HWY_ATTR {
      task(index * width, std::min(index * width + width, count));
    });
  }
  for (int64_t begin = 0; begin < count; begin += width) {
    checkpoint();
    task(begin, std::min(begin + width, count));
  }
}

// How many threads pay for one pass over so many elements, or for each step of a team.
template <Number V>
int threads_for_pass(int64_t entries, int threads = INT32_MAX) {
  return static_cast<int>(
      std::clamp<int64_t>(entries / (tuning::kLeastBytesPerThread / Tuned<V>::kElementBytes), 1, threads));
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
