// A narrow strip is factored panel by panel, and a wide one by halves (Elmroth and Gustavson, 2000).
// It keeps S = Tᴴ, whose rows are vectors.
#include <algorithm>
#include <utility>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/blocked/panels.cpp"
#include <hwy/foreach_target.h>

#include "qr/blocked/panel-inl.h"
#include "qr/blocked/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

namespace {

template <class T>
constexpr int64_t kMostUnhalved = 2 * Tuned<T>::kNarrowStrip;

// Scales each vector of a panel to a head near 1, so that S stays in range.
template <class T>
void normalize(const Matrix<T> panel, T* taus) {
  using Row = PanelRow<T>;
  T down[kPanel<T>] = {};
  for (int64_t j = 0; j < panel.columns; ++j) {
    const Scale<RealOf<T>> scale(magnitude(panel(j, j)));
    down[j] = T(taus[j] == T(0) ? 0 : scale.down);
    taus[j] = taus[j] * scale.up * scale.up;
  }
  const RealOf<Row> factors = real(load<Row>(down));
  for (int64_t i = 0; i < panel.rows; ++i) store(load<Row>(&panel(i, 0)) * factors, &panel(i, 0));
}

}  // namespace

// Applies the reflectors of a strip's columns [first, end): C -= V S Vᴴ C, or with Sᴴ. `c` has all the rows,
// is zero before `zero_rows` and from `nonzero_rows` on, and `work` holds two of its rows for each reflector.
template <IsPlain T>
void Panels<T>::reflect(int64_t strip, int64_t first, int64_t end, Side side, const Matrix<T>& c,
                        int64_t nonzero_rows, T* work, int64_t zero_rows) const {
  const int64_t top = strips_.first_column(strip) + first;
  const Matrix<T> v = strips_[strip].block(top, first, rows_ - top, end - first);
  const Matrix<T> s = square(strip, kAdjointOfT).block(first, first, v.columns, v.columns);
  const Matrix<T> projection = {work, v.columns, c.columns, c.row_stride, 1};
  const Matrix<T> weights = {work + v.columns * c.row_stride, v.columns, c.columns, c.row_stride, 1};
  const int64_t begin = zero_rows >= top + v.columns ? zero_rows : top;  // past V's triangle, or all of it
  update_by_product(Update::kAssign, v.row_range(begin - top, nonzero_rows - top).transposed(),
                    {begin == top ? Triangle::kUpper : Triangle::kNone, true},
                    c.row_range(begin, nonzero_rows), projection);
  if (side == Side::kQ) {
    update_by_product(Update::kAssign, s.transposed(), {Triangle::kUpper, true}, projection, weights);
  } else {
    update_by_product(Update::kAssign, s, {Triangle::kLower}, projection, weights);
  }
  update_by_product(Update::kSubtract, v, {Triangle::kLower}, weights, c.rows_from(top));
}

// Extends S, which holds the strip's columns [begin, first), by the panel P at `first`. Its rows are
// (-Sp Pᴴ V S, Sp). Returns Sp Pᴴ times the columns [begin, end).
template <IsPlain T>
Matrix<T> Panels<T>::join_panel(int64_t strip, int64_t begin, int64_t first, int64_t end, T* taus) const {
  using Row = PanelRow<T>;
  const Matrix<T> below = vectors(strip).rows_from(first).column_range(begin, end);
  const int64_t before = first - begin;
  const Matrix<T> panel = below.column_range(before, before + kPanel<T>);
  normalize(panel, taus);
  const int64_t stride = round_up(below.columns, kPanel<T>);
  const Matrix<T> dots = {work_of(strip), panel.columns, below.columns, stride, 1};
  const Matrix<T> weights = {dots.data + dots.rows * stride, dots.rows, dots.columns, stride, 1};
  update_by_product(Update::kAssign, panel.transposed(), kConjugated, below, dots);

  const Matrix<T> s = square(strip, kAdjointOfT);
  const Matrix<T> own = s.block(first, first, panel.columns, panel.columns);
  for (int64_t i = 0; i < own.rows; ++i) {
    Row sum(ones_after<T>(i - 1) - ones_after<T>(i));
    for (int64_t k = 0; k < i; ++k) sum = neg_mul_add(Row(dots(i, before + k)), load<Row>(&own(k, 0)), sum);
    store(sum * Row(conj(taus[i])), &own(i, 0));
  }
  for (int64_t i = 0; i < first; ++i) store(Row(0), &s(i, first));
  if (panel.columns == below.columns) return weights;
  update_by_product(Update::kAssign, own, {}, dots, weights);
  if (before > 0) {
    update_by_product(Update::kAssignNegative, weights.column_range(0, before), {},
                      s.block(begin, begin, before, before), s.block(first, begin, own.rows, before));
  }
  return weights;
}

