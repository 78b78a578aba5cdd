// The SVD of a matrix whose columns or rows differ in scale, in either family (Drmač and Veselić, 2008).
//
// With the rows sorted, a pivoted QR keeps each column and each row to its own rounding, and leaves an R
// whose rows are graded but far from parallel. Rotations G then make those rows orthogonal: G R = diag(s) Xᵀ.
// No step mixes the rounding of a large row into a small one, so each singular value is accurate relative to
// itself.
#if defined(SHEAF_SVD_JACOBI_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_JACOBI_INL_H
#undef SHEAF_SVD_JACOBI_INL_H
#else
#define SHEAF_SVD_JACOBI_INL_H
#endif

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "qr/factorization-inl.h"
#include "svd/orientation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

template <Number V>
class JacobiSvd {
  using Real = RealOf<V>;
  using Mask = MaskOf<V>;
  using Index = IndexOf<V>;
  using Qr = qr::HWY_NAMESPACE::Qr<V>;

 public:
  using Entry = V;
  static constexpr int kFixedOrder = kAnyOrder;

  JacobiSvd(Engine& engine, const Shape& shape)
      : shape_(shape),
        threads_(engine.threads),
        qr_(engine, {shape.rows, shape.columns, shape.u_columns, true}),
        completion_(engine, {shape.columns, shape.columns, shape.columns}),
        squares_{make_tile(engine), make_tile(engine), make_tile(engine), make_tile(engine)},
        values_(engine.scratch, 2 * shape.columns),
        orders_(engine.scratch, 2 * shape.columns) {}

  // Only a square matrix's small values depend on the scales of its rows.
  void load(const Stack<const ElementOf<V>>& a) {
    if (!is_square()) return qr_.load(a);
    copy(a, square(kSpare));
    column_maxima(square(kSpare).transposed(), values());
    sort_descending(values(), row_order(), shape_.rows);
    permute_rows(Permute::kIntoOrder, row_order(), square(kSpare), square(kSorted));
    qr_.load(square(kSorted));
  }

  Mask is_graded() const { return no_lanes<V>(); }

  HWY_NOINLINE Mask factor(const Matrix<V>& u, const Matrix<V>& w) {
    const int64_t n = shape_.columns;
    // As high as the sum of all the squares allows, which leaves the most room for small rows.
    const auto entries = static_cast<uint64_t>(shape_.rows * n);
    const Scale<Real> whole(
        qr_.scales().largest,
        two_to<ScalarOf<V>>((Limits<V>::max_exponent - 8 - static_cast<int>(std::bit_width(entries))) / 2));
    up_ = whole.up;
    qr_.factor();
    for (int64_t j = 0; j < n; ++j) values_[j] = qr_.scales().up[j] * whole.down;
    if constexpr (IsPlain<V>) clear_padding(square(kR));
    qr_.form_r(square(kR), values());
    set_identity(square(kRotations));
    const Mask failed = orthogonalize(u ? square(kRotations) : Matrix<V>{});

    for (int64_t i = 0; i < n; ++i) values_[i] = norm_from(squares_in(row_of_r(i)), row_of_r(i));
    sort_descending(values(), orders_.data(), n);
    if (u) form_u(u);
    if (w) form_w(w);
    return failed;
  }

  Real* values() const { return values_.data(); }
  Real up() const { return up_; }
  void make_rotations(const Matrix<V>& u, const Matrix<V>& w) {
    make_rotations_by_lu(threads_, u, values(), w);
  }

 private:
  enum Square { kR, kRotations, kSorted, kSpare };
  // What a loop along a row takes at a time.
  using Line = std::conditional_t<IsPack<V>, V, PackOf<ElementOf<V>>>;
  static constexpr int64_t kStep = IsPack<V> ? 1 : kLanes<Line>;
  // About five are usual.
  static constexpr int kMostSweeps = 30;
  // Pairs of rows whose roots and divisions overlap.
  static constexpr int64_t kPairs = IsPack<V> ? 4 : 8;

