// Gu and Eisenstat's divide and conquer (SIAM J. Matrix Anal. Appl. 16, 1995).
//
// Without its middle row, B falls into two bidiagonal halves, each with a column more than rows. Their SVDs
// turn B into a diagonal with one full row (merge-inl.h), whose vectors W give U = diag(U1, 1, U2) Wu and V =
// diag(V1, V2) Wv. The halves, the roots and the strips of W all spread over the threads.
#include <array>
#include <atomic>
#include <cmath>
#include <functional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svd/blocked/divide_and_conquer.cpp"
#include <hwy/foreach_target.h>

#include "svd/blocked/divide_and_conquer-inl.h"
#include "svd/blocked/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {
namespace {

template <class T>
using Triple = std::array<T, 3>;

template <class T>
HWY_INLINE T dot(const Triple<T>& a, const Triple<T>& b) {
  return mul_add(a[0], b[0], mul_add(a[1], b[1], a[2] * b[2]));
}

template <class T>
HWY_INLINE Triple<T> cross(const Triple<T>& a, const Triple<T>& b) {
  return {neg_mul_add(a[2], b[1], a[1] * b[2]), neg_mul_add(a[0], b[2], a[2] * b[0]),
          neg_mul_add(a[1], b[0], a[0] * b[1])};
}

// Returns the length that it had.
template <class T>
HWY_INLINE T normalize(Triple<T>& a) {
  const T length = sqrt(dot(a, a));
  for (T& entry : a) entry /= length;
  return length;
}

// result = vectors w. Deflated vectors leave rows of zeros in w, and those at either end are skipped.
template <class T>
void combine(const Matrix<T>& vectors, const Matrix<T>& w, const Matrix<T>& result) {
  const auto is_zero = [&](int64_t i) {
    return std::all_of(&w(i, 0), &w(i, 0) + w.columns, std::logical_not());
  };
  int64_t begin = 0;
  int64_t end = vectors.columns;
  while (begin < end && is_zero(begin)) ++begin;
  while (begin < end && is_zero(end - 1)) --end;
  update_by_product<T>(Update::kAssign, vectors.column_range(begin, end), {}, w.row_range(begin, end),
                       result);
}

}  // namespace

template <class T>
BidiagonalSvd<T>::BidiagonalSvd(Scratch& scratch, int64_t n, T* diagonal, const T* superdiagonal,
                                bool wants_u, bool wants_v)
    : n(n),
      values(diagonal),
      superdiagonal(superdiagonal),
      u(wants_u ? take_padded<T>(scratch, n, n) : Matrix<T>{}),
      v(take_padded<T>(scratch, wants_v ? n + 1 : 2, n + 1)),
      wants_v_(wants_v) {}

template <class T>
void BidiagonalSvd<T>::solve_one_row() const {
  const Scale<T> scale(max(abs(values[0]), abs(superdiagonal[0])));
  const T x = values[0] * scale.down;
  const T y = superdiagonal[0] * scale.down;
  const T length = sqrt(mul_add(x, x, y * y));
  const T cosine = length == 0 ? 1 : x / length;
  const T sine = length == 0 ? 0 : y / length;
  values[0] = length * scale.up;
  if (u) u(0, 0) = 1;
  v(0, 0) = v(1, 1) = cosine;
  v(1, 0) = sine;
  v(0, 1) = -sine;
}

