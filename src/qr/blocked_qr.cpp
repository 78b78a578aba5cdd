// A tall matrix goes by TSQR (Demmel, Grigori, Hoemmen and Langou, 2012): blocks of rows are factored apart,
// each within one core's cache, and the stack of their triangles is factored again.
//
// The top n rows join that stack as they are. The leaves then transform only rows that lie below every pivot,
// which changes no norm or dot product of a Householder step. So the stack has the R of the whole matrix,
// signs and skipped reflections included, and nothing needs to be reconstructed. For the same reason, only
// the last stack needs pivoting.
#include "qr/blocked_qr.h"

#include <algorithm>

#include "blocked/copy.h"
#include "blocked/multiply.h"
#include "qr/pivoted.h"
#include "qr/thin.h"

namespace sheaf::blocked {
namespace {

// A leaf and its Q share the L2 cache.
constexpr int64_t kLeafBytes = 96 << 10;
// Each level of the tree must shrink the matrix by this much.
constexpr int64_t kLeastLeafAspect = 8;
// Forming Q through the tree takes half as much arithmetic again, which fewer leaves do not repay.
constexpr int64_t kLeastLeaves = 4;

template <class T>
int64_t leaves_for(int64_t rows, int64_t columns) {
  const int64_t row_bytes = columns * sizeof(T);
  return rows / std::max(kLeafBytes / row_bytes, kLeastLeafAspect * columns);
}

template <class T>
bool goes_by_leaves(int64_t rows, int64_t columns, int64_t q_columns) {
  return q_columns <= columns && leaves_for<T>(rows, columns) >= kLeastLeaves;
}

// a = a x, for a square x.
template <class T>
void multiply_in_place(const Matrix<T>& a, const Input<T>& x) {
  Scratch scratch;
  const Strips<T> x_strips(scratch, x.rows, x.columns, kWideStrip);
  const Strips<T> product(scratch, a.rows, a.columns, kWideStrip);
  for (int64_t strip = 0; strip < product.count(); ++strip) {
    const int64_t first = product.first_column(strip);
    load(column_range(x, first, first + kWideStrip), 1, x_strips[strip]);
    multiply(Update::kAssign, a, Shape::kFull, x_strips[strip], product[strip]);
  }
  for (int64_t strip = 0; strip < product.count(); ++strip) {
    const int64_t first = product.first_column(strip);
    copy(product[strip], 1, column_range(a, first, first + kWideStrip));
  }
}

template <class T>
void direct_qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
               FunctionRef<Matrix<T>()> corner) {
  if (a.columns <= kMostThinColumns && a.rows >= a.columns && (!q || q.columns == a.columns)) {
    return thin_qr(a, rescale, q, r, corner);
  }
  Scratch scratch;
  Reflectors<T> reflectors(scratch, a.rows, std::min(a.rows, a.columns), threads);
  reflectors.factor(a, rescale, r);
  const Matrix<T> x = corner();
  if (q) reflectors.multiply(x, q);
}

template <class T>
void tall_qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
             FunctionRef<Matrix<T>()> corner, int64_t* perm) {
  const int64_t n = a.columns;
  const int64_t leaves = leaves_for<T>(a.rows, n);
  const auto leaf_of = [&](const auto& matrix, int64_t leaf) {
    return row_range(matrix, n + (a.rows - n) * leaf / leaves, n + (a.rows - n) * (leaf + 1) / leaves);
  };
  Scratch scratch;
  const Matrix<T> stack =
      column_major(scratch.take<T>((leaves + 1) * n * n), n, (leaves + 1) * n).transposed();
  const auto square_of = [&](int64_t leaf) { return stack.block((leaf + 1) * n, 0, n, n); };

  copy(row_range(a, 0, n), rescale.down, row_range(stack, 0, n));
  parallel_for(threads, leaves, [&](int64_t leaf) {
    const Input<T> rows = leaf_of(a, leaf);
    direct_qr<T>(rows, {.down = rescale.down}, q ? leaf_of(q, leaf) : q, square_of(leaf), 1,
                 [] { return Matrix<T>{}; });
  });

  qr<T>(stack, {.up = rescale.up}, q ? stack : Matrix<T>{}, r, threads, corner, perm);
  if (!q) return;
  copy(row_range(stack, 0, n), 1, row_range(q, 0, n));
  parallel_for(threads, leaves, [&](int64_t leaf) { multiply_in_place(leaf_of(q, leaf), square_of(leaf)); });
}

}  // namespace

double qr_flops(int64_t rows, int64_t columns, int64_t q_columns) {
  const auto k = static_cast<double>(std::min(rows, columns));
  const auto reflecting = [&](int64_t width) {
    const auto m = static_cast<double>(rows);
    const auto n = static_cast<double>(round_up(width, kPanel));
    return k * (4 * m * n - 2 * (m + n) * k + 4 * k * k / 3);
  };
  return reflecting(columns) + (q_columns > 0 ? reflecting(q_columns) : 0);
}

template <class T>
int64_t qr_threads(int64_t rows, int64_t columns, int64_t q_columns, bool pivoted) {
  if (goes_by_leaves<T>(rows, columns, q_columns)) return leaves_for<T>(rows, columns);
  if (pivoted) return pivoted_threads<T>(rows, columns);
  return threads_for_strips(std::max(columns, q_columns));
}

// `q` may be `a` itself.
template <class T>
void qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r, int threads,
        FunctionRef<Matrix<T>()> corner, int64_t* perm) {
  if (goes_by_leaves<T>(a.rows, a.columns, q ? q.columns : 0)) {
    return tall_qr(a, rescale, q, r, threads, corner, perm);
  }
  if (perm != nullptr) return pivoted_qr(a, rescale, q, r, threads, corner, perm);
  direct_qr(a, rescale, q, r, threads, corner);
}

template decltype(qr_threads<float>) qr_threads<float>;
template decltype(qr_threads<double>) qr_threads<double>;
template decltype(qr<float>) qr<float>;
template decltype(qr<double>) qr<double>;

}  // namespace sheaf::blocked
