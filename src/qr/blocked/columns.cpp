// One pass down a column applies a reflector and takes the dot product for the next one.
#include <algorithm>
#include <utility>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/blocked/columns.cpp"
#include <hwy/foreach_target.h>

#include "qr/blocked/columns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {
namespace {

// column -= weight * v, and then the dot product of probe and column, from row `first_probed` on. Above row
// `top`, v and the probe count as zero.
template <class T>
struct Pass {
  const T* v;
  const T* probe;
  int64_t top, first_probed, rows;
};

// Takes kColumns neighbouring columns, which share the loads of v and the probe, and replaces their weights
// by their dot products. The probe may be the first of them.
template <int kColumns, class T>
HWY_INLINE void run_pass(const Pass<T>& pass, T* columns, int64_t stride, T* weights) {
  using V = PackOf<T>;
  // Four chains hide the latency. A lone lane takes four for each column, or its rounding would pile up.
  constexpr int kSums = kLanes<V> == 1 ? 4 : std::max(4 / kColumns / kParts<T>, 1);
  V weight[kColumns];
  V sums[kSums][kColumns];
  SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
    weight[c] = V(weights[c]);
    SHEAF_UNROLLED_FOR(int k = 0; k < kSums; ++k) sums[k][c] = V(0);
  }
  const auto step = [&](int64_t i, V* chain, const auto& select) SHEAF_INLINE_LAMBDA {
    const V v = load<V>(pass.v + i);
    V entries[kColumns];
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
      entries[c] = neg_mul_add(weight[c], v, load<V>(columns + c * stride + i));
      store(entries[c], columns + c * stride + i);
    }
    const V probe = select(load<V>(pass.probe + i));
    SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) chain[c] = conj_mul_add(probe, entries[c], chain[c]);
  };
  const auto whole = [](const V& probe) SHEAF_INLINE_LAMBDA { return probe; };

  int64_t i = round_down(pass.top, kLanes<V>);
  for (; i < std::min(pass.first_probed, pass.rows); i += kLanes<V>) {
    const RealOf<V> kept = ones_after<T, V>(std::min<int64_t>(pass.first_probed - i, kLanes<V>) - 1);
    step(i, sums[0], [&](const V& probe) SHEAF_INLINE_LAMBDA { return probe * kept; });
  }
  for (; i + kSums * kLanes<V> <= pass.rows; i += kSums * kLanes<V>) {
    SHEAF_UNROLLED_FOR(int k = 0; k < kSums; ++k) step(i + k * kLanes<V>, sums[k], whole);
  }
  for (; i < pass.rows; i += kLanes<V>) step(i, sums[0], whole);

  SHEAF_UNROLLED_FOR(int c = 0; c < kColumns; ++c) {
    SHEAF_UNROLLED_FOR(int k = 1; k < kSums; ++k) sums[0][c] = sums[0][c] + sums[k][c];
    weights[c] = sum_of_lanes(sums[0][c]);
  }
}

// For the columns from `first` on.
template <class T>
HWY_NOINLINE void run_passes(const Pass<T> pass, const Matrix<T>& a, int64_t first, T* weights) {
  constexpr int kMost = std::min(4, Tuned<T>::kRegisters / 4);
  for (int64_t c = first; c < a.columns; c += kMost) {
    with_constant<kMost>(a.columns - c, [&]<int kWidth>(Constant<kWidth>) SHEAF_INLINE_LAMBDA {
      run_pass<kWidth>(pass, &a(0, c), a.column_stride, weights + c);
    });
  }
}

// The dot products of a probe with the columns from `first` on.
template <class T>
void take_dots(const T* probe, int64_t first_probed, const Matrix<T>& a, int64_t first, T* dots) {
  std::fill(dots + first, dots + a.columns, T(0));
  run_passes<T>({probe, probe, first_probed, first_probed, a.rows}, a, first, dots);
}

}  // namespace

