#include <algorithm>

#include "lapack/routines.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lu/blocked/elimination.cpp"
#include <hwy/foreach_target.h>

#include "lu/blocked/panel-inl.h"
#include "lu/lu-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::lu::HWY_NAMESPACE {
namespace {

// A matrix that fits L1 is one strip, and so are LAPACK's factors.
template <class T>
Strips<T> take_strips(Engine& engine, int64_t n) {
  const bool is_uncut = engine.uses_lapack() || n <= kTarget.l1_bytes / int64_t{sizeof(T)} / n;
  const int64_t width = is_uncut ? n : Tuned<T>::strip_width(n);
  return {engine.scratch.take<T>(Strips<T>::entries(n, n, width)), n, n, width};
}

template <class T>
HWY_INLINE void exchange(T* one, T* other, int64_t columns) {
  using V = Pack<ScalarOf<T>>;
  for (int64_t j = 0; j < columns * kParts<T>; j += kLanes<V>) {
    const V first = load<V>(parts_at(one) + j);
    store(load<V>(parts_at(other) + j), parts_at(one) + j);
    store(first, parts_at(other) + j);
  }
}

// Scales down the columns that have grown from row `first` on.
template <class T>
void undo_growth(const Matrix<T>& c, int64_t first, RealOf<T>* growth) {
  Scratch scratch;
  ColumnScales<T> scales(scratch, c.columns);
  scales.measure(c.rows_from(first));
  for (int64_t j = 0; j < c.columns; ++j) scales.maxima[j] = max(scales.maxima[j], kHeight<T>);
  scales.choose(c.columns, kHeight<T>);
  scale_columns(c, scales.down.data());
  for (int64_t j = 0; j < c.columns; ++j) growth[j] += exponent_of(scales.down[j]);
}

}  // namespace

template <IsPlain T>
BlockedElimination<T>::BlockedElimination(Engine& engine, int64_t order)
    : threads_(engine.threads),
      uses_lapack_(engine.uses_lapack()),
      strips_(take_strips<T>(engine, order)),
      rows_(engine.scratch.take<int64_t>(order)),
      diagonal_(engine.scratch.take<T>(2 * order)),
      inverses_(diagonal_ + order) {}

template <IsPlain T>
void BlockedElimination<T>::exchange_rows(int64_t strip, const Matrix<T>& rows) const {
  const Matrix<T> c = rows;  // a copy, which the stores cannot alias
  const int64_t top = strips_.first_column(strip);
  const int64_t end = top + strips_[strip].columns;
  for (int64_t k = top; k < end; ++k) exchange(&c(k, 0), &c(rows_[k], 0), c.columns);
}

// Applies the steps of a strip's columns [first, end) to whole columns `c`, whose rows are exchanged already.
template <IsPlain T>
void BlockedElimination<T>::carry_over(int64_t strip, int64_t first, int64_t end, const Matrix<T>& c,
                                       Real* growth) const {
  const int64_t steps = growth != nullptr ? kSafeSteps / 2 : end - first;
  for (; first < end; first += steps) {
    const int64_t top = strips_.first_column(strip) + first;
    const Matrix<T> lower = strips_[strip].column_range(first, std::min(first + steps, end)).rows_from(top);
    const Matrix<T> upper = c.row_range(top, top + lower.columns);
    solve_lower<T>(lower, {}, upper);
    if (lower.rows == lower.columns) return;
    update_by_product(Update::kSubtract, lower.rows_from(lower.columns), {}, upper,
                      c.rows_from(top + lower.columns));
    if (growth != nullptr) undo_growth(c, top + lower.columns, growth);
  }
}

template <IsPlain T>
void BlockedElimination<T>::factor_columns(int64_t strip, int64_t first, int64_t end, Real* growth) {
  const int64_t left = strips_.first_column(strip);
  if (end - first <= kPanel<T>) {
    const int64_t top = left + first;
    const Matrix<T> a = strips_[strip];
    prefetch_next_matrix(source_, top);
    eliminate_panel(a.column_range(first, end).rows_from(top), rows_ + top);
    for (int64_t k = top; k < left + end; ++k) exchange(&a(k, 0), &a(rows_[k] += top, 0), a.columns);
    return;
  }
  const int64_t middle = middle_panel<T>(first, end);
  factor_columns(strip, first, middle, growth);
  carry_over(strip, first, middle, strips_[strip].column_range(middle, end),
             growth != nullptr ? growth + left + middle : nullptr);
  factor_columns(strip, middle, end, growth);
}

