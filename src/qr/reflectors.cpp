#include "qr/reflectors.h"

#include <algorithm>
#include <utility>

#include "blocked/copy.h"
#include "blocked/multiply.h"
#include "qr/panel.h"

namespace sheaf::blocked {
namespace {

// Columns that only receive reflectors go in blocks of about this size, if that is wider than a strip.
constexpr int64_t kRemainderBytes = 8 << 10;

// Moves the entries on and above the diagonal to `r`, and leaves zeros.
template <class T>
void move_upper(const Matrix<T>& a, T factor, const Matrix<T>& r) {
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = i; j < a.columns; ++j) r(i, j) = factor * std::exchange(a(i, j), 0);
  }
}

}  // namespace

template <class T>
Reflectors<T>::Reflectors(Scratch& scratch, int64_t rows, int64_t count, int threads)
    : rows_(rows),
      count_(count),
      threads_(threads),
      strips_(scratch, rows + 3 * std::min(count, strip_width(count)), count, strip_width(count)) {}

template <class T>
Matrix<T> Reflectors<T>::vectors(int64_t strip) const {
  return row_range(strips_[strip], strips_.first_column(strip), rows_);
}

template <class T>
Matrix<T> Reflectors<T>::triangle(int64_t strip) const {
  const Matrix<T> storage = strips_[strip];
  return row_range(storage, rows_, rows_ + storage.columns);
}

template <class T>
Matrix<T> Reflectors<T>::workspace(int64_t strip) const {
  return rows_from(strips_[strip], rows_ + strips_.width());
}

// C -= V T Vᵀ C, or with Tᵀ. `work` is as wide as `c`, and twice as high as a strip is wide.
template <class T>
void Reflectors<T>::apply(int64_t strip, Side side, const Matrix<T>& c, int64_t nonzero_rows,
                          const Matrix<T>& work) const {
  const int64_t top = strips_.first_column(strip);
  const Matrix<T> v = vectors(strip);
  const Matrix<T> projection = work.block(0, 0, v.columns, c.columns);
  const Matrix<T> weights = work.block(v.columns, 0, v.columns, c.columns);
  blocked::multiply(Update::kAssign, row_range(v, 0, nonzero_rows - top).transposed(), Shape::kUpper,
                    row_range(c, top, nonzero_rows), projection);
  if (side == Side::kQ) {
    blocked::multiply(Update::kAssign, triangle(strip).transposed(), Shape::kUpper, projection, weights);
  } else {
    blocked::multiply(Update::kAssign, triangle(strip), Shape::kLower, projection, weights);
  }
  blocked::multiply(Update::kSubtract, v, Shape::kLower, weights, rows_from(c, top));
}

// Extends Tᵀ by the rows of the panel P that starts at column `first`, given those of the vectors V before
// it: they are (-Tpᵀ PᵀV Tᵀ, Tpᵀ). Returns Tpᵀ Pᵀ times the strip's leading `columns`.
template <class T>
Matrix<T> Reflectors<T>::join_panel(int64_t strip, int64_t first, const T* taus, int64_t columns) {
  const Matrix<T> below = column_range(rows_from(vectors(strip), first), 0, columns);
  const Matrix<T> panel = column_range(below, first, first + kPanel);
  const int64_t width = panel.columns;
  const Matrix<T> dots = workspace(strip).block(0, 0, width, columns);
  const Matrix<T> weights = workspace(strip).block(width, 0, width, columns);
  blocked::multiply(Update::kAssign, panel.transposed(), Shape::kFull, below, dots);

  const Matrix<T> new_rows = row_range(triangle(strip), first, first + width);
  const Matrix<T> own = column_range(new_rows, first, first + width);
  fill(with_padding(new_rows), 0);
  for (int64_t i = 0; i < width; ++i) {
    T sums[kPanel] = {};
    for (int64_t k = 0; k < i; ++k) {
      for (int64_t j = 0; j < kPanel; ++j) sums[j] -= dots(i, first + k) * (&own(k, 0))[j];
    }
    for (int64_t j = 0; j < kPanel; ++j) (&own(i, 0))[j] = taus[i] * sums[j];
    own(i, i) = taus[i];
  }
  if (width == columns) return weights;

  blocked::multiply(Update::kAssign, own, Shape::kLower, dots, weights);
  blocked::multiply(Update::kSubtract, column_range(weights, 0, first), Shape::kFull,
                    triangle(strip).block(0, 0, first, first), column_range(new_rows, 0, first));
  return weights;
}

