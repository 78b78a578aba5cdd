// A strip is factored by halves (Elmroth and Gustavson, 2000). It keeps S = Tᴴ, whose rows are vectors.
#include <algorithm>
#include <utility>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/blocked/panels.cpp"
#include <hwy/foreach_target.h>

#include "qr/blocked/columns-inl.h"
#include "qr/blocked/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {

// Applies the reflectors of a strip's columns [first, end): C -= V S Vᴴ C, or with Sᴴ. `c` has all the rows,
// is zero from `nonzero_rows` on, and `work` holds two of its rows for each reflector.
template <IsPlain T>
void Panels<T>::reflect(int64_t strip, int64_t first, int64_t end, Side side, const Matrix<T>& c,
                        int64_t nonzero_rows, T* work) const {
  const int64_t top = strips_.first_column(strip) + first;
  const Matrix<T> v = strips_[strip].block(top, first, rows_ - top, end - first);
  const Matrix<T> s = square(strip, kAdjointOfT).block(first, first, v.columns, v.columns);
  const int64_t stride = round_up(c.columns, kPanel<T>);
  const Matrix<T> projection = {work, v.columns, c.columns, stride, 1};
  const Matrix<T> weights = {work + v.columns * stride, v.columns, c.columns, stride, 1};
  update_by_product(Update::kAssign, v.row_range(0, nonzero_rows - top).transposed(),
                    {Triangle::kUpper, true}, c.row_range(top, nonzero_rows), projection);
  if (side == Side::kQ) {
    update_by_product(Update::kAssign, s.transposed(), {Triangle::kUpper, true}, projection, weights);
  } else {
    update_by_product(Update::kAssign, s, {Triangle::kLower}, projection, weights);
  }
  update_by_product(Update::kSubtract, v, {Triangle::kLower}, weights, c.rows_from(top));
}

// Takes a panel's vectors, each scaled to a head near 1 so that S stays in range, and makes its square of S.
template <IsPlain T>
void Panels<T>::finish_panel(int64_t strip, int64_t first, const Input<T>& lower, const T* taus) const {
  using Row = PanelRow<T>;
  const Matrix<T> v = vectors(strip).block(first, first, lower.rows, lower.columns);
  RealOf<T> down[kPanel<T>];
  T adjoint_taus[kPanel<T>];
  for (int64_t j = 0; j < v.columns; ++j) {
    const Scale<RealOf<T>> scale(magnitude(lower(j, j)));
    down[j] = taus[j] == T(0) ? 0 : scale.down;
    adjoint_taus[j] = conj(taus[j]) * scale.up * scale.up;
  }
  copy_to_padded(lower, v, down);
  for (int64_t i = 0; i < v.columns; ++i)
    store(keep_if(ones_after<T>(i) == RealOf<Row>(0), load<Row>(&v(i, 0))), &v(i, 0));

  const Matrix<T> dots = {work_of(strip), v.columns, v.columns, kPanel<T>, 1};
  update_by_product(Update::kAssign, v.transposed(), kConjugated, v, dots);
  const Matrix<T> s = square(strip, kAdjointOfT).block(first, first, v.columns, v.columns);
  for (int64_t i = 0; i < v.columns; ++i) {
    Row sum(ones_after<T>(i - 1) - ones_after<T>(i));
    for (int64_t k = 0; k < i; ++k) sum = neg_mul_add(Row(dots(i, k)), load<Row>(&s(k, 0)), sum);
    store(sum * Row(adjoint_taus[i]), &s(i, 0));
  }
}

// The block of S under two finished halves is -S2 V2ᴴ V1 S1, and the one beside them zero.
template <IsPlain T>
void Panels<T>::join(int64_t strip, int64_t first, int64_t middle, int64_t end) const {
  const Matrix<T> v = vectors(strip).rows_from(middle);
  const Matrix<T> s = square(strip, kAdjointOfT);
  const Matrix<T> under = s.block(middle, first, end - middle, middle - first);
  const Matrix<T> weights = {work_of(strip), under.rows, under.columns, under.columns, 1};
  fill(s.block(first, middle, middle - first, end - middle), T(0));
  update_by_product(Update::kAssign, v.column_range(middle, end).transposed(), {Triangle::kUpper, true},
                    v.column_range(first, middle), under);
  update_by_product(Update::kAssign, s.block(middle, middle, under.rows, under.rows), {Triangle::kLower},
                    under, weights);
  update_by_product(Update::kAssignNegative, weights, {}, s.block(first, first, under.columns, under.columns),
                    under);
}