template <IsPlain T>
void BlockedElimination<T>::factor_by_lapack(const Input<T>& a, FactorsOf<T> down) {
  Scratch scratch;
  const Matrix<T> lu = column_major(scratch.take<T>(a.rows * a.rows), a.rows, a.rows);
  copy(a, lu, down);
  lapack::Routines<T, Real>::getrf2(a.rows, lu.data, rows_);
  copy_to_padded<T>(lu, strips_[0]);
}

template <IsPlain T>
void BlockedElimination<T>::factor(const Input<T>& a, ColumnScales<T>& scales, Real* growth) {
  source_ = a;
  scales.measure(a, threads_);
  scales.choose(a.columns, kHeight<T>);
  if (uses_lapack_ && growth == nullptr) {
    factor_by_lapack(a, scales.down.data());
  } else {
    sweep_strips(
        threads_, strips_.count(),
        [&](int64_t strip) HWY_ATTR {
          copy_to_padded(strips_.share_of(a, strip), strips_[strip],
                         &scales.down[strips_.first_column(strip)]);
        },
        [&](int64_t strip, int64_t earlier) HWY_ATTR {
          exchange_rows(earlier, strips_[strip]);
          carry_over(earlier, 0, strips_.width(), strips_[strip],
                     growth != nullptr ? growth + strips_.first_column(strip) : nullptr);
        },
        [&](int64_t strip) HWY_ATTR { factor_columns(strip, 0, strips_[strip].columns, growth); });
  }
  inspect([&](const Matrix<T>& columns, int64_t first) HWY_ATTR {
    for (int64_t j = 0; j < columns.columns; ++j) diagonal_[first + j] = columns(first + j, j);
  });
  for (int64_t k = 0; k < a.rows; ++k) inverses_[k] = pivot_inverse(diagonal_[k]);
}

template <IsPlain T>
void BlockedElimination<T>::solve(const Matrix<T>& b, int64_t idle_steps) const {
  if (!inverts_in_pivot_order()) idle_steps = 0;
  for (int64_t strip = 0; strip < strips_.count(); ++strip) {
    checkpoint();
    exchange_rows(strip, b);
    carry_over(strip, std::max<int64_t>(idle_steps - strips_.first_column(strip), 0), strips_[strip].columns,
               b, nullptr);
  }
  for (int64_t strip = strips_.count() - 1; strip >= 0; --strip) {
    const Matrix<T> upper = strips_[strip];
    const int64_t top = strips_.first_column(strip);
    const Matrix<T> x = b.row_range(top, top + upper.columns);
    checkpoint();
    solve_upper(upper.row_range(top, top + x.rows), column_major(inverses_ + top, x.rows, 1), x);
    if (top > 0) update_by_product(Update::kSubtract, upper.row_range(0, top), {}, x, b.row_range(0, top));
  }
}

template <IsPlain T>
int64_t BlockedElimination<T>::column_of_step(int64_t k) const {
  if (!inverts_in_pivot_order()) return k;
  int64_t place = rows_[k];
  while (--k >= 0) place = place == rows_[k] ? k : place;
  return place;
}

template <IsPlain T>
void BlockedElimination<T>::restore_columns(const Matrix<T>& inverse) const {
  if (!inverts_in_pivot_order()) return;
  const int64_t height = inverse.column_stride == 1 ? tuning::kRowsScattered : tuning::kRowsExchanged;
  const int threads = threads_for_pass<T>(inverse.rows * inverse.columns, threads_);
  for_each_range(threads, inverse.rows, height, [&](int64_t begin, int64_t end) HWY_ATTR {
    const Matrix<T> x = inverse.row_range(begin, end);
    for (int64_t k = x.columns - 1; k >= 0; --k) {
      T* own = &x(0, k);
      T* other = &x(0, rows_[k]);
      for (int64_t i = 0; i < x.rows; ++i) std::swap(own[i * x.row_stride], other[i * x.row_stride]);
    }
  });
}

SHEAF_INSTANTIATE_CLASS(BlockedElimination);
SHEAF_INSTANTIATE_CLASS(Lu);

}  // namespace sheaf::lu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
