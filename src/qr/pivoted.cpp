// Householder QR with column pivoting (Businger and Golub, 1965): step k takes the longest column that is
// left.
//
// A step visits each column once. While the column is in the cache it is reflected and measured anew, so no
// norm is downdated as in LAPACK's geqp3. Its entry of R moves out and leaves a zero, so loops may start at a
// whole panel. Columns do not meet, so the arithmetic is the same on any number of threads.
#include "qr/pivoted.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "blocked/copy.h"
#include "blocked/householder.h"
#include "core/threads/threads.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/pivoted.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// Columns that share each load of the reflector. Their sums hide the latency of a multiply-add.
constexpr int kColumnsTogether = 4;

template <class T>
struct Work {
  Matrix<T> a;  // its transpose is padded, and `rows` counts the padding
  Matrix<T> r;
  T* squares;  // of the norm of each column of `a`
  T unboost;   // undoes the boosts that the columns still in play have had
  T up;

  T to_r(T entry) const { return entry * unboost * up; }
};

template <class T>
HWY_INLINE T sum_of_squares(const Matrix<T>& a, int64_t j, int64_t first_row) {
  PanelRow<T> sum;
  for (int64_t i = round_down(first_row, kPanel); i < a.rows; i += kPanel) {
    const PanelRow<T> entries(&a(i, j));
    sum.add(entries, entries);
  }
  return sum.sum();
}

// Column k holds the reflector's tail, and zeros above it.
template <int kColumns, class T>
HWY_INLINE void reflect_columns(const Work<T>& work, const Householder<T>& h, int64_t k, int64_t first) {
  using Row = PanelRow<T>;
  const int64_t top = round_down(k, kPanel);
  const T* tail = &work.a(0, k);
  T* columns[kColumns];
  for (int j = 0; j < kColumns; ++j) columns[j] = &work.a(0, first + j);

  Row dots[kColumns];
  for (int64_t i = top; i < work.a.rows; i += kPanel) {
    const Row v(tail + i);
    for (int j = 0; j < kColumns; ++j) dots[j].add(v, Row(columns[j] + i));
  }
  typename Row::Vector weights[kColumns];
  for (int j = 0; j < kColumns; ++j) {
    const T entry = std::exchange(columns[j][k], 0);
    const T weight = h.tau * (dots[j].sum() + h.head * entry);
    work.r(k, first + j) = work.to_r(entry - weight * h.head);
    weights[j] = Row::broadcast(weight);
  }
  Row squares[kColumns];
  for (int64_t i = top; i < work.a.rows; i += kPanel) {
    const Row v(tail + i);
    for (int j = 0; j < kColumns; ++j) {
      Row entries(columns[j] + i);
      entries.subtract(weights[j], v);
      entries.store(columns[j] + i);
      squares[j].add(entries, entries);
    }
  }
  for (int j = 0; j < kColumns; ++j) work.squares[first + j] = squares[j].sum();
}

template <class T>
HWY_NOINLINE void reflect_range(const Work<T> work, const Householder<T> h, int64_t k, int64_t begin,
                                int64_t end) {
  for (; begin + kColumnsTogether <= end; begin += kColumnsTogether) {
    reflect_columns<kColumnsTogether>(work, h, k, begin);
  }
  for (; begin < end; ++begin) reflect_columns<1>(work, h, k, begin);
}

template <class T>
void reflect_remaining(const Work<T>& work, const Householder<T>& h, int64_t k, int threads) {
  const int64_t count = work.a.columns - k - 1;
  const int64_t parts = std::min<int64_t>(threads, pivoted_threads<T>(work.a.rows - k, count));
  if (parts <= 1) return reflect_range(work, h, k, k + 1, work.a.columns);
  parallel_for(static_cast<int>(parts), parts, [&](int64_t part) HWY_ATTR {
    reflect_range(work, h, k, k + 1 + count * part / parts, k + 1 + count * (part + 1) / parts);
  });
}

// The first of the longest columns from k on. If all are too short to square, they are scaled up first.
template <class T>
int64_t choose_pivot(Work<T>& work, int64_t k) {
  const auto longest = [&] { return std::max_element(work.squares + k, work.squares + work.a.columns); };
  const T* chosen = longest();
  const T boost = Householder<T>::boost(0, *chosen);
  if (boost == 1) return chosen - work.squares;
  work.unboost /= boost;
  for (int64_t j = k; j < work.a.columns; ++j) {
    for (int64_t i = k; i < work.a.rows; ++i) work.a(i, j) *= boost;
    work.squares[j] = sum_of_squares(work.a, j, k);
  }
  return longest() - work.squares;
}

template <class T>
void pivoted_qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
                FunctionRef<Matrix<T>()> corner, int64_t* perm) {
  const int64_t order = std::min(a.rows, a.columns);
  Scratch scratch;
  const Matrix<T> transpose = take_padded<T>(scratch, a.columns, a.rows);
  T* taus = scratch.take<T>(order);
  Work<T> work{with_padding(transpose).transposed(), r, scratch.take<T>(a.columns), 1, rescale.up};
  load(a.transposed(), rescale.down, transpose);
  fill(r, 0);
  std::iota(perm, perm + a.columns, 0);
  for (int64_t j = 0; j < a.columns; ++j) work.squares[j] = sum_of_squares(work.a, j, 0);

  for (int64_t k = 0; k < order; ++k) {
    if (const int64_t pivot = choose_pivot(work, k); pivot != k) {
      std::swap(perm[k], perm[pivot]);
      std::swap_ranges(&work.a(k, k), &work.a(a.rows, k), &work.a(k, pivot));
      for (int64_t i = 0; i < k; ++i) std::swap(r(i, k), r(i, pivot));
    }
    const T alpha = std::exchange(work.a(k, k), 0);
    const Householder<T> h(alpha, sum_of_squares(work.a, k, k));
    reflect_remaining(work, h, k, threads);
    r(k, k) = work.to_r(h.beta);
    work.a(k, k) = h.head;
    taus[k] = h.tau;
  }

  const Matrix<T> x = corner();
  if (!q) return;
  Reflectors<T> reflectors(scratch, a.rows, order, threads);
  reflectors.adopt(column_range(transpose.transposed(), 0, order), taus);
  reflectors.multiply(x, q);
}

SHEAF_NAME_INSTANCES(pivoted_qr);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, pivoted_qr,
               (const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
                FunctionRef<Matrix<T>()> corner, int64_t* perm),
               (a, rescale, q, r, threads, corner, perm));

}  // namespace sheaf::blocked
#endif
