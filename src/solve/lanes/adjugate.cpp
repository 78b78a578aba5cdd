// The inverse is the transposed cofactors over the determinant.
#define SHEAF_FIXED_ORDERS

#include <utility>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solve/lanes/adjugate.cpp"
#include <hwy/foreach_target.h>

#include "solve/adjugate-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::solve::HWY_NAMESPACE {
namespace {

template <IsPack V, int kOrder, int... kEntry>
HWY_INLINE void form_inverse(const Matrix<V>& a, const V& factor, const Matrix<V>& x,
                             std::integer_sequence<int, kEntry...> /*entries*/) {
  const auto set = [&]<int kRow, int kColumn>(std::integer_sequence<int, kRow, kColumn>) SHEAF_INLINE_LAMBDA {
    const V minor = minor_of<kAllOf<kOrder> ^ 1U << kRow, kAllOf<kOrder> ^ 1U << kColumn>(a).value;
    x(kColumn, kRow) = minor * ((kRow + kColumn) % 2 == 0 ? factor : -factor);
  };
  (set(std::integer_sequence<int, kEntry / kOrder, kEntry % kOrder>()), ...);
}

// Sets `x`, and returns the determinant with a size that vouches for both.
template <int kOrder, IsPack V>
HWY_INLINE Minor<V> invert(const Matrix<V>& a, const Matrix<V>& x) {
  using Real = RealOf<V>;
  Minor<V> whole = minor_of<kAllOf<kOrder>, kAllOf<kOrder>>(a);
  // While the entries to the power n are in range, no cofactor overflows, nor loses to underflow what the
  // division would bring back.
  const Real largest = largest_in(a) + Real(1);
  Real power = largest * Real(4 * kOrder);
  SHEAF_FOR (int k = 1; k < kOrder; ++k) power = power * largest;
  whole.size = mul_add(power, Real(kUnderflowSize<V> * 1024), whole.size);
  form_inverse<V, kOrder>(a, reciprocal(whole.value), x, std::make_integer_sequence<int, kOrder * kOrder>());
  return {whole.value, whole.size};
}

// to += a x, or with kSubtracts to -= a x
template <bool kSubtracts, IsPack V>
HWY_INLINE void add_product(const Matrix<V>& a, const V* x, V* to) {
  for_each_entry(a, [&](const V& entry, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
    to[i] = kSubtracts ? neg_mul_add(entry, x[j], to[i]) : mul_add(entry, x[j], to[i]);
  });
}

// A product with the inverse can leave a residual that LU would not. One step of refinement nearly always
// removes it. Returns the lanes in which each equation then holds to the rounding of its terms.
template <int kOrder, IsPack V>
HWY_INLINE MaskOf<V> solve_refined(const Matrix<V>& a, const Matrix<V>& inverse, const V* b, V* x) {
  using Real = RealOf<V>;
  V residual[kOrder];
  SHEAF_FOR (int i = 0; i < kOrder; ++i) x[i] = V(0), residual[i] = b[i];
  SHEAF_FOR (int pass = 0; pass < 2; ++pass) {
    add_product<false>(inverse, residual, x);
    SHEAF_FOR (int i = 0; i < kOrder; ++i) residual[i] = b[i];
    add_product<true>(a, x, residual);
  }
  MaskOf<V> holds = !no_lanes<V>();
  SHEAF_FOR (int i = 0; i < kOrder; ++i) {
    Real terms = abs1(b[i]);
    SHEAF_FOR (int j = 0; j < kOrder; ++j) terms = mul_add(abs1(a(i, j)), abs1(x[j]), terms);
    // Terms near underflow would hide their rounding, and infinite ones fail by their NaN.
    holds = holds && abs1(residual[i]) + nan_unless_finite(terms) <= terms * Real(2 * Limits<V>::epsilon()) &&
            (terms == Real(0) || terms > Real(kUnderflowSize<V>));
  }
  return holds;
}

template <IsPack V, int kOrder, bool kInverts>
void run_adjugate(const Run& run, const batch::Problem& /*problem*/) {
  const auto a = run.input<ElementOf<V>>(0);
  const auto b = run.input<ElementOf<V>>(1);
  const auto result = run.output<ElementOf<V>>(0);
  const auto det = run.output<ElementOf<V>>(1);
  for (int64_t index = 0, count = run.count; index < count; index += kLanes<V>) {
    V entries[2][kOrder * kOrder];
    const Matrix<V> tile = column_major(entries[0], kOrder, kOrder);
    const Matrix<V> inverse = column_major(entries[1], kOrder, kOrder);
    prefetch_ahead<V, kOrder * kOrder>(a, index);
    if (kInverts && result) prefetch_ahead<V, kOrder * kOrder>(result, index);
    copy(a.from(index), tile);
    const Minor<V> whole = invert<kOrder>(tile, inverse);
    MaskOf<V> is_accurate = whole.is_accurate();
    if constexpr (kInverts) {
      if (result) copy(inverse, result.from(index));
      store_scalar(whole.value, det.from(index));
    } else {
      V columns[2][kOrder];
      copy(b.from(index), column_major(columns[0], kOrder, 1));
      is_accurate = is_accurate && solve_refined<kOrder>(tile, inverse, columns[0], columns[1]);
      copy(column_major(columns[1], kOrder, 1), result.from(index));
    }
    for_each_lane(!is_accurate, [&](int lane) { run.defer(index + lane); });
  }
}

}  // namespace

template <class T>
Kernel adjugate_kernel(const Problem& problem) {
  using V = PackOf<T>;
  if (!problem.inverts && problem.right_sides != 1) return {};
  return kernel_of_order<2, kLargestClosedForm>(problem.rows, [&](auto order) {
    return kernel_of<V>(problem.inverts ? run_adjugate<V, order, true> : run_adjugate<V, order, false>);
  });
}

SHEAF_INSTANTIATE(adjugate_kernel);

}  // namespace sheaf::solve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
