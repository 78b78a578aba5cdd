// Room for the vectors and matrices of a kernel.
//
// A kernel is one template over its number V and over kOrder. With kAnyOrder its loops run as written, and
// its room is scratch. For a small square matrix the same loops have constant bounds, SHEAF_FOR unrolls them,
// and the compiler keeps the entries in registers.
#if defined(SHEAF_DENSE_STORAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_STORAGE_INL_H
#undef SHEAF_DENSE_STORAGE_INL_H
#else
#define SHEAF_DENSE_STORAGE_INL_H
#endif

#include <algorithm>

#include "core/matrix.h"
#include "dense/engine-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

constexpr int kAnyOrder = 0;

// Fixed orders cost build time and code, so only the targets that most machines run have them.
#define SHEAF_HAS_FIXED_ORDERS (HWY_ARCH_X86 ? HWY_MAX_BYTES >= 32 : HWY_TARGET < HWY_EMU128)
constexpr bool kHasFixedOrders = SHEAF_HAS_FIXED_ORDERS;
// Whether this compilation of a `lanes` file holds the instances with two vectors in flight.
#ifdef SHEAF_COMPLEX_LANES
#define SHEAF_BUILDS_PAIRS 0
#else
#define SHEAF_BUILDS_PAIRS SHEAF_HAS_FIXED_ORDERS
#endif

// A flush costs a tenth of the time of a smaller order, whose few products seldom underflow.
constexpr int kLeastFlushedOrder = 5;

template <int kOrder, class Work>
HWY_INLINE void flushed_if_worthwhile(const Work& work) {
  if constexpr (kOrder == kAnyOrder || kOrder >= kLeastFlushedOrder) {
    const FlushSubnormals flush;
    work();
  } else {
    work();
  }
}

// A row's or a column's number. Lanes count in floats.
template <Number V>
using IndexOf = std::conditional_t<IsPack<V>, RealOf<V>, int64_t>;

template <class V, int kSize = kAnyOrder>
class Vector {
 public:
  HWY_INLINE Vector(Scratch& /*scratch*/, int64_t /*size*/) {}
  HWY_INLINE V* data() const { return entries_; }
  HWY_INLINE V& operator[](int64_t i) const { return entries_[i]; }

 private:
  mutable V entries_[kSize];
};

template <class V>
class Vector<V, kAnyOrder> {
 public:
  HWY_INLINE Vector(Scratch& scratch, int64_t size) : entries_(scratch.take<V>(size)) {}
  HWY_INLINE V* data() const { return entries_; }
  HWY_INLINE V& operator[](int64_t i) const { return entries_[i]; }

 private:
  V* entries_;
};

// ---- One matrix at a time ----
//
// A padded matrix is row-major, and each row extends to a multiple of kPanel entries, so that SIMD loops
// along it need no remainder. A block that starts and ends at a multiple of kPanel columns, or ends with the
// row, is padded too.

template <class T>
constexpr int64_t kPanel = Tuned<T>::kPanel;

// A long stride of a multiple of four cache lines would crowd a column into few sets of a cache.
template <class T>
constexpr int64_t padded_stride(int64_t columns) {
  constexpr int64_t kLine = tuning::kCacheLineBytes / sizeof(T);
  const int64_t stride = round_up(columns, kPanel<T>);
  return stride > 4 * kLine && stride % (4 * kLine) == 0 ? stride + kLine : stride;
}

// Neither the entries nor the padding are initialised.
template <class T>
Matrix<T> padded_at(T* entries, int64_t rows, int64_t columns) {
  return {entries, rows, columns, padded_stride<T>(columns), 1};
}

template <class T>
Matrix<T> take_padded(Scratch& scratch, int64_t rows, int64_t columns) {
  return padded_at(scratch.take<T>(rows * padded_stride<T>(columns)), rows, columns);
}

// `a` with its padding as entries.
template <class T>
Matrix<T> with_padding(const Matrix<T>& a) {
  return a.block(0, 0, a.rows, round_up(a.columns, kPanel<T>));
}

// Overwrites the last panel of each row, if it has padding, with zeros. Call it before setting the entries.
template <class T>
void clear_padding(const Matrix<T>& a) {
  if (a.columns % kPanel<T> == 0) return;
  for (int64_t i = 0; i < a.rows; ++i) std::fill_n(&a(i, round_down(a.columns, kPanel<T>)), kPanel<T>, T(0));
}

// ---- Both families ----

// An odd distance between the lines of a tile of packs keeps their entries in different cache sets.
constexpr int64_t tile_stride(int64_t length) { return length | 1; }

// A matrix in its family's working layout: a column-major tile of packs, or padded plain numbers.
template <Number V, int kRows = kAnyOrder, int kColumns = kRows>
class Tile {
 public:
  HWY_INLINE Tile(Scratch& /*scratch*/, int64_t /*rows*/, int64_t /*columns*/) {}
  HWY_INLINE Matrix<V> view() const { return column_major(entries_, kRows, kColumns); }

 private:
  mutable V entries_[kRows * kColumns];
};

template <Number V, int kColumns>
class Tile<V, kAnyOrder, kColumns> {
 public:
  HWY_INLINE Tile(Scratch& scratch, int64_t rows, int64_t columns) {
    if constexpr (IsPack<V>) {
      view_ = {scratch.take<V>(tile_stride(rows) * columns), rows, columns, 1, tile_stride(rows)};
    } else {
      clear_padding(view_ = take_padded<V>(scratch, rows, columns));
    }
  }
  HWY_INLINE Matrix<V> view() const {
    return {view_.data, view_.rows, view_.columns, IsPack<V> ? 1 : view_.row_stride,
            IsPack<V> ? view_.column_stride : 1};
  }

 private:
  Matrix<V> view_;
};

// A tile whose rows are contiguous in either family, for loops that take a few neighbours from each row.
template <Number V>
class RowMajorTile {
 public:
  HWY_INLINE RowMajorTile(Scratch& scratch, int64_t rows, int64_t columns)
      : tile_(scratch, IsPack<V> ? columns : rows, IsPack<V> ? rows : columns) {}
  HWY_INLINE Matrix<V> view() const { return IsPack<V> ? tile_.view().transposed() : tile_.view(); }

 private:
  Tile<V> tile_;
};

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
