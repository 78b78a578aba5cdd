// Moves between matrices in memory and tiles, which hold one matrix a lane.
//
// A block is 128 bits: a few consecutive entries of one matrix. Vectors are assembled from the blocks of
// several matrices, and a square transposition within each block finishes the job. That is the same at any
// vector width. A matrix's last block overlaps the one before it, so nothing outside the matrix is touched.
#if defined(SHEAF_SIMD_TRANSPOSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_TRANSPOSE_INL_H
#undef SHEAF_SIMD_TRANSPOSE_INL_H
#else
#define SHEAF_SIMD_TRANSPOSE_INL_H
#endif

#include <algorithm>

#include "core/stack.h"
#include "simd/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

template <class T>
constexpr int kBlockLanes = std::min<int>(16 / sizeof(T), HWY_LANES(T));

// Functions that the one-lane target lacks are found through their arguments, so they have no hn::.

// The vector whose block b is read at `first + b * stride`.
template <class Tag, class T>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const T* first, int64_t stride) {
  constexpr int kBlocks = hn::MaxLanes(Tag()) / kBlockLanes<T>;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(tag, first);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_blocks(half, first + kBlocks / 2 * stride, stride),
                   load_blocks(half, first, stride));
  }
}

template <class Tag, class T>
HWY_INLINE void store_blocks(Tag tag, hn::Vec<Tag> vector, T* first, int64_t stride) {
  constexpr int kBlocks = hn::MaxLanes(Tag()) / kBlockLanes<T>;
  if constexpr (kBlocks == 1) {
    hn::StoreU(vector, tag, first);
  } else {
    const hn::Half<Tag> half;
    store_blocks(half, hn::LowerHalf(half, vector), first, stride);
    store_blocks(half, UpperHalf(half, vector), first + kBlocks / 2 * stride, stride);
  }
}

// log2(kSide) rounds of a perfect shuffle transpose a square.
template <class Tag, int kSide>
HWY_INLINE void transpose_blocks([[maybe_unused]] Tag tag, hn::Vec<Tag> (&rows)[kSide]) {
  if constexpr (kSide > 1) {
    SHEAF_FOR (int round = 1; round < kSide; round *= 2) {
      hn::Vec<Tag> shuffled[kSide];
      SHEAF_FOR (int k = 0; k < kSide / 2; ++k) {
        shuffled[2 * k] = InterleaveLower(tag, rows[k], rows[k + kSide / 2]);
        shuffled[2 * k + 1] = InterleaveUpper(tag, rows[k], rows[k + kSide / 2]);
      }
      SHEAF_FOR (int k = 0; k < kSide; ++k) rows[k] = shuffled[k];
    }
  }
}

// Steps through a tile's entries in column-major order.
template <class V>
class TileCursor {
 public:
  HWY_INLINE TileCursor(Matrix<V> tile, int64_t entry)
      : tile_(tile), row_(entry % tile.rows), at_(&tile(row_, entry / tile.rows)) {}

  HWY_INLINE V& next() {
    V& entry = *at_;
    at_ += tile_.row_stride;
    if (++row_ == tile_.rows) {
      row_ = 0;
      at_ += tile_.column_stride - tile_.rows * tile_.row_stride;
    }
    return entry;
  }

 private:
  Matrix<V> tile_;
  int64_t row_;
  V* at_;
};