// The block of S under two finished halves is -S2 V2ᴴ V1 S1.
template <IsPlain T>
void Panels<T>::join(int64_t strip, int64_t first, int64_t middle, int64_t end) const {
  const Matrix<T> v = vectors(strip).rows_from(middle);
  const Matrix<T> s = square(strip, kAdjointOfT);
  const Matrix<T> under = s.block(middle, first, end - middle, middle - first);
  const Matrix<T> weights = {work_of(strip), under.rows, under.columns, under.columns, 1};
  update_by_product(Update::kAssign, v.column_range(middle, end).transposed(), {Triangle::kUpper, true},
                    v.column_range(first, middle), under);
  update_by_product(Update::kAssign, s.block(middle, middle, under.rows, under.rows), {Triangle::kLower},
                    under, weights);
  update_by_product(Update::kAssignNegative, weights, {}, s.block(first, first, under.columns, under.columns),
                    under);
}

template <IsPlain T>
void Panels<T>::factor_columns(int64_t strip, int64_t first, int64_t end, const Input<T>& source) const {
  using Row = PanelRow<T>;
  const Matrix<T> a = vectors(strip);
  const Matrix<T> r = square(strip, kDiagonalOfR);
  if (end - first <= kMostUnhalved<T>) {
    for (int64_t j = first; j < end; j += kPanel<T>) {
      const Matrix<T> panel = a.rows_from(j).column_range(j, j + kPanel<T>);
      const int64_t next = j + panel.columns;
      T taus[kPanel<T>];
      prefetch_next_matrix(source, strips_.first_column(strip) + j);
      reflect_panel(panel, r.block(j, j, panel.columns, panel.columns), taus);
      for (int64_t i = 0; i < j; ++i) {
        store(load<Row>(&a(i, j)), &r(i, j));
        store(Row(0), &a(i, j));
      }
      for (int64_t i = next; i < r.rows; ++i) store(Row(0), &r(i, j));
      const Matrix<T> weights = join_panel(strip, first, j, end, taus);
      if (next < end)
        update_by_product(Update::kSubtract, panel, {}, weights.columns_from(next - first),
                          a.rows_from(j).column_range(next, end));
    }
    return;
  }
  const int64_t middle = middle_panel<T>(first, end);
  factor_columns(strip, first, middle, source);
  reflect(strip, first, middle, Side::kAdjoint, strips_[strip].block(0, middle, rows_, end - middle), rows_,
          work_of(strip));
  factor_columns(strip, middle, end, source);
  join(strip, first, middle, end);
}

template <IsPlain T>
void Panels<T>::factor(const Input<T>& a, FactorsOf<T> down) const {
  const auto entries_of = [&](int64_t strip) { return strips_[strip].row_range(0, rows_); };
  sweep_strips(
      threads_, strips_.count(),
      [&](int64_t strip) HWY_ATTR {
        copy_to_padded(strips_.share_of(a, strip), entries_of(strip), down.from(strips_.first_column(strip)));
      },
      [&](int64_t strip, int64_t earlier) HWY_ATTR {
        reflect(earlier, 0, strips_.width(), Side::kAdjoint, entries_of(strip), rows_, work_of(strip));
      },
      [&](int64_t strip) HWY_ATTR { factor_columns(strip, 0, strips_[strip].columns, a); });
}

template <IsPlain T>
void Panels<T>::adopt_columns(int64_t strip, int64_t first, int64_t end, const T* taus) const {
  if (end - first <= kMostUnhalved<T>) {
    for (int64_t j = first; j < end; j += kPanel<T>) {
      T own_taus[kPanel<T>];
      std::copy_n(taus + j, std::min(end - j, kPanel<T>), own_taus);
      join_panel(strip, first, j, std::min(j + kPanel<T>, end), own_taus);
    }
    return;
  }
  const int64_t middle = middle_panel<T>(first, end);
  adopt_columns(strip, first, middle, taus);
  adopt_columns(strip, middle, end, taus);
  join(strip, first, middle, end);
}

