// A tile of C stays in registers while entries of A are broadcast against rows of B.
#include "blocked/multiply.h"

#include <algorithm>

#include "blocked/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocked/multiply.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sheaf::blocked::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// 4 x 3 sums, 3 vectors of B and one broadcast are the 16 registers of AVX2.
constexpr int kTileRows = 4;
constexpr int kTileVectors = 3;

// Every band of rows reads the same block of B, which should stay in the L1 cache beside A and C.
constexpr int64_t kBlockBytes = 20 << 10;
// A shallower block would spend its time loading and storing C.
constexpr int64_t kLeastDepth = 48;

// Up to kTileRows rows of the product.
template <class T>
struct Band {
  Update update;
  Matrix<const T> a, b;
  Matrix<T> c;
};

template <int kVectors, class Tag, class T>
HWY_INLINE void multiply_tile(Tag tag, const Band<T>& band, int64_t column) {
  constexpr int64_t kLanes = hn::MaxLanes(Tag());
  hn::Vec<Tag> sums[kTileRows][kVectors];
  int64_t a_offsets[kTileRows];  // a short band repeats its last row
  for (int i = 0; i < kTileRows; ++i) {
    a_offsets[i] = std::min<int64_t>(i, band.c.rows - 1) * band.a.row_stride;
    for (auto& sum : sums[i]) sum = hn::Zero(tag);
  }

  const T* a = band.a.data;
  const T* b = band.b.data + column;
  for (int64_t left = band.b.rows; left > 0; --left, a += band.a.column_stride, b += band.b.row_stride) {
    hn::Vec<Tag> b_row[kVectors];
    for (int v = 0; v < kVectors; ++v) b_row[v] = hn::LoadU(tag, b + v * kLanes);
    for (int i = 0; i < kTileRows; ++i) {
      const auto entry = hn::Set(tag, a[a_offsets[i]]);
      for (int v = 0; v < kVectors; ++v) sums[i][v] = hn::MulAdd(entry, b_row[v], sums[i][v]);
    }
  }

#pragma GCC unroll 4
  for (int i = 0; i < kTileRows; ++i) {
    if (i == band.c.rows) break;
    T* c = band.c.data + i * band.c.row_stride + column;
    auto& row = sums[i];
    if (band.update == Update::kSubtract) {
      for (int v = 0; v < kVectors; ++v) row[v] = hn::Sub(hn::LoadU(tag, c + v * kLanes), row[v]);
    } else if (band.update == Update::kAdd) {
      for (int v = 0; v < kVectors; ++v) row[v] = hn::Add(hn::LoadU(tag, c + v * kLanes), row[v]);
    }
    for (int v = 0; v < kVectors; ++v) hn::StoreU(row[v], tag, c + v * kLanes);
  }
}

template <class T>
HWY_INLINE void multiply_band(const Band<T>& band) {
  const hn::ScalableTag<T> tag;
  constexpr int64_t kLanes = hn::MaxLanes(tag);
  const int64_t columns = round_up(band.c.columns, std::min(kLanes, kPanel));
  int64_t column = 0;
  for (int64_t vectors = columns / kLanes; vectors > 0; vectors = (columns - column) / kLanes) {
    if (vectors == 1) {
      multiply_tile<1>(tag, band, column);
      column += kLanes;
    } else if (vectors == 2 || vectors == 4) {  // a lone vector has too few sums to hide the latency
      multiply_tile<2>(tag, band, column);
      column += 2 * kLanes;
    } else {
      multiply_tile<kTileVectors>(tag, band, column);
      column += kTileVectors * kLanes;
    }
  }
  if constexpr (kLanes > kPanel) {
    if (column < columns) multiply_tile<1>(hn::CappedTag<T, kPanel>(), band, column);
  }
}

template <class T>
void multiply(Update update, const Matrix<const T>& left, Shape shape, const Matrix<const T>& right,
              const Matrix<T>& result) {
  // Copies, which the stores to C cannot alias.
  const Matrix<const T> a = left;
  const Matrix<const T> b = right;
  const Matrix<T> c = result;
  int64_t depth = b.rows;
  if (const int64_t row_bytes = c.columns * sizeof(T); depth * row_bytes > kBlockBytes) {
    depth = ceil_div(depth, ceil_div(depth, std::max(kBlockBytes / row_bytes, kLeastDepth)));
  }
  int64_t block = 0;
  do {
    const int64_t block_end = std::min(block + depth, b.rows);
    for (int64_t i = 0; i < c.rows; i += kTileRows) {
      const int64_t begin = shape == Shape::kUpper ? std::clamp(i, block, block_end) : block;
      const int64_t end = shape == Shape::kLower ? std::clamp(i + kTileRows, block, block_end) : block_end;
      multiply_band<T>({update, a.block(i, begin, kTileRows, end - begin), row_range(b, begin, end),
                        row_range(c, i, i + kTileRows)});
    }
    if (update == Update::kAssign) update = Update::kAdd;
    block = block_end;
  } while (block < b.rows);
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