  struct Rotation {
    Real cosine;
    V sine;
  };

  Tile<V> make_tile(Engine& engine) const { return {engine.scratch, shape_.columns, shape_.columns}; }
  // Its rows are contiguous.
  HWY_INLINE Matrix<V> square(Square which) const {
    return IsPack<V> ? squares_[which].view().transposed() : squares_[which].view();
  }
  HWY_INLINE Matrix<V> row_of_r(int64_t i) const { return square(kR).transposed().column(i); }
  bool is_square() const { return shape_.rows == shape_.columns; }
  Index* row_order() const { return orders_.data() + shape_.columns; }

  HWY_INLINE static Line get(const V* entries) {
    if constexpr (IsPack<V>) {
      return *entries;
    } else {
      return dense::HWY_NAMESPACE::load<Line>(entries);
    }
  }
  HWY_INLINE static void put(const Line& line, V* entries) {
    if constexpr (IsPack<V>) {
      *entries = line;
    } else {
      store(line, entries);
    }
  }

  // The sum of conj(y) x.
  HWY_INLINE static V dot(const V* x, const V* y, int64_t length) {
    Line sums[2] = {Line(0), Line(0)};
    for (int64_t k = 0; k < length; k += kStep) {
      const Line sum = conj_mul_add(get(y + k), get(x + k), sums[0]);
      sums[0] = sums[1];
      sums[1] = sum;
    }
    if constexpr (IsPack<V>) {
      return sums[0] + sums[1];
    } else {
      return sum_of_lanes(sums[0] + sums[1]);
    }
  }

  HWY_INLINE static void rotate(const Rotation& rotation, V* x, V* y, int64_t length) {
    const RealOf<Line> cosine(rotation.cosine);
    const Line sine(rotation.sine);
    for (int64_t k = 0; k < length; k += kStep) {
      const Line old_x = get(x + k);
      const Line old_y = get(y + k);
      put(neg_mul_add(sine, old_y, old_x * cosine), x + k);
      put(conj_mul_add(sine, old_x, old_y * cosine), y + k);
    }
  }

  // For two rows with these squared norms, which it updates, and this dot product. It is exactly the identity
  // where they are orthogonal to rounding, or one is too short to square. No product leaves the range.
  HWY_INLINE Rotation rotation_for(Real& xx, Real& yy, const V& xy, Mask& rotates) const {
    const auto terms = static_cast<ScalarOf<V>>(std::max<int64_t>(shape_.columns, 16));
    const ScalarOf<V> tolerance = std::sqrt(terms) * Limits<V>::epsilon();
    const Real down = Scale<Real>(max(xx, yy)).down;
    const V coupling = xy * (down + down);
    const Real gap = (yy - xx) * down;
    rotates = magnitude(xy) * (magnitude(xy) * down * Real(1 / tolerance)) >
                  min(xx, yy) * (max(xx, yy) * down * Real(tolerance)) &&
              min(xx, yy) >= Real(Limits<V>::min() / Limits<V>::epsilon());
    const Real divisor = gap + copy_sign(sqrt(add_abs2(coupling, gap * gap)), gap);
    const V tangent = keep_if(rotates, coupling * (Real(1) / divisor));
    const Real moved = real(conj(tangent) * xy);
    xx = xx - moved;
    yy = yy + moved;
    const Real cosine = Real(1) / sqrt(add_abs2(tangent, Real(1)));
    return {cosine, tangent * cosine};
  }

