#include "blocked/copy.h"

#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocked/copy.cpp"
#include <hwy/foreach_target.h>

#include "simd/scan-inl.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;
namespace simd = sheaf::HWY_NAMESPACE;

// Calls `visit(tag, i, j)` for vectors that cover each row. The last may overlap the one before it, and rows
// shorter than a vector take narrower ones.
template <class Tag, class Visit>
HWY_INLINE void cover_rows(Tag tag, int64_t rows, int64_t columns, const Visit& visit) {
  constexpr int64_t kLanes = hn::MaxLanes(Tag());
  if constexpr (kLanes > 1) {
    if (columns < kLanes) return cover_rows(hn::Half<Tag>(), rows, columns, visit);
  }
  if (columns == 0) return;
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns - kLanes; j += kLanes) visit(tag, i, j);
    visit(tag, i, columns - kLanes);
  }
}

// Short rows that follow each other without a gap are better taken as one.
template <class T>
Matrix<T> as_one_row(const Matrix<T>& a) {
  return a.block(0, 0, 1, a.rows * a.columns);
}

template <class T>
void copy_entries(const Matrix<const T> from, T factor, const Matrix<T> to) {
  for (int64_t i = 0; i < to.rows; ++i) {
    for (int64_t j = 0; j < to.columns; ++j) to(i, j) = factor * from(i, j);
  }
}

// From column-major to row-major, by tiles one 128-bit block high and one vector wide. A band of them uses up
// each cache line of the source. The last tiles overlap the ones before them.
template <class Tag, class T>
void copy_transposing(Tag tag, const Matrix<const T> from, T factor, const Matrix<T> to) {
  constexpr int kHeight = simd::kBlockLanes<T>;
  constexpr int64_t kWidth = hn::MaxLanes(Tag());
  constexpr int64_t kBand = Buffer::kAlignment / sizeof(T);
  if (to.rows < kHeight) return copy_entries(from, factor, to);
  if (to.columns < kHeight) return copy_entries(from.transposed(), factor, to.transposed());
  if constexpr (kWidth > kHeight) {
    if (to.columns < kWidth) return copy_transposing(hn::Half<Tag>(), from, factor, to);
  }
  const auto copy_tile = [&](int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
    const T* source = from.data + j * from.column_stride + i;
    T* target = to.data + i * to.row_stride + j;
    hn::Vec<Tag> rows[kHeight];
    for (int k = 0; k < kHeight; ++k) {
      rows[k] = simd::load_blocks(tag, source + k * from.column_stride, kHeight * from.column_stride);
    }
    simd::transpose_blocks(tag, rows);
    for (int k = 0; k < kHeight; ++k) {
      hn::StoreU(hn::Mul(rows[k], hn::Set(tag, factor)), tag, target + k * to.row_stride);
    }
  };
  for (int64_t band = 0; band < to.rows; band += kBand) {
    const int64_t last = std::min(band + kBand, to.rows) - kHeight;
    for (int64_t column = 0; column < to.columns; column += kWidth) {
      const int64_t j = std::min(column, to.columns - kWidth);
      for (int64_t i = band; i < last; i += kHeight) copy_tile(i, j);
      copy_tile(last, j);
    }
  }
}

template <class T>
void copy(const Matrix<const T>& source, T factor, const Matrix<T>& target) {
  const bool by_rows = target.column_stride == 1;
  const Matrix<const T> from = by_rows ? source : source.transposed();
  Matrix<T> to = by_rows ? target : target.transposed();
  if (from.column_stride != 1) return copy_transposing(hn::ScalableTag<T>(), from, factor, to);
  if (from.row_stride == to.columns && to.row_stride == to.columns) to = as_one_row(to);
  cover_rows(hn::ScalableTag<T>(), to.rows, to.columns, [=](auto tag, int64_t i, int64_t j) HWY_ATTR {
    const auto entries = hn::LoadU(tag, from.data + i * from.row_stride + j);
    hn::StoreU(hn::Mul(entries, hn::Set(tag, factor)), tag, to.data + i * to.row_stride + j);
  });
}

template <class T>
void fill(const Matrix<T>& target, T value) {
  Matrix<T> to = target.column_stride == 1 ? target : target.transposed();
  if (to.row_stride == to.columns) to = as_one_row(to);
  cover_rows(hn::ScalableTag<T>(), to.rows, to.columns, [=](auto tag, int64_t i, int64_t j) HWY_ATTR {
    hn::StoreU(hn::Set(tag, value), tag, to.data + i * to.row_stride + j);
  });
}

template <class T>
T largest_power(const T* entries, int64_t count) {
  return count == 0 ? 0 : simd::scan<simd::LargestPower>(entries, count);
}

SHEAF_NAME_INSTANCES(copy);
SHEAF_NAME_INSTANCES(fill);
SHEAF_NAME_INSTANCES(largest_power);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, copy, (const Input<T>& from, std::type_identity_t<T> factor, const Matrix<T>& to),
               (from, factor, to));
SHEAF_DISPATCH(void, fill, (const Matrix<T>& to, std::type_identity_t<T> value), (to, value));
SHEAF_DISPATCH(T, largest_power, (const T* entries, int64_t count), (entries, count));

}  // namespace sheaf::blocked
#endif
