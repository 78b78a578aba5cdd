// A tile of C stays in registers while entries of A are broadcast against rows of B.
#include "blocked/multiply.h"

#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocked/multiply.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// 4 x 3 sums, 3 vectors of B and one broadcast are the 16 registers of AVX2.
constexpr int kTileVectors = 3;
// Two multiply-add units of latency 4 need 8 sums to stay busy.
constexpr int tile_rows(int vectors) { return vectors == 1 ? 8 : 4; }

// The product goes in blocks of this many rows and this depth, so that A and B stay in the L1 cache.
constexpr int64_t kBlockRows = 32;
constexpr int64_t kBlockDepth = 64;

// Rows [top, bottom) of the product, from the terms [begin, end) of its sums.
template <class T>
struct Block {
  Update update;
  Shape shape;
  const Matrix<const T>& a;
  const Matrix<const T>& b;
  const Matrix<T>& c;
  int64_t top, bottom, begin, end;
};

template <int kVectors, class Tag, class T>
HWY_INLINE void update_row(Tag tag, Update update, hn::Vec<Tag> (&sums)[kVectors], T* c) {
  constexpr int64_t kLanes = hn::MaxLanes(Tag());
  if (update == Update::kSubtract) {
    for (int v = 0; v < kVectors; ++v) sums[v] = hn::Sub(hn::LoadU(tag, c + v * kLanes), sums[v]);
  } else if (update == Update::kAdd) {
    for (int v = 0; v < kVectors; ++v) sums[v] = hn::Add(hn::LoadU(tag, c + v * kLanes), sums[v]);
  }
  for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[v], tag, c + v * kLanes);
}

// The tiles from row `top` on, as many as fit whole. Returns the row after them.
template <int kRows, int kVectors, class Tag, class T>
HWY_NOINLINE int64_t multiply_tiles(Tag tag, const Block<T>& block, int64_t top, int64_t column) {
  constexpr int64_t kLanes = hn::MaxLanes(Tag());
  const int64_t a_stride = block.a.row_stride;
  const int64_t a_step = block.a.column_stride;
  const int64_t b_step = block.b.row_stride;
  const int64_t c_stride = block.c.row_stride;
  const Update update = block.update;
  for (; top + kRows <= block.bottom; top += kRows) {
    const int64_t begin = block.shape == Shape::kUpper ? std::max(top, block.begin) : block.begin;
    const int64_t end = block.shape == Shape::kLower ? std::min(top + kRows, block.end) : block.end;
    const T* a = block.a.data + top * a_stride + begin * a_step;
    const T* b = block.b.data + begin * b_step + column;
    T* c = block.c.data + top * c_stride + column;

    hn::Vec<Tag> sums[kRows][kVectors];
    for (auto& row : sums) {
      for (auto& sum : row) sum = hn::Zero(tag);
    }
    for (int64_t left = end - begin; left > 0; --left, a += a_step, b += b_step) {
      hn::Vec<Tag> b_row[kVectors];
      for (int v = 0; v < kVectors; ++v) b_row[v] = hn::LoadU(tag, b + v * kLanes);
      for (int i = 0; i < kRows; ++i) {
        const auto entry = hn::Set(tag, a[i * a_stride]);
        for (int v = 0; v < kVectors; ++v) sums[i][v] = hn::MulAdd(entry, b_row[v], sums[i][v]);
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kRows; ++i) update_row(tag, update, sums[i], c + i * c_stride);
  }
  return top;
}

// The last rows take ever shorter tiles.
template <int kRows, int kVectors, class Tag, class T>
HWY_INLINE void multiply_columns(Tag tag, const Block<T>& block, int64_t top, int64_t column) {
  if (top + kRows <= block.bottom) top = multiply_tiles<kRows, kVectors>(tag, block, top, column);
  if constexpr (kRows > 1) {
    if (top < block.bottom) multiply_columns<kRows / 2, kVectors>(tag, block, top, column);
  }
}

template <class T>
HWY_INLINE void multiply_block(const Block<T>& block) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  const int64_t columns = round_up(block.c.columns, std::min(kLanes, kPanel));
  int64_t column = 0;
  for (int64_t vectors = columns / kLanes; vectors > 0; vectors = (columns - column) / kLanes) {
    if (vectors == 1) {
      multiply_columns<tile_rows(1), 1>(tag, block, block.top, column);
      column += kLanes;
    } else if (vectors == 2 || vectors == 4) {  // a lone vector is bound by its loads
      multiply_columns<tile_rows(2), 2>(tag, block, block.top, column);
      column += 2 * kLanes;
    } else {
      multiply_columns<tile_rows(kTileVectors), kTileVectors>(tag, block, block.top, column);
      column += kTileVectors * kLanes;
    }
  }
  if constexpr (kLanes > kPanel) {
    if (column < columns)
      multiply_columns<tile_rows(1), 1>(hn::CappedTag<T, kPanel>(), block, block.top, column);
  }
}

template <class T>
void multiply(Update update, const Matrix<const T>& a, Shape shape, const Matrix<const T>& b,
              const Matrix<T>& c) {
  const int64_t depth = b.rows <= kBlockDepth ? b.rows : ceil_div(b.rows, ceil_div(b.rows, kBlockDepth));
  int64_t begin = 0;
  do {
    const int64_t end = std::min(begin + depth, b.rows);
    for (int64_t top = 0; top < c.rows; top += kBlockRows) {
      multiply_block<T>({update, shape, a, b, c, top, std::min(top + kBlockRows, c.rows), begin, end});
    }
    if (update == Update::kAssign) update = Update::kAdd;
    begin = end;
  } while (begin < b.rows);
}

SHEAF_NAME_INSTANCES(multiply);

}  // namespace
}  // namespace sheaf::blocked::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sheaf::blocked {

SHEAF_DISPATCH(void, multiply,
               (Update update, const Input<T>& a, Shape shape, const Input<T>& b, const Matrix<T>& c),
               (update, a, shape, b, c));

}  // namespace sheaf::blocked
#endif