template <IsPlain T>
void Panels<T>::adopt(const Input<T>& lower, const T* taus) const {
  for_each_range(threads_, strips_.count(), 1, [&](int64_t strip, int64_t /*end*/) HWY_ATTR {
    const int64_t top = strips_.first_column(strip);
    const FlushSubnormals flush;
    const Matrix<T> v = vectors(strip);
    copy_to_padded(strips_.share_of(lower, strip).rows_from(top), v);
    for (int64_t i = 0; i < v.columns; ++i) std::fill(&v(i, i) + 1, &v(i, 0) + v.columns, T(0));
    adopt_columns(strip, 0, v.columns, taus + top);
  });
}

template <IsPlain T>
void Panels<T>::form_r(const Matrix<T>& to, FactorsOf<T> factors) const {
  for_each_range(threads_, strips_.count(), 1, [&](int64_t strip, int64_t /*end*/) HWY_ATTR {
    const int64_t top = strips_.first_column(strip);
    const Matrix<T> r = strips_.share_of(to, strip);
    copy<T>(strips_[strip].row_range(0, top), r.row_range(0, top), factors.from(top));
    copy<T>(square(strip, kDiagonalOfR), r.row_range(top, top + r.columns), factors.from(top));
    fill(r.rows_from(top + r.columns), T(0));
  });
}

template <IsPlain T>
void Panels<T>::apply_adjoint(const Input<T>& from, FactorsOf<T> before, const Matrix<T>& to,
                              FactorsOf<T> after) const {
  // Few rows go in wider blocks, of a sixth of L1.
  const int64_t least = std::max(2 * Tuned<T>::kNarrowStrip, strips_.width());
  const int64_t width = least * std::max<int64_t>(kTarget.l1_bytes / 6 / (least * rows_ * sizeof(T)), 1);
  for_each_range(threads_, from.columns, width, [&](int64_t begin, int64_t end) HWY_ATTR {
    Scratch scratch;
    const Matrix<T> room = take_padded<T>(scratch, rows_ + 2 * strips_.width(), end - begin);
    const Matrix<T> c = room.row_range(0, rows_);
    copy_to_padded(from.column_range(begin, end), c, before.from(begin));
    for (int64_t strip = 0; strip < strips_.count(); ++strip) {
      const FlushSubnormals flush;
      checkpoint();
      reflect(strip, 0, strips_[strip].columns, Side::kAdjoint, c, rows_, &room(rows_, 0));
    }
    copy<T>(c, to.column_range(begin, end), after.from(begin));
  });
}

template <IsPlain T>
void Panels<T>::multiply_q(const Input<T>& corner, const Matrix<T>& result, FactorsOf<T> factors) const {
  const int64_t width = std::max(width_for(rows_, count_), Tuned<T>::kNarrowStrip);
  const int64_t blocks = ceil_div(result.columns, width);
  // Later columns of the identity meet more reflectors, so they start first.
  for_each_range(threads_, blocks, 1, [&](int64_t countdown, int64_t /*end*/) HWY_ATTR {
    const int64_t first = (blocks - 1 - countdown) * width;
    const Matrix<T> share = result.column_range(first, first + width);
    Scratch scratch;
    const Matrix<T> room = take_padded<T>(scratch, rows_ + 2 * strips_.width(), share.columns);
    const Matrix<T> c = room.row_range(0, rows_);
    prefetch_columns(result, share);
    int64_t nonzero_rows = set_start(corner, first, with_padding(c), rows_, c.columns);
    int64_t zero_rows = first < corner.columns ? 0 : first;
    {
      const FlushSubnormals flush;
      for (int64_t strip = (std::min(nonzero_rows, count_) - 1) / strips_.width(); strip >= 0; --strip) {
        checkpoint();
        reflect(strip, 0, strips_[strip].columns, Side::kQ, c, std::exchange(nonzero_rows, rows_),
                &room(rows_, 0), zero_rows);
        zero_rows = std::min(zero_rows, strips_.first_column(strip));
      }
    }
    copy<T>(c, share, factors.from(first));
  });
}

SHEAF_INSTANTIATE_CLASS(Panels);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
