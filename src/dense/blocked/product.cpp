// A tile of C stays in registers while entries of A are broadcast against rows of B.
#include <algorithm>
#include <cassert>
#include <utility>

#include "simd/dispatch.h"
#include "simd/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/blocked/product.cpp"
#include <hwy/foreach_target.h>

#include "dense/blocked/algebra-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {
namespace {

// Neighbouring floats or doubles of a row, as they lie in memory. It holds whole elements.
template <class T>
using Line = Pack<ScalarOf<T>, HWY_LANES(float) == 1 ? kParts<T> : 1>;
template <class T>
constexpr int64_t kLineEntries = kLanes<Line<T>> / kParts<T>;

// Memory that is asked for, into L2, `step` bytes further at each term of a tile. Requests in a burst
// would stall the loads of the tile itself.
struct Stream {
  intptr_t next = 0;  // an address, which need not exist
  int64_t step = 0;
};

// Rows [top, bottom) of the product, from the terms [begin, end) of its sums.
template <class T>
struct Block {
  Update update;
  LeftFactor form;
  const Matrix<const T>& a;
  const Matrix<const T>& b;
  const Matrix<T>& c;
  int64_t top, bottom, begin, end;
  mutable Stream streams[2] = {};  // which the tiles serve in turn

  bool suits_short_tiles() const {
    const int64_t side = std::min(a.rows, a.columns);
    const bool is_mostly_triangle =
        form.triangle != Triangle::kNone && top < side && begin < side && side <= Tuned<T>::kNarrowStrip;
    return is_mostly_triangle || end - begin <= Tuned<T>::kNarrowStrip;
  }

  bool fetches() const { return streams[0].step + streams[1].step > 0; }

  // Two strips stream past: A and C by the rows of the product, or Aᵀ and B by its terms. This block fetches
  // their rows for a later one.
  void look_ahead() {
    constexpr int kVectors = Tuned<T>::kTileVectors;
    constexpr int64_t kTileEntries = Tuned<T>::tile_rows(kVectors) * kVectors * kLineEntries<T>;
    const int64_t steps = ceil_div((bottom - top) * c.columns * (end - begin), 2 * kTileEntries);
    const auto fetch = [&](Stream& stream, const Matrix<const T>& x, int64_t first, int64_t last) {
      const int64_t row_bytes = x.row_stride * int64_t{sizeof(T)};
      const bool is_strip = x.row_stride > 0 && x.row_stride <= 2 * x.columns;
      stream = {reinterpret_cast<intptr_t>(x.data), 0};
      if (!is_strip) return;
      stream.next += first * row_bytes;
      stream.step = std::min(ceil_div((last - first) * row_bytes, steps), tuning::kCacheLineBytes);
    };
    if (a.column_stride == 1) {
      fetch(streams[0], a, bottom, 2 * bottom - top);
      fetch(streams[1], c, bottom, 2 * bottom - top);
    } else {
      const auto term = [&](int64_t row) { return end + (end - begin) * row / c.rows; };
      fetch(streams[0], a.transposed(), term(top), term(bottom));
      fetch(streams[1], b, term(top), term(bottom));
    }
  }
};

// (x, y) becomes (y, x) in each pair of lanes.
template <IsRealPack V>
HWY_INLINE V swap_pairs(V x) {
  if constexpr (Traits<V>::kVectors == 2) {
    std::swap(x.vectors[0], x.vectors[1]);
  } else if constexpr (sizeof(ScalarOf<V>) == 4) {
    x.vectors[0] = Shuffle2301(x.vectors[0]);
  } else {
    x.vectors[0] = Shuffle01(x.vectors[0]);
  }
  return x;
}

// The tiles from row `top` on, as many as fit whole. Returns the row after them.
//
// A complex row of A counts as two real ones, so that the loop needs no shuffle: a b = Re(a) b + i Im(a) b.
template <int kRows, int kVectors, bool kFetches = false, class T>
HWY_NOINLINE int64_t multiply_tiles(const Block<T>& block, int64_t top, int64_t column) {
  using V = Line<T>;
  using Scalar = ScalarOf<T>;
  const int64_t a_stride = block.a.row_stride;
  const int64_t a_step = block.a.column_stride;
  const int64_t b_step = block.b.row_stride;
  const int64_t c_stride = block.c.row_stride;
  const bool adds = block.update == Update::kAdd || block.update == Update::kSubtract;
  const Scalar weight = block.update == Update::kAssign || block.update == Update::kAdd ? 1 : -1;
  Scalar turned_weights[kLanes<V>];  // with swap_pairs, they multiply by i or -i too
  for (int lane = 0; IsComplex<T> && lane < kLanes<V>; ++lane)
    turned_weights[lane] = (lane % 2 == 0) == block.form.is_conjugated ? weight : -weight;
  for (; top + kRows <= block.bottom; top += kRows) {
    const int64_t begin = block.form.triangle == Triangle::kUpper ? std::max(top, block.begin) : block.begin;
    const int64_t end =
        block.form.triangle == Triangle::kLower ? std::min(top + kRows, block.end) : block.end;
    const T* a = block.a.data + top * a_stride + begin * a_step;
    const T* b = block.b.data + begin * b_step + column;

    V sums[kRows][kParts<T>][kVectors];
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows * kParts<T>; ++i) {
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) sums[i / kParts<T>][i % kParts<T>][v] = V(0);
    }
    Stream stream = kFetches ? block.streams[0] : Stream{};
    for (int64_t left = end - begin; left > 0; --left, a += a_step, b += b_step) {
      if constexpr (kFetches)
        prefetch<Cache::kL2>(nullptr, std::exchange(stream.next, stream.next + stream.step), 1);
      V b_row[kVectors];
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) b_row[v] = load<V>(parts_at(b) + v * kLanes<V>);
      SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
        SHEAF_UNROLLED_FOR(int part = 0; part < kParts<T>; ++part) {
          const V entry(parts_at(a + i * a_stride)[part]);
          SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v)
          sums[i][part][v] = mul_add(entry, b_row[v], sums[i][part][v]);
        }
      }
    }
    if constexpr (kFetches) block.streams[0] = std::exchange(block.streams[1], stream);

    T* c = block.c.data + top * c_stride + column;
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
      Scalar* row = parts_at(opaque(c + i * c_stride));
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) {
        V sum = mul_add(sums[i][0][v], V(weight), adds ? load<V>(row + v * kLanes<V>) : V(0));
        if constexpr (IsComplex<T>) sum = mul_add(swap_pairs(sums[i][1][v]), load<V>(turned_weights), sum);
        store(sum, row + v * kLanes<V>);
      }
    }
  }
  return top;
}