// Half of all merges would be of two rows. Their cross product is the null vector, and its length s₁s₂; no
// entry of it cancels. Returns false if it is too short to square.
template <class T>
bool BidiagonalSvd<T>::try_two_rows() const {
  const Scale<T> scale(
      std::max({abs(values[0]), abs(values[1]), abs(superdiagonal[0]), abs(superdiagonal[1])}));
  const Triple<T> x = {values[0] * scale.down, superdiagonal[0] * scale.down, 0};
  const Triple<T> y = {0, values[1] * scale.down, superdiagonal[1] * scale.down};
  Triple<T> null = cross(x, y);
  if (!(dot(null, null) > kTinySquare<T>)) return false;

  // The first left vector is the leading eigenvector of B Bᵀ.
  const T coupling = dot(x, y);
  const T half_gap = (dot(x, x) - dot(y, y)) / 2;
  const T square = mul_add(half_gap, half_gap, coupling * coupling);
  const T lead = square > kTinySquare<T> ? abs(half_gap) + sqrt(square) : 1;
  Triple<T> left = half_gap >= 0 ? Triple<T>{lead, coupling, 0} : Triple<T>{coupling, lead, 0};
  normalize(left);
  Triple<T> first = {left[0] * x[0], mul_add(left[0], x[1], left[1] * y[1]), left[1] * y[2]};
  const T largest = normalize(first);
  values[0] = largest * scale.up;
  values[1] = min(normalize(null) / largest, largest) * scale.up;
  if (u) {
    u(0, 0) = u(1, 1) = left[0];
    u(1, 0) = left[1];
    u(0, 1) = -left[1];
  }
  const Triple<T> right[] = {first, cross(null, first), null};
  for (int64_t j = 0; j < 3; ++j) {
    v(0, j) = right[j][0];
    v(1, j) = right[j][1];
    v(v.rows - 1, j) = right[j][2];
  }
  return true;
}

template <class T>
bool BidiagonalSvd<T>::join(const BidiagonalSvd& top, const BidiagonalSvd& bottom, int threads) const {
  const int64_t middle = top.n;
  Scratch scratch;
  T* z = scratch.take<T>(n + 1);
  for (int64_t j = 0; j <= top.n; ++j) z[j] = values[middle] * top.v(top.v.rows - 1, j);
  for (int64_t j = 0; j <= bottom.n; ++j) z[middle + 1 + j] = superdiagonal[middle] * bottom.v(0, j);
  values[middle] = 0;
  Merge<T> merge(scratch, n, middle, values, z);
  if (!merge.solve(values, threads)) return false;

  const Matrix<T> top_v = wants_v_ ? top.v : top.v.row_range(0, 1);
  const Matrix<T> bottom_v = wants_v_ ? bottom.v : bottom.v.rows_from(1);
  for_each_range(threads, n + 1, kVectorsAtOnce<T>, [&](int64_t begin, int64_t end) HWY_ATTR {
    Scratch strip_scratch;
    const Matrix<T> w =
        take_padded<T>(strip_scratch, u ? 2 * n + 1 : n + 1, round_up(end - begin, kMostLanes));
    fill(w, T(0));
    const Matrix<T> w_v = w.block(0, 0, n + 1, end - begin);
    const Matrix<T> w_u = u ? w.block(n + 1, 0, n, std::min(end, n) - begin) : Matrix<T>{};
    merge.vectors(begin, w_u, w_v);

    // The halves' vectors stand in opposite corners of a block diagonal.
    const auto transform = [&](const Matrix<T>& upper, const Matrix<T>& lower, const Matrix<T>& strip,
                               const Matrix<T>& result) HWY_ATTR {
      combine(upper, strip, result.row_range(0, upper.rows));
      combine(lower, strip.rows_from(middle + 1), result.rows_from(result.rows - lower.rows));
    };
    transform(top_v, bottom_v, w_v, v.column_range(begin, end));
    if (!u) return;
    transform(top.u, bottom.u, w_u, u.column_range(begin, end));
    copy<T>(w_u.row_range(middle, middle + 1), u.block(middle, begin, 1, w_u.columns));
  });
  return true;
}

template <class T>
bool BidiagonalSvd<T>::solve(int threads) const {
  if (n == 0) v(0, 0) = v(v.rows - 1, 0) = 1;
  if (n == 1) solve_one_row();
  if (n <= 1 || (n == 2 && try_two_rows())) return true;

  if (n < tuning::kLeastOrderForThreads) threads = 1;
  const int64_t middle = n / 2;
  Scratch scratch;
  const BidiagonalSvd halves[] = {
      {scratch, middle, values, superdiagonal, bool{u}, wants_v_},
      {scratch, n - middle - 1, values + middle + 1, superdiagonal + middle + 1, bool{u}, wants_v_}};
  std::atomic<bool> converged = true;
  for_each_range(threads, 2, 1, [&](int64_t half, int64_t /*end*/) HWY_ATTR {
    if (!halves[half].solve(std::max((threads + static_cast<int>(half)) / 2, 1))) converged = false;
  });
  return converged && join(halves[0], halves[1], threads);
}

template struct BidiagonalSvd<float>;
template struct BidiagonalSvd<double>;

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
