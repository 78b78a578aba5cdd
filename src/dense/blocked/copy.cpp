#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/blocked/copy.cpp"
#include <hwy/foreach_target.h>

#include "dense/blocked/copy-inl.h"
#include "dense/lanes/copy-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {
namespace {

// Calls `visit(tag, i, j)` for vectors that cover each row. The last may overlap the one before it, and rows
// shorter than a vector take narrower ones.
template <class Tag, class Visit>
HWY_INLINE void cover_rows(Tag tag, int64_t rows, int64_t columns, const Visit& visit) {
  constexpr int64_t kWidth = hn::MaxLanes(Tag());
  if constexpr (kWidth > 1) {
    if (columns < kWidth) return cover_rows(hn::Half<Tag>(), rows, columns, visit);
  }
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns - kWidth; j += kWidth) visit(tag, i, j);
    visit(tag, i, columns - kWidth);
  }
}

// A row-major matrix as one of floats or doubles.
template <class T>
auto parts_of_rows(const Matrix<T>& a) {
  constexpr int kEach = kParts<std::remove_const_t<T>>;
  return Matrix<std::remove_pointer_t<decltype(parts_at(a.data))>>{
      parts_at(a.data), a.rows, a.columns * kEach, a.row_stride * kEach, 1};
}

// A factor for each row of the target, or with kAlong for each of the parts along a row.
template <class R, bool kAlong>
struct RowFactors {
  template <class Tag>
  HWY_INLINE hn::Vec<Tag> at(Tag tag, int64_t i, int64_t part) const {
    return kAlong ? hn::LoadU(tag, factors.each + part) : hn::Set(tag, factors[i]);
  }
  HWY_INLINE R of_entry(int64_t i, int64_t part) const { return kAlong ? factors.each[part] : factors[i]; }

  Factors<R> factors;
};

template <class T, class Scaling>
HWY_NOINLINE void copy_entries(const Matrix<const T> from, const Matrix<T> to, const Scaling scaling) {
  const auto one = [&](int64_t i, int64_t j)
                       SHEAF_INLINE_LAMBDA { to(i, j) = from(i, j) * scaling.of_entry(i, j * kParts<T>); };
  for (int64_t j = 0; j < to.columns && to.rows > to.columns; ++j) {
    for (int64_t i = 0; i < to.rows; ++i) one(i, j);
  }
  for (int64_t i = 0; i < to.rows && to.rows <= to.columns; ++i) {
    for (int64_t j = 0; j < to.columns; ++j) one(i, j);
  }
}

