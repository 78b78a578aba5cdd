// A tall matrix goes by TSQR (Demmel, Grigori, Hoemmen and Langou, 2012): blocks of rows, the leaves, are
// factored apart, each within one core's cache, and the stack of their triangles is factored again.
//
// The top n rows join that stack as they are. The leaves then transform only rows that lie below every pivot,
// which changes no norm or dot product of a Householder step. So the stack has the R of the whole matrix,
// signs and skipped reflections included. For the same reason, only the last stack needs pivoting.
#include <algorithm>
#include <memory>
#include <utility>

#include "lapack/routines.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "qr/blocked/qr.cpp"
#include <hwy/foreach_target.h>

#include "qr/blocked/columns-inl.h"
#include "qr/blocked/panels-inl.h"
#include "qr/blocked/qr-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::qr::HWY_NAMESPACE {
namespace {

// None for a matrix that is factored whole.
template <class T>
int64_t leaves_for(const Shape& shape) {
  const int64_t height = std::max(Tuned<T>::kLeafBytes / (shape.columns * int64_t{sizeof(T)}),
                                  Tuned<T>::kLeastLeafAspect * shape.columns);
  const int64_t leaves = shape.rows / height;
  return shape.q_columns <= shape.columns && leaves >= Tuned<T>::kLeastLeaves ? leaves : 0;
}

}  // namespace

template <IsPlain T>
Reflectors<T>::Reflectors(Engine& engine, const Shape& shape)
    : shape_(shape),
      order_(std::min(shape.rows, shape.columns)),
      threads_(engine.threads),
      uses_lapack_(engine.uses_lapack()),
      leaves_(uses_lapack_ ? 0 : leaves_for<T>(shape)),
      is_thin_(!uses_lapack_ && (leaves_ > 0 || !shape.pivoted) &&
               shape.columns <= std::min(shape.rows, Tuned<T>::kMostThinColumns)) {
  Scratch& scratch = engine.scratch;
  if (leaves_ > 0) {
    if (shape.q_columns > 0 &&
        leaves_ * leaf_entries() <= Tuned<T>::kMostKeptLeafBytes / int64_t{sizeof(T)}) {
      storage_ = scratch.take<T>(leaves_ * leaf_entries());
    }
    triangles_ = take_padded<T>(scratch, (leaves_ + 1) * order_, order_);
    root_ = std::construct_at(scratch.take<Reflectors>(1), engine,
                              Shape{triangles_.rows, order_, shape.q_columns, shape.pivoted});
    return;
  }
  const bool adopts = shape.pivoted || uses_lapack_;
  if (adopts) triangles_ = take_padded<T>(scratch, order_, shape.pivoted ? shape.columns : order_);
  if (!shape.pivoted || shape.q_columns > 0) {
    storage_ = scratch.take<T>(is_thin_ ? Columns<T>::entries(shape.rows, order_)
                                        : Panels<T>::entries(shape.rows, order_));
  }
}

// Calls `verb` with the view of `storage`.
template <IsPlain T>
template <class Verb>
void Reflectors<T>::visit(T* storage, int64_t rows, int threads, const Verb& verb) const {
  is_thin_ ? verb(Columns<T>(storage, rows, order_)) : verb(Panels<T>(storage, rows, order_, threads));
}

template <IsPlain T>
template <class Entry>
Matrix<Entry> Reflectors<T>::leaf_of(const Matrix<Entry>& a, int64_t leaf) const {
  const int64_t below = shape_.rows - order_;
  return a.row_range(order_ + below * leaf / leaves_, order_ + below * (leaf + 1) / leaves_);
}

template <IsPlain T>
int64_t Reflectors<T>::leaf_entries() const {
  const int64_t rows = shape_.rows / leaves_ + 1 + kPanel<T>;  // a padded stride can fall as the rows rise
  return round_up(is_thin_ ? Columns<T>::entries(rows + kPanel<T>, order_) : Panels<T>::entries(rows, order_),
                  kPanel<T>);
}

// Calls `verb(reflectors, leaf, top)` for each leaf, whose triangle starts at row `top` of the stack. The
// leaf is factored first if `factors` says so, or if it was not kept.
template <IsPlain T>
template <class Verb>
void Reflectors<T>::for_each_leaf(int threads, bool factors, const Verb& verb) const {
  for_each_range(threads, leaves_, 1, [&](int64_t leaf, int64_t /*end*/) HWY_ATTR {
    const Input<T> rows = leaf_of(a_, leaf);
    Scratch scratch;
    T* storage = storage_ != nullptr ? storage_ + leaf * leaf_entries() : scratch.take<T>(leaf_entries());
    visit(storage, rows.rows, 1, [&](const auto& reflectors) HWY_ATTR {
      if (factors || storage_ == nullptr) reflectors.factor(rows, down_);
      verb(reflectors, leaf, (leaf + 1) * order_);
    });
  });
}