template <IsPlain T>
void Panels<T>::factor_columns(int64_t strip, int64_t first, int64_t end) const {
  const Matrix<T> a = vectors(strip);
  const Matrix<T> r = square(strip, kDiagonalOfR);
  if (end - first <= kPanel<T>) {
    const Matrix<T> panel = a.block(first, first, a.rows - first, end - first);
    Scratch scratch;
    const Columns<T> columns(scratch.take<T>(Columns<T>::entries(panel.rows, panel.columns)), panel.rows,
                             panel.columns);
    columns.factor(panel, unit_factors<T>());
    columns.form_r(r.block(first, first, panel.columns, panel.columns), unit_factors<T>());
    for (int64_t i = 0; i < r.rows; ++i) {
      if (i < first) store(load<PanelRow<T>>(&a(i, first)), &r(i, first));
      if (i < first || i >= end) store(PanelRow<T>(0), i < first ? &a(i, first) : &r(i, first));
    }
    return finish_panel(strip, first, columns.vectors, columns.taus);
  }
  const int64_t middle = middle_panel<T>(first, end);
  factor_columns(strip, first, middle);
  reflect(strip, first, middle, Side::kAdjoint, strips_[strip].block(0, middle, rows_, end - middle), rows_,
          work_of(strip));
  factor_columns(strip, middle, end);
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
      [&](int64_t strip) HWY_ATTR { factor_columns(strip, 0, strips_[strip].columns); });
}

template <IsPlain T>
void Panels<T>::adopt_columns(int64_t strip, int64_t first, int64_t end, const Input<T>& lower,
                              const T* taus) const {
  if (end - first <= kPanel<T>) {
    fill(with_padding(vectors(strip).block(0, first, first, end - first)), T(0));
    return finish_panel(strip, first, lower.block(first, first, lower.rows - first, end - first),
                        taus + first);
  }
  const int64_t middle = middle_panel<T>(first, end);
  adopt_columns(strip, first, middle, lower, taus);
  adopt_columns(strip, middle, end, lower, taus);
  join(strip, first, middle, end);
}

template <IsPlain T>
void Panels<T>::adopt(const Input<T>& lower, const T* taus) const {
  for_each_range(threads_, strips_.count(), 1, [&](int64_t strip, int64_t /*end*/) HWY_ATTR {
    const int64_t top = strips_.first_column(strip);
    const FlushSubnormals flush;
    adopt_columns(strip, 0, strips_[strip].columns, strips_.share_of(lower, strip).rows_from(top),
                  taus + top);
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
  const int64_t width = Tuned<T>::strip_width(count_);
  const int64_t blocks = ceil_div(result.columns, width);
  // Later columns of the identity meet more reflectors, so they start first.
  for_each_range(threads_, blocks, 1, [&](int64_t countdown, int64_t /*end*/) HWY_ATTR {
    const int64_t first = (blocks - 1 - countdown) * width;
    const Matrix<T> share = result.column_range(first, first + width);
    Scratch scratch;
    const Matrix<T> room = take_padded<T>(scratch, rows_ + 2 * strips_.width(), share.columns);
    const Matrix<T> c = room.row_range(0, rows_);
    int64_t nonzero_rows = set_start(corner, first, with_padding(c), rows_, c.columns);
    {
      const FlushSubnormals flush;
      for (int64_t strip = (std::min(nonzero_rows, count_) - 1) / width; strip >= 0; --strip) {
        checkpoint();
        reflect(strip, 0, strips_[strip].columns, Side::kQ, c, std::exchange(nonzero_rows, rows_),
                &room(rows_, 0));
      }
    }
    copy<T>(c, share, factors.from(first));
  });
}

SHEAF_INSTANTIATE_CLASS(Panels);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
