// Unblocked Householder QR of a few long columns. One pass down a column applies a reflector and takes the
// dot product for the next one, both in factoring and in forming Q.
#include "qr/thin.h"

#include <algorithm>
#include <utility>

#include "blocked/copy.h"
#include "blocked/householder.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/thin.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// column -= weight * v, and then column · probe from row `first_probed` on.
template <class T>
struct Pass {
  const T* v;
  const T* probe;
  int64_t first_probed;
  int64_t rows;
};

// Takes kColumns neighbouring columns, which share the loads of v and the probe, and replaces their weights
// by their dot products. The probe may be the first of them.
template <int kColumns, class T>
HWY_INLINE void run_pass(const Pass<T>& pass, T* columns, int64_t stride, T* weights) {
  const PanelTag<T> tag;
  constexpr int64_t kLanes = PanelRow<T>::kLanes;
  // Four chains hide the latency. A lone lane takes four for each column, or its rounding would pile up.
  constexpr int kSums = kLanes == 1 ? 4 : 4 / kColumns;
  hn::Vec<PanelTag<T>> weight[kColumns];
  hn::Vec<PanelTag<T>> sums[kSums][kColumns];
  for (int c = 0; c < kColumns; ++c) {
    weight[c] = hn::Set(tag, weights[c]);
    for (auto& chain : sums) chain[c] = hn::Zero(tag);
  }
  const auto step = [&](int64_t i, auto& chain, const auto& select) HWY_ATTR {
    const auto v = hn::LoadU(tag, pass.v + i);
    hn::Vec<PanelTag<T>> entries[kColumns];
    for (int c = 0; c < kColumns; ++c) {
      entries[c] = hn::NegMulAdd(weight[c], v, hn::LoadU(tag, columns + c * stride + i));
      hn::StoreU(entries[c], tag, columns + c * stride + i);
    }
    const auto probe = select(hn::LoadU(tag, pass.probe + i));
    for (int c = 0; c < kColumns; ++c) chain[c] = hn::MulAdd(probe, entries[c], chain[c]);
  };
  const auto all = [](auto probe) HWY_ATTR { return probe; };

  int64_t i = 0;
  for (; i < pass.first_probed; i += kLanes) {
    const auto skipped = hn::FirstN(tag, std::min(pass.first_probed - i, kLanes));
    step(i, sums[0], [&](auto probe) HWY_ATTR { return hn::IfThenZeroElse(skipped, probe); });
  }
  for (; i + kSums * kLanes <= pass.rows; i += kSums * kLanes) {
    for (int k = 0; k < kSums; ++k) step(i + k * kLanes, sums[k], all);
  }
  for (; i < pass.rows; i += kLanes) step(i, sums[0], all);

  for (int c = 0; c < kColumns; ++c) {
    for (int k = 1; k < kSums; ++k) sums[0][c] = hn::Add(sums[0][c], sums[k][c]);
    weights[c] = hn::GetLane(hn::SumOfLanes(tag, sums[0][c]));
  }
}

// For the columns from `first` on.
template <class T>
HWY_NOINLINE void run_passes(const Pass<T> pass, const Matrix<T>& a, int64_t first, T* weights) {
  const int64_t stride = a.column_stride;
  int64_t c = first;
  for (; c + 4 <= a.columns; c += 4) run_pass<4>(pass, &a(0, c), stride, weights + c);
  for (; c + 2 <= a.columns; c += 2) run_pass<2>(pass, &a(0, c), stride, weights + c);
  if (c < a.columns) run_pass<1>(pass, &a(0, c), stride, weights + c);
}

// Leaves the reflectors' whole vectors in `a`.
template <class T>
void factor(const Matrix<T>& a, T up, const Matrix<T>& r, T* taus) {
  T dots[kMostThinColumns];
  const auto dot_tail = [&](int64_t j) HWY_ATTR {
    std::fill(dots + j, dots + a.columns, 0);
    run_passes<T>({&a(0, j), &a(0, j), j + 1, a.rows}, a, j, dots);
  };
  dot_tail(0);
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < a.columns; ++i) r(i, j) = i < j ? up * std::exchange(a(i, j), 0) : 0;
    const T boost = Householder<T>::boost(a(j, j), dots[j]);
    if (boost != 1) {
      for (int64_t i = j; i < a.rows; ++i) a(i, j) *= boost;
      dot_tail(j);
    }
    const Householder<T> reflector(a(j, j), dots[j]);
    r(j, j) = up * (reflector.beta / boost);
    a(j, j) = reflector.head;
    taus[j] = reflector.tau;
    if (j + 1 == a.columns) return;
    for (int64_t c = j + 1; c < a.columns; ++c)
      dots[c] = reflector.tau * (reflector.head * a(j, c) + dots[c]);
    run_passes<T>({&a(0, j), &a(0, j + 1), j + 2, a.rows}, a, j + 1, dots);
  }
}

// q = Q q, where q is zero below its top square. Reflector j leaves the identity's columns before j alone.
template <class T>
void apply_q(const Matrix<T>& v, const T* taus, const Matrix<T>& q, bool is_identity) {
  const int64_t last = v.columns - 1;
  T dots[kMostThinColumns];
  for (int64_t c = 0; c <= last; ++c) dots[c] = v(last, last) * q(last, c);
  for (int64_t j = last; j >= 0; --j) {
    const int64_t first = is_identity ? j : 0;
    if (is_identity) dots[j] = v(j, j);
    for (int64_t c = first; c <= last; ++c) dots[c] *= taus[j];
    run_passes<T>({&v(0, j), &v(0, std::max<int64_t>(j - 1, 0)), 0, v.rows}, q, first, dots);
  }
}

template <class T>
void thin_qr(const Matrix<const T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r,
             FunctionRef<Matrix<T>()> corner) {
  const int64_t n = a.columns;
  Scratch scratch;
  const Matrix<T> v_rows = take_padded<T>(scratch, n, a.rows);
  load(a.transposed(), rescale.down, v_rows);
  T taus[kMostThinColumns];
  factor(v_rows.transposed(), rescale.up, r, taus);
  const Matrix<T> x = corner();
  if (!q) return;

  const Matrix<T> q_rows = take_padded<T>(scratch, n, a.rows);
  set_identity(with_padding(q_rows));
  if (x) copy(x.transposed(), 1, column_range(q_rows, 0, n));
  apply_q(v_rows.transposed(), taus, q_rows.transposed(), !x);
  copy(q_rows.transposed(), 1, q);
}

SHEAF_NAME_INSTANCES(thin_qr);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, thin_qr,
               (const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r,
                FunctionRef<Matrix<T>()> corner),
               (a, rescale, q, r, corner));

}  // namespace sheaf::blocked
#endif
