// The polar factors from any method of the SVD: A = U S Wᵀ is (U Wᵀ) (conj(W) S Wᵀ).
#if defined(SHEAF_POLAR_KERNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_POLAR_KERNEL_INL_H
#undef SHEAF_POLAR_KERNEL_INL_H
#else
#define SHEAF_POLAR_KERNEL_INL_H
#endif

#include "dense/plan-inl.h"
#include "polar/job.h"
#include "svd/method-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::polar::HWY_NAMESPACE {
using namespace svd::HWY_NAMESPACE;

// p = conj(F) diag(values) Fᵀ up, exactly Hermitian. `room` has Fᵀ's shape.
template <Number V>
HWY_INLINE void form_hermitian(Engine& engine, const Matrix<V>& f, const RealOf<V>* values,
                               const RealOf<V> up, const Matrix<V>& room, const Matrix<V>& p) {
  copy(f, room.transposed(), values);
  multiply<V>(engine, f, kConjugated, room, p);
  SHEAF_FOR (int64_t j = 0; j < p.columns; ++j) {
    p(j, j) = from_parts<V>(real(p(j, j)) * up, nan_unless_finite(up));
    SHEAF_FOR (int64_t i = 0; i < j; ++i) {
      p(j, i) = p(j, i) * up;
      p(i, j) = conj(p(j, i));
    }
  }
}

template <class Method>
void run_method(const Run& run, const batch::Problem& given) {
  using V = typename Method::Entry;
  constexpr int kOrder = Method::kFixedOrder;
  const auto& problem = static_cast<const Problem&>(given);
  const bool is_wide = kOrder == kAnyOrder && problem.is_wide;
  const auto upright = [&](const auto& stack) { return is_wide ? stack.transposed() : stack; };
  const auto a = upright(run.input<ElementOf<V>>(0));
  const auto unitary = upright(run.output<ElementOf<V>>(0));
  const auto hermitian = run.output<ElementOf<V>>(1);
  const int64_t m = problem.rows;
  const int64_t n = problem.columns;
  const int64_t side = !hermitian ? 0 : is_wide ? m : n;

  Engine engine(run);
  Method svd(engine, problem.shape());
  const Tile<V, kOrder> u(engine.scratch, m, n);
  const Tile<V, kOrder> w_transposed(engine.scratch, n, n);
  const Tile<V, kOrder> product(engine.scratch, unitary ? m : 0, n);
  const Tile<V, kOrder> room(engine.scratch, n, side);
  const Tile<V, kOrder> p(engine.scratch, side, side);
  const Matrix<V> w = w_transposed.view().transposed();
  for (int64_t index = 0; index < run.count; index += kLanes<V>) {
    svd.load(a.from(index));
    for_each_lane(svd.factor(u.view(), w), [&](int lane) { run.give_up(index + lane); });
    if constexpr (IsReal<V>) {
      if (problem.rotates) svd.make_rotations(u.view(), w);
    }
    if (unitary) {
      multiply<V>(engine, u.view(), {}, w.transposed(), product.view());
      copy(product.view(), unitary.from(index));
    }
    if (hermitian) {
      form_hermitian(engine, is_wide ? u.view() : w, svd.values(), svd.up(), room.view(), p.view());
      copy(p.view(), hermitian.from(index));
    }
  }
}

// Null for a shape that has no unrolled kernel.
template <class T>
Kernel fixed_kernel(const Problem& problem);

}  // namespace sheaf::polar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