// Loads the entries at `first` when T is const, else stores them. A load multiplies them by any `factor`.
template <class T, IsPack V, std::same_as<V>... Factor>
HWY_INLINE void move_block(T* first, int64_t step, TileCursor<V>& cursor, const Factor&... factor) {
  constexpr int kSide = kBlockLanes<ScalarOf<V>>;
  const typename V::Tag tag;
  TileCursor<V> start = cursor;
#pragma GCC unroll 4
  for (int w = 0; w < Traits<V>::kWays; ++w, first += kLanes<V> / Traits<V>::kWays * step) {
    hn::Vec<typename V::Tag> rows[kSide];
    cursor = start;
    if constexpr (std::is_const_v<T>) {
      SHEAF_FOR (int k = 0; k < kSide; ++k) rows[k] = load_blocks(tag, first + k * step, kSide * step);
      transpose_blocks(tag, rows);
      SHEAF_FOR (int k = 0; k < kSide; ++k) cursor.next().way[w] = (rows[k] * ... * factor.way[w]);
    } else {
      SHEAF_FOR (int k = 0; k < kSide; ++k) rows[k] = cursor.next().way[w];
      transpose_blocks(tag, rows);
      SHEAF_FOR (int k = 0; k < kSide; ++k) store_blocks(tag, rows[k], first + k * step, kSide * step);
    }
  }
}

// The same for one entry, lane by lane unless the lanes are neighbours in memory.
template <class T, IsPack V, std::same_as<V>... Factor>
HWY_INLINE void move_entry(T* first, int64_t step, V& entry, const Factor&... factor) {
  constexpr int kWidth = kLanes<V> / Traits<V>::kWays;
  const typename V::Tag tag;
  SHEAF_FOR (int w = 0; w < Traits<V>::kWays; ++w, first += kWidth * step) {
    ScalarOf<V> lanes[kWidth];
    if constexpr (std::is_const_v<T>) {
      SHEAF_FOR (int lane = 0; lane < kWidth; ++lane) lanes[lane] = first[lane * step];
      entry.way[w] = (hn::LoadU(tag, lanes) * ... * factor.way[w]);
    } else if (step == 1) {
      hn::StoreU(entry.way[w], tag, first);
    } else {
      hn::StoreU(entry.way[w], tag, lanes);
      SHEAF_FOR (int lane = 0; lane < kWidth; ++lane) first[lane * step] = lanes[lane];
    }
  }
}

template <class T, IsPack V, std::same_as<V>... Factor>
SHEAF_INLINE_IF_FIXED void move_column_major(T* first, int64_t step, Matrix<V> tile, const Factor... factor) {
  constexpr int kSide = kBlockLanes<ScalarOf<V>>;
  const int64_t entries = tile.rows * tile.columns;
  TileCursor<V> cursor(tile, 0);
  if (entries < kSide) {
    SHEAF_FOR (int64_t entry = 0; entry < entries; ++entry)
      move_entry(first + entry, step, cursor.next(), factor...);
    return;
  }
  const int64_t blocks = entries / kSide;
  SHEAF_FOR (int64_t block = 0; block < blocks; ++block)
    move_block(first + block * kSide, step, cursor, factor...);
  if (entries % kSide != 0) {
    TileCursor<V> last(tile, entries - kSide);
    move_block(first + entries - kSide, step, last, factor...);
  }
}

template <class T, IsPack V, std::same_as<V>... Factor>
HWY_INLINE void move_tile(const Stack<T>& stack, int64_t index, Matrix<V> tile, const Factor&... factor) {
  T* first = stack.data + index * stack.step;
  if (stack.is_column_major) {
    move_column_major(first, stack.step, tile, factor...);
  } else {
    move_column_major(first, stack.step, tile.transposed(), factor...);
  }
}

// Lane l takes matrix `index + l`, times any `factor`. The tile has the matrices' shape and any strides.
template <IsPack V, std::same_as<V>... Factor>
HWY_INLINE void load_tile(const Stack<const ScalarOf<V>>& stack, int64_t index, Matrix<V> tile,
                          const Factor&... factor) {
  move_tile(stack, index, tile, factor...);
}

// Does nothing for a result that is not wanted.
template <IsPack V>
HWY_INLINE void store_tile(Matrix<V> tile, const Stack<ScalarOf<V>>& stack, int64_t index) {
  if (stack) move_tile(stack, index, tile);
}

template <IsPack V>
HWY_INLINE void store_scalars(V value, const Stack<ScalarOf<V>>& stack, int64_t index) {
  move_entry(stack.data + index * stack.step, stack.step, value);
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
