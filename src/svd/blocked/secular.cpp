// One root a SIMD lane. Each iteration matches f and its slope by a constant and the two poles around the
// root, and solves that quadratic: Li's "middle way" (LAPACK Working Note 89, 1993), kept inside a bracket.
#include <cmath>
#include <limits>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/blocked/secular.cpp"
#include <hwy/foreach_target.h>

#include "svd/blocked/secular-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
namespace {

// A handful are usual. This leaves room for bisection through every digit of a double.
constexpr int kMostIterations = 200;

// Doubles go two vectors at a time, to overlap the divisions.
template <class T>
using RootPack = Pack<T, sizeof(T) / sizeof(float)>;

// pole² - s²
template <class V>
HWY_INLINE V distance(const V& pole, const V& origin, const V& offset) {
  return mul_add(pole - origin, pole + origin, -offset);
}

template <class V>
struct Evaluation {
  V f;
  V magnitude;                 // of the terms, which sets the rounding error of f
  V slope_below, slope_above;  // in s², from the poles on each side
};

template <class T, class V>
HWY_INLINE void evaluate(const Secular<T>& m, const V& origin, const V& offset, Evaluation<V>& at) {
  at.f = at.magnitude = V(1);
  at.slope_below = at.slope_above = V(0);
  for (int64_t i = 0; i < m.count; ++i) {
    const V gap = distance(V(m.poles[i]), origin, offset);
    const V ratio = V(m.z[i]) / gap;
    const V term = ratio * V(m.z[i]);
    const V from_below = keep_if(gap < V(0), ratio);
    const V from_above = bit_xor(ratio, from_below);
    at.f = at.f + term;
    at.magnitude = at.magnitude + abs(term);
    at.slope_below = mul_add(from_below, from_below, at.slope_below);
    at.slope_above = mul_add(from_above, from_above, at.slope_above);
  }
}

// The root between 0 and `far_pole` of c - near_weight / x + far_weight / (far_pole - x), where c makes it
// `f` at x = offset.
template <class V>
HWY_INLINE V solve_model(const V& f, const V& offset, const V& near_weight, const V& far_weight,
                         const V& far_pole) {
  const V c = f + near_weight / offset - far_weight / (far_pole - offset);
  const V outer = mul_add(c, far_pole, far_weight);
  const V sum = outer + near_weight;
  const V root = sqrt(mul_add(outer - near_weight, outer - near_weight, V(4) * near_weight * far_weight));
  const auto is_positive = sum > V(0);
  return select(is_positive, V(2) * near_weight * far_pole, sum - root) /
         select(is_positive, sum + root, c + c);
}

template <class T>
HWY_INLINE bool find_pack_of_roots(const Secular<T>& m, int64_t first, T z_squares, const Roots<T>& roots) {
  using V = RootPack<T>;
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  const V below = load<V>(m.poles + first);
  const V above = load<V>(m.poles + first + 1);
  const V z_below = load<V>(m.z + first);
  const V z_above = load<V>(m.z + first + 1);
  // The last root is within |z|² of its pole. A weightless pole beyond that makes it like the others.
  const V gap = select(above == below, V(4 * z_squares), (above - below) * (above + below));

  // The sign of f in the middle tells the nearer pole. The first model has the two poles' own weights.
  Evaluation<V> at{V(), V(), V(), V()};
  evaluate(m, below, V(0.5) * gap, at);
  const auto from_below = at.f >= V(0);
  const V origin = select(from_below, below, above);
  const V far_pole = select(from_below, gap, -gap);
  const V z_near = select(from_below, z_below, z_above);
  const V z_far = select(from_below, z_above, z_below);
  V offset = V(0.5) * far_pole;
  V low = min(offset, V(0));
  V high = max(offset, V(0));
  V next = solve_model(at.f, offset, z_near * z_near, z_far * z_far, far_pole);

  const V noise(kEpsilon * (2 + std::sqrt(static_cast<T>(m.count))));
  auto active = abs(z_below) > V(0) && !(abs(at.f) <= noise * at.magnitude);
  for (int iteration = 0; iteration < kMostIterations && any(active); ++iteration) {
    const auto is_inside = next >= low && next <= high && abs(next) > V(0);
    offset = select(active, select(is_inside, next, V(0.5) * (low + high)), offset);
    evaluate(m, origin, offset, at);
    low = select(at.f < V(0), offset, low);
    high = select(at.f < V(0), high, offset);
    const V to_far_pole = far_pole - offset;
    const V near_weight = select(from_below, at.slope_below, at.slope_above) * offset * offset;
    const V far_weight = select(from_below, at.slope_above, at.slope_below) * to_far_pole * to_far_pole;
    next = solve_model(at.f, offset, near_weight, far_weight, far_pole);

    // The model's error is of second order in the step, so after a short one f is down to its noise.
    const auto is_short = abs(next - offset) <= V(std::sqrt(kEpsilon) / 2) * abs(offset);
    offset = select(active && is_short, min(max(next, low), high), offset);
    active = active && !is_short && !(abs(at.f) <= noise * at.magnitude);
  }
  store(origin, roots.origins + first);
  store(offset, roots.offsets + first);
  return !any(active);
}

}  // namespace

