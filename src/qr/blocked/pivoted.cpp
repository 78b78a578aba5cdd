// A step visits each column once. While the column is in the cache it is reflected and measured anew. Its
// entry of R moves out and leaves a zero, so loops may start at a whole vector. Columns do not meet, so the
// arithmetic is the same on any number of threads.
#include <algorithm>
#include <numeric>
#include <utility>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/blocked/pivoted.cpp"
#include <hwy/foreach_target.h>

#include "qr/blocked/pivoted-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {
namespace {

template <class T>
struct Work {
  Matrix<T> a;
  Matrix<T> r;
  RealOf<T>* norms;  // weighted
  const Pivoting<T>& pivoting;

  HWY_INLINE void set_norm(int64_t j, int64_t first_row, RealOf<T> squares) const {
    norms[j] =
        norm_from(squares, a.column(j).rows_from(first_row)) * (pivoting.up[j] * pivoting.weight_per_up);
  }
};

// Column k holds the reflector's tail, and zeros above it.
template <int kColumns, class T>
HWY_INLINE void reflect_columns(const Work<T>& work, const Householder<T>& h, int64_t k, int64_t first) {
  using Row = PanelRow<T>;
  const int64_t top = round_down(k, kPanel<T>);
  const int64_t rows = work.a.rows;
  const T* tail = &work.a(0, k);
  T* columns[kColumns];
  Row dots[kColumns];
  RealOf<Row> squares[kColumns];
  SHEAF_UNROLLED_FOR(int j = 0; j < kColumns; ++j) {
    columns[j] = &work.a(0, first + j);
    dots[j] = Row(0);
    squares[j] = RealOf<Row>(0);
  }
  for (int64_t i = top; i < rows; i += kPanel<T>) {
    const Row v = load<Row>(tail + i);
    SHEAF_UNROLLED_FOR(int j = 0; j < kColumns; ++j)
    dots[j] = conj_mul_add(v, load<Row>(columns[j] + i), dots[j]);
  }
  T weights[kColumns];
  SHEAF_UNROLLED_FOR(int j = 0; j < kColumns; ++j) {
    const T entry = std::exchange(columns[j][k], T(0));
    weights[j] = conj(h.tau) * conj_mul_add(h.head, entry, sum_of_lanes(dots[j]));
    work.r(k, first + j) = neg_mul_add(weights[j], h.head, entry);
  }
  for (int64_t i = top; i < rows; i += kPanel<T>) {
    const Row v = load<Row>(tail + i);
    SHEAF_UNROLLED_FOR(int j = 0; j < kColumns; ++j) {
      const Row entries = neg_mul_add(Row(weights[j]), v, load<Row>(columns[j] + i));
      store(entries, columns[j] + i);
      squares[j] = add_abs2(entries, squares[j]);
    }
  }
  SHEAF_UNROLLED_FOR(int j = 0; j < kColumns; ++j) work.set_norm(first + j, k + 1, sum_of_lanes(squares[j]));
}

template <class T>
HWY_NOINLINE void reflect_range(const Work<T> work, const Householder<T> h, int64_t k, int64_t begin,
                                int64_t end) {
  constexpr int kTogether = Tuned<T>::kChainsTogether;
  for (; begin + kTogether <= end; begin += kTogether) reflect_columns<kTogether>(work, h, k, begin);
  for (; begin < end; ++begin) reflect_columns<1>(work, h, k, begin);
}

// Moves the next pivot to column k, and makes its reflector.
template <class T>
Householder<T> begin_step(const Work<T>& work, int64_t k) {
  const Matrix<T>& a = work.a;
  int64_t* places = work.pivoting.places;
  const int64_t place = choose_pivot(work.norms + k, places + k, a.columns - k, a.rows);
  if (const int64_t pivot = std::find(places + k, places + a.columns, place) - places; pivot != k) {
    std::swap(places[k], places[pivot]);
    std::swap(work.pivoting.up[k], work.pivoting.up[pivot]);
    std::swap_ranges(&a(k, k), &a(a.rows, k), &a(k, pivot));
    for (int64_t i = 0; i < k; ++i) std::swap(work.r(i, k), work.r(i, pivot));
  }
  const Matrix<T> column = a.column(k).rows_from(k);
  const auto measure = [&]() HWY_ATTR { return squares_in(column.rows_from(1)); };
  const Householder<T> h = make_householder(column, measure(), measure);
  a(k, k) = T(0);
  work.r(k, k) = T(h.beta);
  return h;
}

}  // namespace

template <IsPlain T>
void factor_pivoted(const Matrix<T>& a, const Pivoting<T>& pivoting, const Matrix<T>& r, T* taus,
                    int threads) {
  Scratch scratch;
  const Work<T> work{a, r, scratch.take<RealOf<T>>(a.columns), pivoting};
  const FlushSubnormals flush;
  fill(r, T(0));
  std::iota(pivoting.places, pivoting.places + a.columns, 0);
  for (int64_t j = 0; j < a.columns; ++j) work.set_norm(j, 0, squares_in(a.column(j)));

  Householder<T> h{};
  run_together(threads_for_pass<T>(a.rows * a.columns, threads), [&](Team& team) HWY_ATTR {
    for (int64_t k = 0; k < r.rows; ++k) {
      if (team.member() == 0) h = begin_step(work, k);
      team.barrier();
      const int64_t count = a.columns - k - 1;
      reflect_range(work, h, k, k + 1 + count * team.member() / team.size(),
                    k + 1 + count * (team.member() + 1) / team.size());
      team.barrier();
      if (team.member() != 0) continue;
      a(k, k) = h.head;
      taus[k] = h.tau;
    }
  });
}

SHEAF_INSTANTIATE(factor_pivoted);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
