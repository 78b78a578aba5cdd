// Moves between matrices in memory and tiles, which hold one matrix a lane: lane l is matrix l of the stack.
//
// Dense matrices are transposed a block at a time: 128 bits, or a whole vector. A matrix's last block
// overlaps the one before it, so nothing outside the matrix is touched. A stack whose step is 1 is a tile
// already.
#if defined(SHEAF_DENSE_LANES_COPY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_LANES_COPY_INL_H
#undef SHEAF_DENSE_LANES_COPY_INL_H
#else
#define SHEAF_DENSE_LANES_COPY_INL_H
#endif

#include <algorithm>

#include "core/stack.h"
#include "dense/entrywise-inl.h"
#include "dense/lanes/algebra-inl.h"
#include "simd/prefetch.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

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

  template <int kCount>
  HWY_INLINE void take(V* (&entries)[kCount]) {
    if (row_ + kCount > tile_.rows) {
      SHEAF_UNROLLED_FOR(int k = 0; k < kCount; ++k) entries[k] = &next();
      return;
    }
    SHEAF_UNROLLED_FOR(int k = 0; k < kCount; ++k) entries[k] = at_ + k * tile_.row_stride;
    at_ = entries[kCount - 1];
    row_ += kCount - 1;
    next();
  }

 private:
  Matrix<V> tile_;
  int64_t row_;
  V* at_;
};

// The functions below load when T is const, and store when it is not.

// The next kSide floats or doubles of each matrix.
template <int kSide, class T, IsPack V>
HWY_INLINE void move_block(T* first, int64_t step, TileCursor<V>& cursor) {
  const typename RealOf<V>::Tag tag;
  const int64_t stride = opaque(step * kParts<V>);
  first = opaque(first);
  V* entries[kSide / kParts<V>];
  cursor.take(entries);
  SHEAF_UNROLLED_FOR(int w = 0; w < Traits<V>::kVectors; ++w) {
    auto* parts = parts_at(first) + w * HWY_LANES(ScalarOf<V>) * stride;
    hn::Vec<decltype(tag)> rows[kSide];
    if constexpr (std::is_const_v<T>) move_transposed(tag, parts, stride, rows);
    SHEAF_UNROLLED_FOR(int k = 0; k < kSide; ++k) {
      auto& vector = part_of(*entries[k / kParts<V>], k % kParts<V>).vectors[w];
      std::is_const_v<T> ? vector = rows[k] : rows[k] = vector;
    }
    if constexpr (!std::is_const_v<T>) move_transposed(tag, parts, stride, rows);
  }
}

// One entry, lane by lane.
template <class T, IsPack V>
HWY_INLINE void move_entry(T* first, int64_t step, V& entry) {
  SHEAF_UNROLLED_FOR(int part = 0; part < kParts<V>; ++part) {
    ScalarOf<V> lanes[kLanes<V>];
    if constexpr (std::is_const_v<T>) {
      for (int lane = 0; lane < kLanes<V>; ++lane) lanes[lane] = parts_at(first + lane * step)[part];
      part_of(entry, part) = load<RealOf<V>>(lanes);
    } else {
      store(part_of(entry, part), lanes);
      for (int lane = 0; lane < kLanes<V>; ++lane) parts_at(first + lane * step)[part] = lanes[lane];
    }
  }
}

// One entry whose lanes are neighbours in memory.
template <class T, IsPack V>
HWY_INLINE void move_neighbours(T* first, V& entry) {
  const typename RealOf<V>::Tag tag;
  SHEAF_UNROLLED_FOR(int w = 0; w < Traits<V>::kVectors; ++w) {
    auto* parts = parts_at(first + w * HWY_LANES(ScalarOf<V>));
    if constexpr (IsComplex<V> && std::is_const_v<T>) {
      hn::LoadInterleaved2(tag, parts, entry.re.vectors[w], entry.im.vectors[w]);
    } else if constexpr (IsComplex<V>) {
      hn::StoreInterleaved2(entry.re.vectors[w], entry.im.vectors[w], tag, parts);
    } else if constexpr (std::is_const_v<T>) {
      entry.vectors[w] = hn::LoadU(tag, parts);
    } else {
      hn::StoreU(entry.vectors[w], tag, parts);
    }
  }
}

// Real matrices of two to four entries, with no gap between them.
template <class T, IsRealPack V>
HWY_INLINE void move_interleaved(T* first, const Matrix<V>& tile) {
  with_constant<3>(tile.rows * tile.columns - 1, [&]<int kMore>(Constant<kMore>) SHEAF_INLINE_LAMBDA {
    const typename V::Tag tag;
    V* entries[kMore + 1];
    TileCursor<V>(tile, 0).take(entries);
    SHEAF_UNROLLED_FOR(int w = 0; w < Traits<V>::kVectors;
                       ++w, first += (kMore + 1) * HWY_LANES(ScalarOf<V>)) {
      const auto at = [&](int k) SHEAF_INLINE_LAMBDA -> auto& { return entries[k]->vectors[w]; };
      if constexpr (std::is_const_v<T>) {
        if constexpr (kMore == 1) hn::LoadInterleaved2(tag, first, at(0), at(1));
        if constexpr (kMore == 2) hn::LoadInterleaved3(tag, first, at(0), at(1), at(2));
        if constexpr (kMore == 3) hn::LoadInterleaved4(tag, first, at(0), at(1), at(2), at(3));
      } else {
        if constexpr (kMore == 1) hn::StoreInterleaved2(at(0), at(1), tag, first);
        if constexpr (kMore == 2) hn::StoreInterleaved3(at(0), at(1), at(2), tag, first);
        if constexpr (kMore == 3) hn::StoreInterleaved4(at(0), at(1), at(2), at(3), tag, first);
      }
    }
  });
}

