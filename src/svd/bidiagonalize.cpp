// Golub and Kahan's reduction, in one pass over the matrix a step where LAPACK's gebrd makes two (the fusion
// is from Howell, Demmel, Fulton, Hammarling and Marmol, 2008).
//
// Step k applies I - tau u uᵀ from the left and I - sigma v vᵀ from the right: A -= u yᵀ + x vᵀ. The dot
// products of column k with every column give u and y = tau Aᵀu. Those give row k, and so v. Then each row
// yields its own x = sigma (row·v - u y·v), is updated, and adds to the dot products of column k + 1.
#include "svd/bidiagonalize.h"

#include <algorithm>

#include "blocked/householder.h"
#include "core/threads/threads.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/bidiagonalize.cpp"
#include <hwy/foreach_target.h>

#include "blocked/panel_row-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {

// Rows that share each load of y, v and the dot products. Their three factors each fill AVX2's registers.
constexpr int kRowsTogether = 4;

// Threads meet after every step, so each must have some tens of microseconds of rows.
constexpr int64_t kLeastBytesPerThread = 256 << 10;

// Columns count from the panel that holds column k + 1. Before that column, y and v are zero.
template <class T>
struct Step {
  int64_t next;  // column k + 1
  int64_t columns;
  T* y;
  T* v;
  T sigma = 0;
  T y_dot_v = 0;
};

template <int kRows, class T>
HWY_INLINE void reflect_rows(T* rows, int64_t stride, const Step<T>& step, T* dots) {
  const PanelTag<T> tag;
  constexpr int64_t kLanes = PanelRow<T>::kLanes;
  hn::Vec<PanelTag<T>> u[kRows];
  hn::Vec<PanelTag<T>> x[kRows];
  hn::Vec<PanelTag<T>> next[kRows];
  for (auto& sum : x) sum = hn::Zero(tag);
  for (int64_t j = 0; j < step.columns; j += kLanes) {
    const auto v = hn::LoadU(tag, step.v + j);
    for (int i = 0; i < kRows; ++i) x[i] = hn::MulAdd(hn::LoadU(tag, rows + i * stride + j), v, x[i]);
  }
  for (int i = 0; i < kRows; ++i) {
    const T* entry = rows + i * stride + step.next;
    u[i] = hn::Set(tag, entry[-1]);
    x[i] = hn::NegMulAdd(u[i], hn::Set(tag, step.y_dot_v), hn::SumOfLanes(tag, x[i]));
    x[i] = hn::Mul(x[i], hn::Set(tag, step.sigma));
    // As below, so that the dot products are of the bits that are stored.
    next[i] = hn::NegMulAdd(u[i], hn::Set(tag, step.y[step.next]), hn::Set(tag, *entry));
    next[i] = hn::NegMulAdd(x[i], hn::Set(tag, step.v[step.next]), next[i]);
  }
  for (int64_t j = 0; j < step.columns; j += kLanes) {
    const auto y = hn::LoadU(tag, step.y + j);
    const auto v = hn::LoadU(tag, step.v + j);
    auto sum = hn::LoadU(tag, dots + j);
    for (int i = 0; i < kRows; ++i) {
      const auto row = hn::NegMulAdd(x[i], v, hn::NegMulAdd(u[i], y, hn::LoadU(tag, rows + i * stride + j)));
      hn::StoreU(row, tag, rows + i * stride + j);
      sum = hn::MulAdd(next[i], row, sum);
    }
    hn::StoreU(sum, tag, dots + j);
  }
}

// Updates the rows, and sets `dots` to their share of the next dot products.
template <class T>
HWY_NOINLINE void reflect_block(const Matrix<T> rows, const Step<T> step, T* dots) {
  for (int64_t j = 0; j < step.columns; j += kPanel) PanelRow<T>().store(dots + j);
  int64_t i = 0;
  for (; i + kRowsTogether <= rows.rows; i += kRowsTogether) {
    reflect_rows<kRowsTogether>(&rows(i, 0), rows.row_stride, step, dots);
  }
  for (; i < rows.rows; ++i) reflect_rows<1>(&rows(i, 0), rows.row_stride, step, dots);
}