template <class T>
bool find_roots(const Secular<T>& m, int64_t begin, int64_t end, const Roots<T>& roots) {
  T z_squares = 0;
  for (int64_t i = 0; i < m.count; ++i) z_squares += m.z[i] * m.z[i];
  for (int64_t first = begin; first < end; first += kLanes<RootPack<T>>) {
    if (!find_pack_of_roots(m, first, z_squares, roots)) return false;
  }
  return true;
}

// Löwner's formula. Each root is paired with the neighbouring pole on the far side, so no factor exceeds 1.
template <class T>
void refit_z(const Secular<T>& m, int64_t begin, int64_t end, const Roots<T>& roots) {
  using V = RootPack<T>;
  const int64_t last = m.count - 1;
  for (int64_t first = begin; first < end; first += kLanes<V>) {
    const V pole = load<V>(m.poles + first);
    V product = distance(pole, V(roots.origins[last]), V(roots.offsets[last]));
    for (int64_t j = 0; j < last; ++j) {
      const V other = select(V(m.poles[j]) < pole, V(m.poles[j]), V(m.poles[j + 1]));
      product = product * (distance(pole, V(roots.origins[j]), V(roots.offsets[j])) /
                           ((pole - other) * (pole + other)));
    }
    store(copy_sign(sqrt(abs(product)), load<V>(m.z + first)), m.z + first);
  }
}

// v[i] = z[i] / (poles[i]² - s²) and u = M v = (-1, poles[i] v[i]), each normalised.
template <class T>
void form_vectors(const Secular<T>& m, const Roots<T>& roots, const int64_t* rows, const Matrix<T>& u,
                  const Matrix<T>& v) {
  using V = RootPack<T>;
  for (int64_t first = 0; first < v.columns; first += kLanes<V>) {
    const V origin = load<V>(roots.origins + first);
    const V offset = load<V>(roots.offsets + first);
    V u_squares(1);
    V v_squares(0);
    for (int64_t i = 0; i < m.count; ++i) {
      const V entry = V(m.z[i]) / distance(V(m.poles[i]), origin, offset);
      store(entry, v.data + rows[i] * v.row_stride + first);
      u_squares = mul_add(entry * V(m.poles[i]), entry * V(m.poles[i]), u_squares);
      v_squares = mul_add(entry, entry, v_squares);
    }
    const auto is_root = mul_add(origin, origin, offset) > V(0);
    const V u_factor = keep_if(is_root, V(1) / sqrt(u_squares));
    const V v_factor = keep_if(is_root, V(1) / sqrt(v_squares));
    for (int64_t i = 0; i < m.count; ++i) {
      T* in_v = v.data + rows[i] * v.row_stride + first;
      const V entry = load<V>(in_v);
      store(entry * v_factor, in_v);
      if (u)
        store((i == 0 ? V(-1) : entry * V(m.poles[i])) * u_factor, u.data + rows[i] * u.row_stride + first);
    }
  }
}

SHEAF_FOR_REAL_ELEMENTS(SHEAF_FUNCTION_INSTANCE, find_roots);
SHEAF_FOR_REAL_ELEMENTS(SHEAF_FUNCTION_INSTANCE, refit_z);
SHEAF_FOR_REAL_ELEMENTS(SHEAF_FUNCTION_INSTANCE, form_vectors);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