// Moves the entries from `done` on in blocks of kSide, and returns where it stopped. It leaves `spared` or
// fewer to a narrower block.
template <int kSide, class T, IsPack V>
HWY_INLINE int64_t move_blocks(T* first, int64_t step, const Matrix<V>& tile, int64_t done, int64_t spared) {
  constexpr int kEntries = kSide / kParts<V>;
  const int64_t entries = tile.rows * tile.columns;
  if constexpr (kEntries > 0) {
    if (entries < kEntries || done == entries) return done;
    const int64_t blocks = (entries - done) / kEntries;
    TileCursor<V> cursor(tile, done);
    SHEAF_FOR (int64_t block = 0; block < blocks; ++block)
      move_block<kSide>(first + done + block * kEntries, step, cursor);
    done += blocks * kEntries;
    if (entries - done <= spared) return done;
    TileCursor<V> last(tile, entries - kEntries);
    move_block<kSide>(first + entries - kEntries, step, last);
    return entries;
  }
  return done;
}

template <class T, IsPack V>
SHEAF_INLINE_IF_FIXED void move_column_major(T* first, int64_t step, const Matrix<V>& given) {
  const Matrix<V> tile = given;
  constexpr int kVectorLanes = HWY_LANES(ScalarOf<V>);
  const int64_t entries = tile.rows * tile.columns;
  if constexpr (IsReal<V>) {
    if (step == entries && entries >= 2 && entries <= 4) return move_interleaved(first, tile);
  }
  int64_t done = 0;
  if constexpr (kTransposesVectors<ScalarOf<V>, std::is_const_v<T>>)
    done = move_blocks<kVectorLanes>(first, step, tile, done, kVectorLanes / 2 / kParts<V>);
  if (move_blocks<kBlockLanes<ScalarOf<V>>>(first, step, tile, done, 0) > 0) return;
  TileCursor<V> cursor(tile, 0);
  SHEAF_FOR (int64_t entry = 0; entry < entries; ++entry) move_entry(first + entry, step, cursor.next());
}

template <class T, IsPack V>
SHEAF_INLINE_IF_FIXED void move_planes(const Matrix<T>& planes, const Matrix<V>& tile) {
  const Matrix<T> first = planes;
  for_each_entry(tile, [&](V& entry, int64_t i, int64_t j)
                           SHEAF_INLINE_LAMBDA { move_neighbours(&first(i, j), entry); });
}

template <class T, IsPack V>
HWY_INLINE void move_tile(const Stack<T>& stack, const Matrix<V>& tile) {
  if (stack.step == 1) {
    move_planes<T>(stack, tile);
  } else if (stack.row_stride == 1 && stack.column_stride == tile.rows) {
    move_column_major(stack.data, stack.step, tile);
  } else {
    move_column_major(stack.data, stack.step, tile.transposed());
  }
}

// The tile has the matrices' shape and any strides.
template <IsPack V>
HWY_INLINE void copy(const Stack<const ElementOf<V>>& from, const Matrix<V>& to) {
  move_tile(from, to);
}

template <IsPack V>
HWY_INLINE void copy(const Matrix<V>& from, const Stack<ElementOf<V>>& to) {
  move_tile(to, from);
}

template <IsPack V>
HWY_INLINE void copy(const Matrix<V> from, const Matrix<V>& to) {
  for_each_entry(to, [&](V& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA { x = from(i, j); });
}

// to = from diag(factors)
template <IsPack V>
HWY_INLINE void copy(const Matrix<V> from, const Matrix<V>& to, const FactorsOf<V> factors) {
  for_each_entry(to, [&](V& x, int64_t i, int64_t j) SHEAF_INLINE_LAMBDA { x = from(i, j) * factors[j]; });
}

// The `larger` of the magnitudes in each column.
template <IsPack V>
HWY_INLINE void column_maxima(const Matrix<V>& a, RealOf<V>* maxima, int /*threads*/ = 1) {
  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    RealOf<V> largest = magnitude(a(0, j));
    SHEAF_FOR (int64_t i = 1; i < a.rows; ++i) largest = larger(largest, magnitude(a(i, j)));
    maxima[j] = largest;
  }
}

// Asks for `count` entries' worth of the memory of the tile at `index`, from entry `first` on, so that a tile
// can arrive a share at each stage of a kernel.
template <IsPack V, Cache kCache = Cache::kL1, class T>
HWY_INLINE void prefetch_share(const Stack<T>& stack, int64_t index, int64_t first, int64_t count) {
  if (stack.step == 1) return;  // a stream for each entry, which the CPU follows by itself
  constexpr auto kBytes = static_cast<int64_t>(sizeof(V));
  prefetch<kCache>(stack.data, index * stack.step * int64_t{sizeof(T)} + first * kBytes, count * kBytes);
}

// For a kernel that waits for memory, and reads a tile in an order that the CPU does not follow: asks for the
// tile that lies some way ahead.
template <IsPack V, int kEntries, class T>
HWY_INLINE void prefetch_ahead(const Stack<T>& stack, int64_t index) {
  if (stack.step != 1)
    prefetch(stack.data + index * stack.step, tuning::kPrefetchedBytes, kEntries * sizeof(V));
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
