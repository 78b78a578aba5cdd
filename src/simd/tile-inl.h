// Tiles: matrices of Packs, in scratch for run-time shapes and in registers for fixed ones.
//
// A lane kernel is one template over kOrder. With kAnyOrder its loops run as written. Instantiated for a tiny
// order under HWY_FLATTEN, the same loops have constant bounds, and the compiler unrolls them.
#if defined(SHEAF_SIMD_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SIMD_TILE_INL_H
#undef SHEAF_SIMD_TILE_INL_H
#else
#define SHEAF_SIMD_TILE_INL_H
#endif

#include "core/scratch.h"
#include "simd/exponent-inl.h"
#include "simd/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::HWY_NAMESPACE {

constexpr int kAnyOrder = 0;

// Room for one tile. A fixed order ignores the run-time shape.
template <IsPack V, int kRows, int kColumns = kRows>
class Tile {
 public:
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

// The maximum of leading_power over a tile, for Scale.
template <IsPack V>
HWY_INLINE V largest_power(Matrix<V> a) {
  V largest(0);
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < a.columns; ++j) {
    V in_column = leading_power(a(0, j));
    for (int64_t i = 1; i < a.rows; ++i) in_column = max(in_column, leading_power(a(i, j)));
    largest = j == 0 ? in_column : max(largest, in_column);
  }
  return largest;
}

template <IsPack V>
HWY_INLINE void multiply(Matrix<V> a, const V factor) {
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < a.rows; ++i) a(i, j) = a(i, j) * factor;
  }
}

// The identity, or NaN throughout where `poison` is.
template <IsPack V>
HWY_INLINE void set_identity(Matrix<V> a, const V poison) {
  SHEAF_UNROLL_IF_FIXED
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < a.rows; ++i) a(i, j) = poison;
    if (j < a.rows) a(j, j) = V(1) + poison;
  }
}

}  // namespace sheaf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