  // Rotates the pairs of rows (i, sum - i) for i in [begin, end). Returns the lanes that turned.
  HWY_NOINLINE Mask rotate_pairs(int64_t sum, int64_t begin, int64_t end, const Matrix<V>& rotations) const {
    const Matrix<V> r = square(kR);
    Real* squares = values();
    Mask turned = no_lanes<V>();
    for (int64_t first = begin; first < end; first += kPairs) {
      const int64_t count = std::min(kPairs, end - first);
      V dots[kPairs];
      Rotation turns[kPairs];
      Mask rotates[kPairs];
      for (int64_t k = 0, i = first; k < count; ++k, ++i) dots[k] = dot(&r(i, 0), &r(sum - i, 0), r.columns);
      for (int64_t k = 0, i = first; k < count; ++k, ++i)
        turns[k] = rotation_for(squares[i], squares[sum - i], dots[k], rotates[k]);
      for (int64_t k = 0, i = first; k < count; ++k, ++i) {
        if (!any(rotates[k])) continue;
        turned = turned || rotates[k];
        rotate(turns[k], &r(i, 0), &r(sum - i, 0), r.columns);
        if (rotations) rotate(turns[k], &rotations(i, 0), &rotations(sum - i, 0), r.columns);
      }
    }
    return turned;
  }

  // Pairs with one sum of indices share no row, and by rising sums they are the cyclic order by rows. A lane
  // that has gone through a sweep unturned stays so. Returns the lanes that are still turning.
  Mask orthogonalize(const Matrix<V>& rotations) const {
    const int64_t n = shape_.columns;
    const FlushSubnormals flush;
    Mask turned = !no_lanes<V>();
    for (int sweep = 0; sweep < kMostSweeps && any(turned); ++sweep) {
      for (int64_t i = 0; i < n; ++i) values_[i] = squares_in(row_of_r(i));
      const auto sweep_share = [&](int member, int members, const auto& meet) HWY_ATTR {
        Mask own = no_lanes<V>();
        for (int64_t sum = 1; sum < 2 * n - 2; ++sum) {
          const int64_t first = std::max<int64_t>(sum - n + 1, 0);
          const int64_t pairs = (sum + 1) / 2 - first;
          own = rotate_pairs(sum, first + pairs * member / members, first + pairs * (member + 1) / members,
                             rotations) ||
                own;
          meet();
        }
        return own;
      };
      if constexpr (IsPack<V>) {
        turned = sweep_share(0, 1, [] {});
      } else {
        std::atomic<bool> any_turned = false;
        run_together(threads_for_pass<V>(2 * n * n, threads_), [&](Team& team) HWY_ATTR {
          if (sweep_share(team.member(), team.size(), [&] { team.barrier(); })) any_turned = true;
        });
        turned = any_turned;
      }
    }
    return turned;
  }

  // U = Q Gᴴ, with the rows back in their places.
  void form_u(const Matrix<V>& u) {
    const Matrix<V> sorted = square(kSpare);
    permute_rows(Permute::kIntoOrder, orders_.data(), square(kRotations), sorted);
    conjugate(sorted);
    qr_.multiply_q(sorted.transposed(), is_square() ? square(kRotations) : u);
    if (is_square()) permute_rows(Permute::kOutOfOrder, row_order(), u, square(kRotations));
    clear_negative_zeros(u);
  }

  // W = P X. A QR of diag(s) Xᵀ's rows normalises them, and completes those that are zero to a basis.
  void form_w(const Matrix<V>& w) {
    Real* signs = values() + shape_.columns;
    const Real one(1);
    permute_rows(Permute::kIntoOrder, orders_.data(), square(kR), square(kSorted));
    completion_.load(square(kSorted).transposed());
    completion_.factor();
    completion_.form_r(square(kSpare), FactorsOf<V>::all(one));
    for (int64_t j = 0; j < shape_.columns; ++j)
      signs[j] = negate_if(real(square(kSpare)(j, j)) < Real(0), one);
    completion_.form_q(square(kSpare));
    scale_columns(square(kSpare), signs);
    permute_rows(Permute::kOutOfOrder, qr_.places(), w, square(kSpare));
    clear_negative_zeros(w);
  }

  Shape shape_;
  int threads_;
  Qr qr_, completion_;
  Tile<V> squares_[4];
  Vector<Real> values_;   // and room for as many signs
  Vector<Index> orders_;  // of the values, then of A's rows
  Real up_{1};
};

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