template <IsPlain T>
void Columns<T>::factor(const Input<T>& source, FactorsOf<T> down) const {
  const Matrix<T> a = vectors_;
  copy_to_columns(source, a, down);
  const FlushSubnormals flush;
  T dots[kMost];
  take_dots(&a(0, 0), 1, a, 0, dots);
  for (int64_t j = 0; j < a.columns; ++j) {
    const Householder<T> h = make_householder(a.column(j).rows_from(j), real(dots[j]), [&]() HWY_ATTR {
      take_dots(&a(0, j), j + 1, a, j, dots);
      return real(dots[j]);
    });
    for (int64_t i = 0; i < j; ++i) {
      r_(i, j) = std::exchange(a(i, j), T(0));
      r_(j, i) = T(0);
    }
    r_(j, j) = T(h.beta);
    a(j, j) = h.head;
    taus_[j] = h.tau;
    if (j + 1 == a.columns) return;
    for (int64_t c = j + 1; c < a.columns; ++c)
      dots[c] = conj(h.tau) * conj_mul_add(h.head, a(j, c), dots[c]);
    run_passes<T>({&a(0, j), &a(0, j + 1), j, j + 2, a.rows}, a, j + 1, dots);
  }
}

template <IsPlain T>
void Columns<T>::multiply_q(const Input<T>& corner, const Matrix<T>& result, FactorsOf<T> factors) const {
  const Matrix<T> v = vectors_;
  const int64_t last = v.columns - 1;
  Scratch scratch;
  const Matrix<T> room = take_padded<T>(scratch, std::min(result.columns, kMost), v.rows);
  for (int64_t begin = 0; begin < result.columns; begin += kMost) {
    const Matrix<T> share = result.column_range(begin, begin + kMost);
    const Matrix<T> q = room.row_range(0, share.columns).transposed();
    set_start(corner, begin, with_padding(q.transposed()).transposed(), v.rows, q.columns);
    {
      const FlushSubnormals flush;
      T dots[kMost];
      for (int64_t c = 0; c < q.columns; ++c) dots[c] = conj(v(last, last)) * q(last, c);
      const int64_t past_corner = std::max<int64_t>(std::max(corner.columns, v.columns) - begin, 0);
      if (past_corner < q.columns) take_dots(&v(0, last), 0, q, past_corner, dots);
      for (int64_t j = last; j >= 0; --j) {
        // Reflector j leaves the identity's columns before j alone.
        const int64_t first = corner ? 0 : std::max<int64_t>(j - begin, 0);
        if (first >= q.columns) continue;
        if (!corner && j >= begin) dots[first] = conj(v(j, j));
        for (int64_t c = first; c < q.columns; ++c) dots[c] = taus_[j] * dots[c];
        run_passes<T>({&v(0, j), &v(0, std::max<int64_t>(j - 1, 0)), 0, 0, v.rows}, q, first, dots);
      }
    }
    copy<T>(q, share, factors.from(begin));
  }
}

template <IsPlain T>
void Columns<T>::apply_adjoint(const Matrix<T>& b) const {
  const Matrix<T> v = vectors_;
  Scratch scratch;
  const Matrix<T> room = take_padded<T>(scratch, std::min(b.columns, kMost), v.rows);
  for (int64_t begin = 0; begin < b.columns; begin += kMost) {
    const Matrix<T> share = b.column_range(begin, begin + kMost);
    const Matrix<T> c = room.row_range(0, share.columns).transposed();
    copy_to_columns<T>(share, c);
    const FlushSubnormals flush;
    T dots[kMost];
    take_dots(&v(0, 0), 0, c, 0, dots);
    for (int64_t j = 0; j < v.columns; ++j) {
      for (int64_t k = 0; k < c.columns; ++k) dots[k] = conj(taus_[j]) * dots[k];
      run_passes<T>({&v(0, j), &v(0, std::min(j + 1, v.columns - 1)), j, 0, v.rows}, c, 0, dots);
    }
    copy<T>(c, share);
  }
}

SHEAF_INSTANTIATE_CLASS(Columns);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
