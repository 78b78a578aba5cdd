// The SVD operation, over any method.
#if defined(SHEAF_SVD_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_KERNEL_INL_H
#undef SHEAF_SVD_KERNEL_INL_H
#else
#define SHEAF_SVD_KERNEL_INL_H
#endif

#include <utility>

#include "core/dtype.h"
#include "dense/plan-inl.h"
#include "svd/signs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// A fixed order forms both factors or neither, as kVectors says.
template <class Method, bool kVectors = true>
void run_method(const Run& run, const batch::Problem& given) {
  using V = typename Method::Entry;
  using T = ElementOf<V>;
  constexpr int kOrder = Method::kFixedOrder;
  const auto& problem = static_cast<const Problem&>(given);
  const int64_t n = kOrder != kAnyOrder ? kOrder : problem.columns;
  const Shape shape = kOrder != kAnyOrder ? Shape{n, n, kVectors ? n : 0, kVectors} : problem.shape;
  const Stack<const T> a = problem.is_wide ? run.input<T>(0).transposed() : run.input<T>(0);
  const Stack<T> callers_u = run.output<T>(0);
  const Stack<T> callers_v = problem.outputs_v ? run.output<T>(2) : run.output<T>(2).transposed();
  const Stack<ScalarOf<V>> s = run.output<ScalarOf<V>>(1);
  const Signs signs = kVectors ? problem.signs : Signs::kAny;
  const int digits = significand_bits(problem.dtype);

  Engine engine(run);
  Method svd(engine, shape);
  const Result<V, kOrder> left(engine.scratch, problem.is_wide ? callers_v : callers_u, shape.u_columns > 0,
                               shape.rows, shape.u_columns);
  const Result<V, kOrder> right(engine.scratch, problem.is_wide ? callers_u : callers_v, shape.needs_w, n, n);
  for (int64_t index = 0; index < run.count; index += kLanes<V>) {
    svd.load(a.from(index));
    if constexpr (kOrder != kAnyOrder) {  // the sweeps leave the loads idle
      prefetch_share<V>(a, index + kLanes<V>, 0, n * n);
      if (callers_u) prefetch_share<V>(callers_u, index, 0, n * n);
      if (callers_v) prefetch_share<V>(callers_v, index, 0, n * n);
    }
    const MaskOf<V> is_graded = svd.is_graded();
    for_each_lane(is_graded, [&](int lane) { run.defer(index + lane); });
    if (all(is_graded)) continue;
    const Matrix<V> u = kVectors ? left.at(index) : absent<V>();
    const Matrix<V> w = kVectors ? right.at(index) : absent<V>();
    for_each_lane(svd.factor(u, w) && !is_graded, [&](int lane) { run.give_up(index + lane); });

    if constexpr (IsReal<V>) {
      if (signs == Signs::kRotations) svd.make_rotations(u, w);
    }
    if (signs == Signs::kFixedByU && u) fix_signs(n, digits, u, w);
    if (kOrder == kAnyOrder && signs == Signs::kFixedByW && w) fix_signs(n, digits, w, u);
    if (problem.outputs_v) conjugate(kOrder == kAnyOrder && problem.is_wide ? u : w);
    RealOf<V>* values = svd.values();
    SHEAF_FOR (int64_t j = 0; j < n; ++j) values[j] = values[j] * svd.up();
    if constexpr (kVectors) {
      left.store(index);
      right.store(index);
    }
    store_vector(values, n, s.from(index));
  }
}

// These are compiled apart. The second is null for an order that has no unrolled kernel.
template <class T>
Kernel lane_kernel(const Problem& problem);
template <class T>
Kernel fixed_kernel(const Problem& problem);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
