// One pass over the matrix a step, where LAPACK's gebrd makes two (the fusion is from Howell, Demmel, Fulton,
// Hammarling and Marmol, 2008).
//
// Step k reflects the columns by (u, tau) and the rows by (v, sigma): A -= u yᵀ + x vᵀ. The dot products of
// column k with every column give u and y = conj(tau) uᴴ A. Those give row k, and so v. Then each row yields
// its own x = conj(sigma) vᴴ (row - u y), is updated, and adds to the dot products of column k + 1.
#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/blocked/bidiagonalize.cpp"
#include <hwy/foreach_target.h>

#include "qr/householder-inl.h"
#include "svd/blocked/bidiagonalize-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
namespace {
using qr::HWY_NAMESPACE::Householder;
using qr::HWY_NAMESPACE::make_householder;

// Columns count from the panel that holds column k + 1. Before that column, y and v are zero.
template <class T>
struct Step {
  int64_t next;  // column k + 1
  int64_t columns;
  T* y;
  T* v;
  T adjoint_sigma{0};
  T v_dot_y{0};
};

template <int kRows, class T>
HWY_INLINE void reflect_rows(T* rows, int64_t stride, const Step<T>& step, T* dots) {
  using V = PackOf<T>;
  V u[kRows];
  V x[kRows];
  V next[kRows];
  SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) x[i] = V(0);
  for (int64_t j = 0; j < step.columns; j += kLanes<V>) {
    const V v = load<V>(step.v + j);
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i)
    x[i] = conj_mul_add(v, load<V>(rows + i * stride + j), x[i]);
  }
  SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
    const T* entry = rows + i * stride + step.next;
    u[i] = V(entry[-1]);
    x[i] = neg_mul_add(u[i], V(step.v_dot_y), V(sum_of_lanes(x[i]))) * V(step.adjoint_sigma);
    // As below, so that the dot products are of the bits that are stored.
    next[i] = neg_mul_add(x[i], V(step.v[step.next]), neg_mul_add(u[i], V(step.y[step.next]), V(*entry)));
  }
  for (int64_t j = 0; j < step.columns; j += kLanes<V>) {
    const V y = load<V>(step.y + j);
    const V v = load<V>(step.v + j);
    V sum = load<V>(dots + j);
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
      const V row = neg_mul_add(x[i], v, neg_mul_add(u[i], y, load<V>(rows + i * stride + j)));
      store(row, rows + i * stride + j);
      sum = conj_mul_add(next[i], row, sum);
    }
    store(sum, dots + j);
  }
}

// From row i on. The last rows go in ever smaller groups.
template <int kRows, class T>
HWY_INLINE void reflect_groups(const Matrix<T>& rows, int64_t i, const Step<T>& step, T* dots) {
  for (; i + kRows <= rows.rows; i += kRows) reflect_rows<kRows>(&rows(i, 0), rows.row_stride, step, dots);
  if constexpr (kRows > 1) reflect_groups<std::max(kRows / 4, 1)>(rows, i, step, dots);
}

// Updates the rows, and sets `dots` to their share of the next dot products. Every other step goes upwards,
// and so starts with the rows that are still in the cache.
template <class T>
HWY_NOINLINE void reflect_block(const Matrix<T>& block, const Step<T> step, T* dots) {
  // Rows that share each load of y, v and the dot products. Each holds three registers.
  constexpr int kTogether = Tuned<T>::kRegisters / 4;
  std::fill_n(dots, step.columns, T(0));
  reflect_groups<kTogether>(step.next % 2 == 0 ? block : block.upside_down(), 0, step, dots);
}

// The dot products of column j of `rows` with each of its columns.
template <class T>
void take_dots(const Matrix<T>& rows, int64_t j, T* dots) {
  using V = PackOf<T>;
  for (int64_t first = 0; first < rows.columns; first += kLanes<V>) {
    V sum(0);
    for (int64_t i = 0; i < rows.rows; ++i) sum = conj_mul_add(V(rows(i, j)), load<V>(&rows(i, first)), sum);
    store(sum, dots + first);
  }
}

