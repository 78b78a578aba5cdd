// A tile of C stays in registers while entries of A are broadcast against rows of B.
#include <algorithm>
#include <cassert>

#include "simd/dispatch.h"
#include "simd/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/blocked/algebra.cpp"
#include <hwy/foreach_target.h>

#include "dense/blocked/algebra-inl.h"
#include "dense/engine-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {
namespace {

// Rows [top, bottom) of the product, from the terms [begin, end) of its sums.
template <class T>
struct Block {
  Update update;
  LeftFactor form;
  const Matrix<const T>& a;
  const Matrix<const T>& b;
  const Matrix<T>& c;
  int64_t top, bottom, begin, end;

  bool suits_short_tiles() const {
    const int64_t side = std::min(a.rows, a.columns);
    const bool is_mostly_triangle =
        form.triangle != Triangle::kNone && top < side && begin < side && side <= Tuned<T>::kNarrowStrip;
    return is_mostly_triangle || end - begin <= Tuned<T>::kNarrowStrip;
  }
};

// conj(a) b is conj(a conj(b)), which spares the inner loop a change of each entry of A.
template <IsPack V>
HWY_INLINE V conj_if(const RealOf<V>& sign, const V& x) {
  return from_parts<V>(real(x), bit_xor(imag(x), sign));
}

// The tiles from row `top` on, as many as fit whole. Returns the row after them.
template <int kRows, int kVectors, class T>
HWY_NOINLINE int64_t multiply_tiles(const Block<T>& block, int64_t top, int64_t column) {
  using V = PackOf<T>;
  const int64_t a_stride = block.a.row_stride;
  const int64_t a_step = block.a.column_stride;
  const int64_t b_step = block.b.row_stride;
  const int64_t c_stride = block.c.row_stride;
  const Update update = block.update;
  for (; top + kRows <= block.bottom; top += kRows) {
    const int64_t begin = block.form.triangle == Triangle::kUpper ? std::max(top, block.begin) : block.begin;
    const int64_t end =
        block.form.triangle == Triangle::kLower ? std::min(top + kRows, block.end) : block.end;
    const T* a = block.a.data + top * a_stride + begin * a_step;
    const T* b = block.b.data + begin * b_step + column;
    T* c = block.c.data + top * c_stride + column;
    const RealOf<V> sign(block.form.is_conjugated ? -0.0 : 0.0);

    V sums[kRows][kVectors];
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) sums[i][v] = V(0);
    }
    for (int64_t left = end - begin; left > 0; --left, a += a_step, b += b_step) {
      V b_row[kVectors];
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) b_row[v] = conj_if(sign, load<V>(b + v * kLanes<V>));
      SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
        const V entry(a[i * a_stride]);
        SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) sums[i][v] = mul_add(entry, b_row[v], sums[i][v]);
      }
    }
    const RealOf<V> weight(update == Update::kAssign || update == Update::kAdd ? 1 : -1);
    SHEAF_UNROLLED_FOR(int i = 0; i < kRows; ++i) {
      SHEAF_UNROLLED_FOR(int v = 0; v < kVectors; ++v) {
        T* entries = c + i * c_stride + v * kLanes<V>;
        const V sum = conj_if(sign, sums[i][v]);
        const V old = update == Update::kAdd || update == Update::kSubtract ? load<V>(entries) : V(0);
        store(from_parts<V>(mul_add(real(sum), weight, real(old)), mul_add(imag(sum), weight, imag(old))),
              entries);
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
  constexpr int64_t kWidth = kLanes<PackOf<T>>;
  for (int64_t left = ceil_div(block.c.columns - column, kWidth);
       left >= kVectors && !(kVectors == 3 && left == 4); left -= kVectors, column += kVectors * kWidth) {
    constexpr int kRows = Tuned<T>::tile_rows(kVectors);
    if (kVectors > 1 && kRows > Tuned<T>::kShortTileRows && block.suits_short_tiles()) {
      multiply_columns<std::min(kRows, Tuned<T>::kShortTileRows), kVectors>(block, block.top, column);
    } else {
      multiply_columns<kRows, kVectors>(block, block.top, column);
    }
  }
  if constexpr (kVectors > 1) {
    if (column < block.c.columns) multiply_block<kVectors - 1>(block, column);
  }
}

template <class T>
HWY_INLINE void substitute_rows(const Matrix<const T> lower, const Matrix<const T> inverses,
                                const Matrix<T> b) {
  using V = PackOf<T>;
  for (int64_t j = 0; j < b.columns; j += kLanes<V>) {
    V x[tuning::kSubstitutedRows];
    SHEAF_UNROLLED_FOR(int64_t i = 0; i < tuning::kSubstitutedRows; ++i) {
      if (i >= b.rows) break;
      T* entries = b.data + i * b.row_stride + j;
      x[i] = load<V>(entries);
      SHEAF_UNROLLED_FOR(int64_t k = 0; k < i; ++k) x[i] = neg_mul_add(V(lower(i, k)), x[k], x[i]);
      if (inverses) x[i] = x[i] * V(inverses(i, 0));
      store(x[i], entries);
    }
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
  int64_t begin = 0;
  do {
    const int64_t end = std::min(begin + depth, b.rows);
    for (int64_t top = 0; top < c.rows; top += kRows) {
      multiply_block<Tuned<T>::kTileVectors, T>(
          {update, form, a, b, c, top, std::min(top + kRows, c.rows), begin, end}, 0);
    }
    update = update == Update::kAssign || update == Update::kAdd ? Update::kAdd : Update::kSubtract;
    begin = end;
  } while (begin < b.rows);
}

template <IsPlain T>
void substitute(const Input<T>& lower, const Input<T>& inverses, const Matrix<T>& b) {
  for (int64_t first = 0; first < b.rows; first += tuning::kSubstitutedRows) {
    const Matrix<T> rows = b.row_range(first, first + tuning::kSubstitutedRows);
    if (first >= Tuned<T>::strip_width(b.rows)) checkpoint();
    if (first > 0)
      update_by_product(Update::kSubtract, lower.block(first, 0, rows.rows, first), {}, b.row_range(0, first),
                        rows);
    substitute_rows<T>(lower.block(first, first, rows.rows, rows.rows),
                       inverses ? inverses.rows_from(first) : inverses, rows);
  }
}

SHEAF_INSTANTIATE(update_by_product);
SHEAF_INSTANTIATE(substitute);

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
