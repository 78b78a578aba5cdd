// Tiles: matrices of Packs, in scratch for run-time shapes and in registers for fixed ones.
//
// A lane kernel is one template over kOrder. With kAnyOrder its loops run as written. For a small square
// matrix the same loops have constant bounds, and SHEAF_FOR unrolls them.
#if defined(SHEAF_SIMD_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_TILE_INL_H
#undef SHEAF_SIMD_TILE_INL_H
#else
#define SHEAF_SIMD_TILE_INL_H
#endif

#include <algorithm>

#include "core/memory/scratch.h"
#include "simd/scan-inl.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

constexpr int kAnyOrder = 0;

// Fixed orders cost build time and code, so only the targets that most machines run have them.
constexpr bool kHasFixedOrders = HWY_ARCH_X86 ? HWY_MAX_BYTES >= 32 : HWY_TARGET < HWY_EMU128;

// Rows or columns worked on together: four chains hide the latency of a multiply-add, and fit the registers.
template <IsPack V>
constexpr int kLinesAtOnce = std::max(1, 4 / Traits<V>::kWays);

// Room for one tile. A fixed order ignores the run-time shape.
template <IsPack V, int kRows, int kColumns = kRows>
class Tile {
 public:
  Tile() = default;
  HWY_INLINE Tile(Scratch& /*scratch*/, int64_t /*rows*/, int64_t /*columns*/) {}
  HWY_INLINE Matrix<V> view() { return column_major(entries_, kRows, kColumns); }

 private:
  V entries_[kRows * kColumns];
};

// An odd distance between columns keeps the entries of a row in different cache sets.
template <IsPack V, int kColumns>
class Tile<V, kAnyOrder, kColumns> {
 public:
  HWY_INLINE Tile(Scratch& scratch, int64_t rows, int64_t columns)
      : view_{scratch.take<V>((rows | 1) * columns), rows, columns, 1, rows | 1} {}
  HWY_INLINE Matrix<V> view() const {
    return {view_.data, view_.rows, view_.columns, 1, view_.column_stride};
  }

 private:
  Matrix<V> view_;
};

// `to` may be `from`.
template <IsPack V>
HWY_INLINE void multiply(Matrix<V> from, const V factor, Matrix<V> to) {
  SHEAF_FOR (int64_t j = 0; j < from.columns; ++j) {
    SHEAF_FOR (int64_t i = 0; i < from.rows; ++i) to(i, j) = from(i, j) * factor;
  }
}

template <IsPack V>
HWY_INLINE void multiply(Matrix<V> a, const V& factor) {
  multiply(a, factor, a);
}

template <IsPack V>
HWY_INLINE void copy(Matrix<V> from, Matrix<V> to) {
  SHEAF_FOR (int64_t j = 0; j < from.columns; ++j) {
    SHEAF_FOR (int64_t i = 0; i < from.rows; ++i) to(i, j) = from(i, j);
  }
}

// The identity from column `first` on, or NaN throughout where `poison` is.
template <IsPack V>
HWY_INLINE void set_identity(Matrix<V> a, const V poison, int64_t first = 0) {
  SHEAF_FOR (int64_t j = 0; j < a.columns; ++j) {
    SHEAF_FOR (int64_t i = 0; i < a.rows; ++i) a(i, j) = poison;
    if (first + j < a.rows) a(first + j, j) = V(1) + poison;
  }
}

// Calls `work(x)`, where x stands for these columns of a tile. A fixed order takes one column at a time, and
// holds it in registers meanwhile.
template <int kOrder, IsPack V, class Work>
HWY_INLINE void work_on_columns(Matrix<V> columns, const Work& work) {
  if constexpr (kOrder == kAnyOrder) {
    work(columns);
  } else {
    V entries[kOrder];
    Matrix<V> x = column_major(entries, kOrder, 1);
    copy(columns, x);
    work(x);
    copy(x, columns);
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