// Applies the left reflector to row k, and completes `step` from it. Returns the right reflector.
template <class T>
HWY_INLINE Householder<T> begin_step(const Householder<T>& left, T* row_k, const T* dots, Step<T>& step) {
  using Row = PanelRow<T>;
  const Row head(left.head);
  for (int64_t j = 0; j < step.columns; j += kPanel<T>) {
    Row y = conj_mul_add(head, load<Row>(row_k + j), load<Row>(dots + j)) * Row(conj(left.tau));
    if (j == 0) y = y * ones_after<T>(step.next - 1);
    store(y, step.y + j);
    store(neg_mul_add(head, y, load<Row>(row_k + j)), row_k + j);
  }
  Row products(0);
  const auto take_tail = [&]() SHEAF_INLINE_LAMBDA {
    RealOf<Row> squares(0);
    products = Row(0);
    for (int64_t j = 0; j < step.columns; j += kPanel<T>) {
      const Row v = j == 0 ? load<Row>(row_k) * ones_after<T>(step.next) : load<Row>(row_k + j);
      store(v, step.v + j);
      squares = add_abs2(v, squares);
      products = conj_mul_add(v, load<Row>(step.y + j), products);
    }
    return sum_of_lanes(squares);
  };
  const Householder<T> right =
      make_householder(column_major(row_k + step.next, step.columns - step.next, 1), take_tail(), take_tail);
  row_k[step.next] = step.v[step.next] = right.head;
  step.adjoint_sigma = conj(right.tau);
  step.v_dot_y = conj_mul_add(right.head, step.y[step.next], sum_of_lanes(products));
  return right;
}

template <class T>
class Reduction {
 public:
  Reduction(Scratch& scratch, const Matrix<T>& a, const Bidiagonalization<T>& result, int threads)
      : a_(a),
        padded_(with_padding(a)),
        result_(result),
        dots_(take_padded<T>(scratch, threads, padded_.columns)),
        step_{0, 0, scratch.take<T>(padded_.columns), scratch.take<T>(padded_.columns)} {
    take_dots(padded_.rows_from(1), 0, dots_.data);
    begin(0);
  }

  // Takes steps, each member on its own rows, for as long as `pays` says of the entries that are left.
  template <class Meet, class Pays>
  void advance(int member, int members, const Meet& meet, const Pays& pays) {
    while (k_ + 1 < a_.columns && pays((a_.rows - k_) * (a_.columns - k_))) {
      const int64_t first = round_down(k_ + 1, kPanel<T>);
      const Matrix<T> rest = padded_.columns_from(first).rows_from(k_ + 2);
      if (member == 0)
        reflect_block(padded_.block(k_ + 1, first, 1, rest.columns), step_,
                      &dots_(0, first));  // not in the next tail
      reflect_block(rest.row_range(rest.rows * member / members, rest.rows * (member + 1) / members), step_,
                    &dots_(member, first));
      meet();
      if (member == 0) {
        for (int other = 1; other < members; ++other) {
          for (int64_t j = first; j < padded_.columns; ++j)
            dots_.data[j] = dots_.data[j] + (&dots_(other, 0))[j];
        }
        begin(k_ + 1);
      }
      meet();
    }
  }

 private:
  void begin(int64_t k) {
    k_ = k;
    const Householder<T> left =
        make_householder(a_.column(k).rows_from(k), real(dots_.data[k]), [&]() HWY_ATTR {
          const int64_t first = round_down(k, kPanel<T>);
          take_dots(padded_.columns_from(first).rows_from(k + 1), k - first, dots_.data + first);
          return real(dots_.data[k]);
        });
    result_.diagonal[k] = left.beta;
    result_.left_taus[k] = left.tau;
    a_(k, k) = left.head;
    if (k + 1 == a_.columns) return;
    const int64_t first = round_down(k + 1, kPanel<T>);
    step_.next = k + 1 - first;
    step_.columns = padded_.columns - first;
    const Householder<T> right = begin_step(left, &padded_(k, first), dots_.data + first, step_);
    result_.superdiagonal[k] = right.beta;
    result_.right_taus[k] = right.tau;
  }

  Matrix<T> a_, padded_;
  Bidiagonalization<T> result_;
  Matrix<T> dots_;  // a row for each member; the first gets the total
  Step<T> step_;
  int64_t k_ = 0;
};

}  // namespace

// The team shrinks with the matrix.
template <IsPlain T>
void bidiagonalize(const Matrix<T>& a, const Bidiagonalization<T>& result, int threads) {
  Scratch scratch;
  const FlushSubnormals flush;
  threads = threads_for_pass<T>(a.rows * a.columns, threads);
  Reduction<T> reduction(scratch, a, result, threads);
  for (; threads > 1; threads /= 2) {
    run_together(threads, [&](Team& team) HWY_ATTR {
      reduction.advance(
          team.member(), team.size(), [&] { team.barrier(); },
          [&](int64_t entries) { return threads_for_pass<T>(2 * entries) >= threads; });
    });
  }
  reduction.advance(
      0, 1, [] { checkpoint(); }, [](int64_t /*entries*/) { return true; });
}

SHEAF_INSTANTIATE(bidiagonalize);

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