// `dots` has a row for each thread, and gets the total in the first.
template <class T>
void reflect_in_parts(const Matrix<T>& rows, const Step<T>& step, const Matrix<T>& dots) {
  const int64_t parts =
      std::min<int64_t>(dots.rows, rows.rows * rows.columns * sizeof(T) / kLeastBytesPerThread);
  if (parts <= 1) return reflect_block(rows, step, dots.data);
  parallel_for(static_cast<int>(parts), parts, [&](int64_t part) HWY_ATTR {
    reflect_block(row_range(rows, rows.rows * part / parts, rows.rows * (part + 1) / parts), step,
                  &dots(part, 0));
  });
  for (int64_t part = 1; part < parts; ++part) {
    for (int64_t j = 0; j < step.columns; ++j) dots.data[j] += (&dots(part, 0))[j];
  }
}

// Applies the left reflector to row k, and completes `step` from it. Returns the right reflector.
template <class T>
HWY_INLINE Householder<T> begin_step(const Householder<T>& left, T* row_k, const T* dots, Step<T>& step) {
  using Row = PanelRow<T>;
  const auto head = Row::broadcast(left.head);
  Row squares;
  Row products;
  for (int64_t j = 0; j < step.columns; j += kPanel) {
    Row row(row_k + j);
    Row y(dots + j);
    y.add(head, row);
    y.multiply(Row(left.tau));
    if (j == 0) y.multiply(Row::ones_after(step.next - 1));
    y.store(step.y + j);
    row.subtract(head, y);
    row.store(row_k + j);
    if (j == 0) row.multiply(Row::ones_after(step.next));
    row.store(step.v + j);
    squares.add(row, row);
    products.add(y, row);
  }
  const Householder<T> right(row_k[step.next], squares.sum());
  row_k[step.next] = step.v[step.next] = right.head;
  step.sigma = right.tau;
  step.y_dot_v = products.sum() + step.y[step.next] * right.head;
  return right;
}

template <class T>
void bidiagonalize(const Matrix<T>& a, const Bidiagonalization<T>& result, int threads) {
  const Matrix<T> padded = with_padding(a);
  Scratch scratch;
  const Matrix<T> dots = take_padded<T>(scratch, threads, padded.columns);
  T* y = scratch.take<T>(padded.columns);
  T* v = scratch.take<T>(padded.columns);
  for (int64_t j = 0; j < padded.columns; j += kPanel) {
    PanelRow<T> sum;
    for (int64_t i = 1; i < a.rows; ++i) sum.add(PanelRow<T>::broadcast(a(i, 0)), PanelRow<T>(&a(i, j)));
    sum.store(dots.data + j);
  }

  for (int64_t k = 0;; ++k) {
    const Householder<T> left(a(k, k), dots.data[k]);
    result.diagonal[k] = left.beta;
    result.left_taus[k] = left.tau;
    a(k, k) = left.head;
    if (k + 1 == a.columns) return;

    const int64_t first = round_down(k + 1, kPanel);
    const Matrix<T> rest = columns_from(padded, first);
    Step<T> step{.next = k + 1 - first, .columns = rest.columns, .y = y, .v = v};
    const Householder<T> right = begin_step(left, &rest(k, 0), dots.data + first, step);
    result.superdiagonal[k] = right.beta;
    result.right_taus[k] = right.tau;
    reflect_block(row_range(rest, k + 1, k + 2), step, dots.data + first);  // not in the next tail
    reflect_in_parts(rows_from(rest, k + 2), step, columns_from(dots, first));
  }
}

SHEAF_NAME_INSTANCES(bidiagonalize);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, bidiagonalize, (const Matrix<T>& a, const Bidiagonalization<T>& result, int threads),
               (a, result, threads));

}  // namespace sheaf::blocked
#endif