// `r` is the strip's square on the diagonal of R.
template <class T>
void Reflectors<T>::factor_strip(int64_t strip, T up, const Matrix<T>& r) {
  const Matrix<T> a = vectors(strip);
  for (int64_t first = 0; first < a.columns; first += kPanel) {
    const Matrix<T> panel = column_range(rows_from(a, first), first, first + kPanel);
    const int64_t end = first + panel.columns;
    T heads[kPanel];
    T taus[kPanel];
    reflect_panel(panel, heads, taus);
    move_upper(row_range(panel, 0, panel.columns), up, r.block(first, first, panel.columns, panel.columns));
    for (int64_t j = 0; j < panel.columns; ++j) panel(j, j) = heads[j];

    const Matrix<T> weights = join_panel(strip, first, taus, a.columns);
    if (end == a.columns) break;
    const Matrix<T> rest = columns_from(rows_from(a, first), end);
    blocked::multiply(Update::kSubtract, panel, Shape::kFull, columns_from(weights, end), rest);
    copy(row_range(rest, 0, kPanel), up, r.block(first, end, kPanel, rest.columns));
    fill(row_range(rest, 0, kPanel), 0);
  }
}

// r = Qᵀ a, for the columns of a wide matrix that yield no reflector.
template <class T>
void Reflectors<T>::reflect_remainder(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& r) const {
  const int64_t width = kWideStrip * std::max<int64_t>(kRemainderBytes / (kWideStrip * rows_ * sizeof(T)), 1);
  for_each_range(threads_, a.columns, width, [&](int64_t begin, int64_t end) {
    const Input<T> source = column_range(a, begin, end);
    Scratch scratch;
    const Matrix<T> c = take_padded<T>(scratch, rows_, source.columns);
    const Matrix<T> work = take_padded<T>(scratch, 2 * strips_.width(), source.columns);
    load(source, rescale.down, c);
    for (int64_t strip = 0; strip < strips_.count(); ++strip)
      apply(strip, Side::kQTransposed, c, rows_, work);
    copy(c, rescale.up, column_range(r, begin, end));
  });
}

template <class T>
void Reflectors<T>::factor(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& r) {
  const auto columns_of = [&](int64_t strip, const auto& matrix) {
    return matrix.block(0, strips_.first_column(strip), matrix.rows, strips_[strip].columns);
  };
  const auto entries = [&](int64_t strip) { return row_range(strips_[strip], 0, rows_); };
  sweep_strips(
      threads_, strips_.count(),
      [&](int64_t strip) { load(columns_of(strip, a), rescale.down, entries(strip)); },
      [&](int64_t strip, int64_t earlier) {
        apply(earlier, Side::kQTransposed, entries(strip), rows_, workspace(strip));
      },
      [&](int64_t strip) {
        const int64_t top = strips_.first_column(strip);
        const Matrix<T> r_strip = columns_of(strip, r);
        copy(row_range(entries(strip), 0, top), rescale.up, row_range(r_strip, 0, top));
        fill(rows_from(r_strip, top), 0);
        factor_strip(strip, rescale.up, rows_from(r_strip, top));
      });
  if (a.columns > count_) reflect_remainder(columns_from(a, count_), rescale, columns_from(r, count_));
}

template <class T>
void Reflectors<T>::adopt(const Input<T>& lower, const T* taus) {
  for_each_range(threads_, strips_.count(), 1, [&](int64_t strip, int64_t /*end*/) {
    const int64_t top = strips_.first_column(strip);
    const Matrix<T> v = vectors(strip);
    load(lower.block(top, top, v.rows, v.columns), 1, v);
    for (int64_t i = 0; i < v.columns; ++i) std::fill(&v(i, i) + 1, &v(i, 0) + v.columns, 0);
    for (int64_t first = 0; first < v.columns; first += kPanel) {
      join_panel(strip, first, taus + top + first, std::min(first + kPanel, v.columns));
    }
  });
}

template <class T>
void Reflectors<T>::multiply(const Input<T>& corner, const Matrix<T>& result) const {
  const int64_t width = strip_width(count_);
  const int64_t blocks = ceil_div(result.columns, width);
  // Later columns of the identity meet more reflectors, so they start first.
  for_each_range(threads_, blocks, 1, [&](int64_t countdown, int64_t /*end*/) {
    const int64_t first = (blocks - 1 - countdown) * width;
    const int64_t end = std::min(first + width, result.columns);
    Scratch scratch;
    const Matrix<T> c = take_padded<T>(scratch, rows_, end - first);
    const Matrix<T> work = take_padded<T>(scratch, 2 * strips_.width(), c.columns);

    fill(with_padding(c), 0);
    const int64_t given_end = corner ? std::clamp(corner.columns, first, end) : first;
    int64_t nonzero_rows = given_end < end ? end : 0;
    for (int64_t j = given_end; j < end; ++j) c(j, j - first) = 1;
    if (given_end > first) {
      copy(column_range(corner, first, given_end), 1, c.block(0, 0, corner.rows, given_end - first));
      nonzero_rows = std::max(nonzero_rows, corner.rows);
    }

    for (int64_t strip = (std::min(nonzero_rows, count_) - 1) / width; strip >= 0; --strip) {
      apply(strip, Side::kQ, c, nonzero_rows, work);
      nonzero_rows = rows_;
    }
    copy(c, 1, column_range(result, first, end));
  });
}

template class Reflectors<float>;
template class Reflectors<double>;

}  // namespace sheaf::blocked