// The last rows take ever shorter tiles.
template <int kRows, int kVectors, class T>
HWY_INLINE void multiply_columns(const Block<T>& block, int64_t top, int64_t column) {
  if (top + kRows <= block.bottom) top = multiply_tiles<kRows, kVectors>(block, top, column);
  if constexpr (kRows > 1) {
    if (top < block.bottom) multiply_columns<std::bit_floor(kRows - 1U), kVectors>(block, top, column);
  }
}

// A lone vector is bound by its loads, so the columns are cut to leave none if they can be.
template <int kVectors, class T>
HWY_INLINE void multiply_block(const Block<T>& block, int64_t column) {
  constexpr int64_t kWidth = kLineEntries<T>;
  for (int64_t left = ceil_div(block.c.columns - column, kWidth);
       left >= kVectors && !(kVectors == 3 && left == 4); left -= kVectors, column += kVectors * kWidth) {
    constexpr int kRows = Tuned<T>::tile_rows(kVectors);
    constexpr bool kIsWide = kVectors > 1;
    if (kIsWide && kRows > Tuned<T>::kShortTileRows && block.suits_short_tiles()) {
      multiply_columns<std::min(kRows, Tuned<T>::kShortTileRows), kVectors>(block, block.top, column);
    } else {
      int64_t top = block.top;
      if (kIsWide && block.fetches()) top = multiply_tiles<kRows, kVectors, kIsWide>(block, top, column);
      multiply_columns<kRows, kVectors>(block, top, column);
    }
  }
  if constexpr (kVectors > 1) {
    if (column < block.c.columns) multiply_block<kVectors - 1>(block, column);
  }
}

}  // namespace

template <IsPlain T>
void update_by_product(Update update, const Input<T>& a, LeftFactor form, const Input<T>& b,
                       const Matrix<T>& c) {
  assert(b.column_stride == 1 && c.column_stride == 1 &&
         std::abs(c.row_stride) >= round_up(c.columns, kPanel<T>));
  constexpr int64_t kDepth = Tuned<T>::kProductDepth;
  constexpr int64_t kRows = Tuned<T>::kProductRows;
  const int64_t depth = b.rows <= kDepth ? b.rows : ceil_div(b.rows, ceil_div(b.rows, kDepth));
  const bool streams =
      c.columns > 0 && a.rows * a.columns >= Tuned<T>::kLeastStreamedBytes / int64_t{sizeof(T)};
  int64_t begin = 0;
  do {
    const int64_t end = std::min(begin + depth, b.rows);
    for (int64_t top = 0; top < c.rows; top += kRows) {
      Block<T> block = {update, form, a, b, c, top, std::min(top + kRows, c.rows), begin, end};
      if (streams) block.look_ahead();
      multiply_block<Tuned<T>::kTileVectors>(block, 0);
    }
    update = update == Update::kAssign || update == Update::kAdd ? Update::kAdd : Update::kSubtract;
    begin = end;
  } while (begin < b.rows);
}

SHEAF_INSTANTIATE(update_by_product);

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