// LAPACK's own pivoting breaks ties by rounding, so it is given the columns in our order.
template <IsPlain T>
void Reflectors<T>::factor_and_adopt(const Pivoting<T>& pivoting) const {
  const int64_t m = shape_.rows;
  Scratch scratch;
  Matrix<T> vectors = take_padded<T>(scratch, triangles_.columns, m).transposed();
  T* taus = scratch.take<T>(order_);
  if (shape_.pivoted) {
    copy_to_columns(a_, vectors, down_);
    factor_pivoted(vectors, pivoting, triangles_, taus, threads_);
  }
  if (uses_lapack_ && triangles_.columns == order_) {
    vectors.column_stride = m;
    for (int64_t j = 0; j < order_; ++j) {
      const int64_t place = shape_.pivoted ? pivoting.places[j] : j;
      copy(a_.column(place), vectors.column(j), down_.from(place));
    }
    lapack::Routines<T, RealOf<T>>::geqrf(m, order_, vectors.data, taus);
    for_each_entry(triangles_, [&](T& x, int64_t i, int64_t j)
                                   SHEAF_INLINE_LAMBDA { x = i <= j ? vectors(i, j) : T(0); });
    for (int64_t j = 0; j < order_; ++j) vectors(j, j) = T(1);
  }
  if (storage_ != nullptr)
    Panels<T>(storage_, m, order_, threads_).adopt(vectors.column_range(0, order_), taus);
}

template <IsPlain T>
void Reflectors<T>::factor(const Input<T>& a, FactorsOf<T> down, const Pivoting<T>& pivoting) {
  a_ = a;
  down_ = down;
  if (root_ != nullptr) {
    copy(a.row_range(0, order_), triangles_.row_range(0, order_), down);
    for_each_leaf(threads_, true, [&](const auto& reflectors, int64_t /*leaf*/, int64_t top) HWY_ATTR {
      reflectors.form_r(triangles_.row_range(top, top + order_), unit_factors<T>());
    });
    root_->factor(triangles_, unit_factors<T>(), pivoting);
  } else if (triangles_) {
    factor_and_adopt(pivoting);
  } else {
    visit(storage_, a.rows, threads_,
          [&](const auto& reflectors) HWY_ATTR { reflectors.factor(a.column_range(0, order_), down); });
  }
}

template <IsPlain T>
void Reflectors<T>::form_r(const Matrix<T>& to, FactorsOf<T> factors) const {
  if (root_ != nullptr) return root_->form_r(to, factors);
  const int64_t formed = triangles_ ? triangles_.columns : order_;
  const Matrix<T> r = to.block(0, 0, order_, formed);
  if (triangles_) {
    copy<T>(triangles_, r, factors);
  } else {
    visit(storage_, shape_.rows, threads_,
          [&](const auto& reflectors) HWY_ATTR { reflectors.form_r(r, factors); });
  }
  if (to.rows > order_) fill(to.rows_from(order_), T(0));
  if (formed == to.columns) return;
  Panels<T>(storage_, order_, order_, threads_)
      .apply_adjoint(a_.columns_from(formed), down_.from(formed), to.columns_from(formed),
                     factors.from(formed));
}

template <IsPlain T>
void Reflectors<T>::multiply_q(const Input<T>& corner, const Matrix<T>& result, FactorsOf<T> factors) const {
  if (root_ == nullptr) {
    return visit(storage_, shape_.rows, threads_,
                 [&](const auto& reflectors) HWY_ATTR { reflectors.multiply_q(corner, result, factors); });
  }
  Scratch scratch;
  const Matrix<T> stack = take_padded<T>(scratch, triangles_.rows, result.columns);
  root_->multiply_q(corner, stack, unit_factors<T>());
  copy<T>(stack.row_range(0, order_), result.row_range(0, order_), factors);
  for_each_leaf(threads_, false, [&](const auto& reflectors, int64_t leaf, int64_t top) HWY_ATTR {
    reflectors.multiply_q(stack.row_range(top, top + order_), leaf_of(result, leaf), factors);
  });
}

template <IsPlain T>
void Reflectors<T>::apply_adjoint(const Matrix<T>& b, int threads) const {
  if (root_ == nullptr)
    return visit(storage_, shape_.rows, threads,
                 [&](const auto& reflectors) HWY_ATTR { reflectors.apply_adjoint(b); });
  Scratch scratch;
  const Matrix<T> stack = take_padded<T>(scratch, triangles_.rows, b.columns);
  copy<T>(b.row_range(0, order_), stack.row_range(0, order_));
  for_each_leaf(threads, false, [&](const auto& reflectors, int64_t leaf, int64_t top) HWY_ATTR {
    reflectors.apply_adjoint(leaf_of(b, leaf));
    copy<T>(leaf_of(b, leaf).row_range(0, order_), stack.row_range(top, top + order_));
  });
  root_->apply_adjoint(stack, threads);
  for (int64_t leaf = -1; leaf < leaves_; ++leaf) {
    copy<T>(stack.block((leaf + 1) * order_, 0, order_, b.columns),
            (leaf < 0 ? b : leaf_of(b, leaf)).row_range(0, order_));
  }
}

template <class T>
Work qr_work(const Shape& shape) {
  const auto m = static_cast<double>(shape.rows);
  const auto k = static_cast<double>(std::min(shape.rows, shape.columns));
  const auto reflecting = [&](int64_t width) {
    const auto n = static_cast<double>(width);
    return width > 0 ? k * (4 * m * n - 2 * (m + n) * k + 4 * k * k / 3) : 0;
  };
  const int64_t leaves = leaves_for<T>(shape);
  const int64_t by_columns = shape.pivoted ? threads_for_pass<T>(shape.rows * shape.columns)
                                           : threads_for_strips<T>(std::max(shape.columns, shape.q_columns));
  return {reflecting(shape.columns) + reflecting(shape.q_columns), leaves > 0 ? leaves : by_columns};
}

SHEAF_INSTANTIATE_CLASS(Reflectors);
SHEAF_INSTANTIATE(qr_work);

}  // namespace sheaf::qr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