// From column-major to row-major, by tiles kHeight high and one vector wide. A band of them uses up each
// cache line of the source. The last tiles overlap the ones before them.
template <int kHeight, class Tag, class T, class Scaling>
HWY_NOINLINE void copy_tiles(Tag tag, const Matrix<const T> from, const Matrix<T> to, const Scaling scaling) {
  constexpr int64_t kWidth = hn::MaxLanes(Tag()) / kParts<T>;
  constexpr int64_t kBand = tuning::kCacheLineBytes / sizeof(T);
  const hn::Repartition<std::conditional_t<sizeof(T) == 4, float, double>, Tag> entries;
  const auto copy_tile = [&](int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
    const T* source = opaque(from.data + j * from.column_stride + i);
    T* target = opaque(to.data + i * to.row_stride + j);
    hn::Vec<decltype(entries)> rows[kHeight];
    move_transposed(tag, parts_at(source), kParts<T> * from.column_stride, rows);
    SHEAF_UNROLLED_FOR(int k = 0; k < kHeight; ++k) {
      hn::StoreU(hn::Mul(hn::BitCast(tag, rows[k]), scaling.at(tag, i + k, j * kParts<T>)), tag,
                 parts_at(target + k * to.row_stride));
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

// By the largest tiles that fit.
template <class Tag, class T, class Scaling>
HWY_INLINE void copy_transposing(Tag tag, const Matrix<const T>& from, const Matrix<T>& to,
                                 const Scaling scaling) {
  constexpr int kInBlock = 16 / sizeof(T);
  constexpr int kWidth = hn::MaxLanes(Tag()) / kParts<T>;
  if (to.rows < kInBlock || to.columns < kInBlock) return copy_entries(from, to, scaling);
  if constexpr (kWidth > kInBlock) {
    if (to.columns < kWidth) return copy_transposing(hn::Half<Tag>(), from, to, scaling);
  }
  if constexpr (kWidth == 4 * kInBlock && kInBlock > 1) {
    if (to.rows >= kWidth) return copy_tiles<kWidth>(tag, from, to, scaling);
  }
  copy_tiles<kInBlock>(tag, from, to, scaling);
}

template <class T, class Scaling>
void copy_to_rows(const Matrix<const T>& source, const Matrix<T>& target, const Scaling scaling) {
  const hn::ScalableTag<ScalarOf<T>> tag;
  if (source.column_stride != 1) {
    if constexpr (HWY_LANES(float) > 1) return copy_transposing(tag, source, target, scaling);
    return copy_entries(source, target, scaling);
  }
  const auto from = parts_of_rows(source);
  const auto to = parts_of_rows(target);
  cover_rows(tag, to.rows, to.columns, [=](auto part, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA {
    const auto entries = hn::LoadU(part, from.data + i * from.row_stride + j);
    hn::StoreU(hn::Mul(entries, scaling.at(part, i, j)), part, to.data + i * to.row_stride + j);
  });
}

// maxima[j] grows to the `larger` of column j, for a row-major matrix at least a vector wide. A band of rows
// goes down each vector of columns in turn.
template <class R>
void raise_maxima(const Matrix<const R> a, R* maxima) {
  using V = Pack<R>;
  constexpr int64_t kBand = 8;
  for (int64_t top = 0; top < a.rows; top += kBand) {
    const int64_t bottom = std::min(top + kBand, a.rows);
    for (int64_t column = 0; column < a.columns; column += kLanes<V>) {
      const int64_t j = std::min(column, a.columns - kLanes<V>);
      V largest(0);
      for (int64_t i = top; i < bottom; ++i)
        largest = larger(largest, abs(load<V>(a.data + i * a.row_stride + j)));
      store(larger(largest, load<V>(maxima + j)), maxima + j);
    }
  }
}

// The last vector overlaps the one before it.
template <class R>
HWY_INLINE R largest_along(const Matrix<const R>& row) {
  using V = Pack<R, 2>;
  if (row.columns < kLanes<V>) return largest_in(row);
  V largest = abs(load<V>(row.data + row.columns - kLanes<V>));
  for (int64_t j = 0; j < row.columns - kLanes<V>; j += kLanes<V>)
    largest = larger(largest, abs(load<V>(row.data + j)));
  const auto bits = bits_of(larger_of_vectors(largest.vectors[0], largest.vectors[1]));
  return from_bits<R>(hn::GetLane(hn::MaxOfLanes(hn::RebindToUnsigned<typename V::Tag>(), bits)));
}

template <class T>
void scan_on_one_thread(const Matrix<const T>& matrix, RealOf<T>* maxima) {
  using R = RealOf<T>;
  constexpr int64_t kWidth = kLanes<Pack<R>>;
  if (matrix.row_stride == 1 && (matrix.column_stride != 1 || matrix.columns == 1)) {
    const Matrix<const R> columns = parts_of_rows(matrix.transposed());
    for (int64_t j = 0; j < matrix.columns; ++j) maxima[j] = largest_along(columns.row_range(j, j + 1));
    return;
  }
  // Short rows that follow each other without a gap are taken a vector's worth at a time, as one.
  const Matrix<const R> a = parts_of_rows(matrix);
  const int64_t joined =
      a.row_stride == a.columns && a.columns < 4 * kWidth && a.rows >= 16 * kWidth ? kWidth : 1;
  const Matrix<const R> wide = {a.data, a.columns * joined < kWidth ? 0 : a.rows / joined, a.columns * joined,
                                a.row_stride * joined, 1};
  Scratch scratch;
  R* parts = scratch.take<R>(wide.columns);
  std::fill_n(parts, wide.columns, 0);
  raise_maxima(wide, parts);
  for (const Matrix<const R>& rest :
       {a.rows_from(wide.rows * joined),
        Matrix<const R>{parts + a.columns, joined - 1, a.columns, a.columns, 1}}) {
    for_each_entry(rest, [=](R x, int64_t /*i*/, int64_t j)
                             SHEAF_INLINE_LAMBDA { parts[j] = larger(parts[j], abs(x)); });
  }
  for (int64_t j = 0; j < matrix.columns; ++j)
    maxima[j] = larger(parts[j * kParts<T>], parts[(j + 1) * kParts<T> - 1]);
}

}  // namespace

template <IsPlain T>
void copy_scaled(const Input<T>& from, const Matrix<T>& to, FactorsOf<T> factors) {
  using R = RealOf<T>;
  if (to.rows == 0 || to.columns == 0) return;
  if (to.column_stride != 1 || (to.row_stride == 1 && to.columns == 1)) {
    return copy_to_rows<T>(from.transposed(), to.transposed(), RowFactors<R, false>{factors});
  }
  if (factors.step == 0) return copy_to_rows<T>(from, to, RowFactors<R, false>{factors});
  if constexpr (IsComplex<T>) {
    Scratch scratch;
    R* doubled = scratch.take<R>(2 * to.columns);
    for (int64_t j = 0; j < to.columns; ++j) doubled[2 * j] = doubled[2 * j + 1] = factors.each[j];
    copy_to_rows<T>(from, to, RowFactors<R, true>{doubled});
  } else {
    copy_to_rows<T>(from, to, RowFactors<R, true>{factors});
  }
}

template <IsPlain T>
void scan_columns(const Matrix<const T>& a, RealOf<T>* maxima, int threads) {
  threads = threads_for_pass<T>(a.rows * a.columns / 4, threads);  // a scan is light work
  if (threads == 1) return scan_on_one_thread(a, maxima);
  if (a.columns > a.rows) {
    return for_each_range(threads, a.columns, ceil_div(a.columns, threads),
                          [&](int64_t begin, int64_t end)
                              HWY_ATTR { scan_on_one_thread(a.column_range(begin, end), maxima + begin); });
  }
  const int64_t height = ceil_div(a.rows, threads);
  Scratch scratch;
  const auto shares = take_padded<RealOf<T>>(scratch, ceil_div(a.rows, height), a.columns);
  for_each_range(threads, a.rows, height, [&](int64_t begin, int64_t end) HWY_ATTR {
    scan_on_one_thread(a.row_range(begin, end), &shares(begin / height, 0));
  });
  scan_on_one_thread<RealOf<T>>(shares, maxima);
}

SHEAF_INSTANTIATE(copy_scaled);
SHEAF_INSTANTIATE(scan_columns);

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
