// Stores a grid whose rows are dense, by whole vectors.
#if defined(SHEAF_QUANTILE_STORE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_QUANTILE_STORE_INL_H
#undef SHEAF_QUANTILE_STORE_INL_H
#else
#define SHEAF_QUANTILE_STORE_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "quantile/keys/vectors-inl.h"
#include "quantile/slices/grid.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::quantile::HWY_NAMESPACE {

// Calls `visit(first)` for vectors that cover `count` places, at least a vector's worth. The last overlaps.
template <class Word, class Visit>
HWY_INLINE void cover_with_vectors(int64_t count, const Visit& visit) {
  for (int64_t first = 0; first < count; first += kLanes<Word>) visit(std::min(first, count - kLanes<Word>));
}

// A square of values, with a vector for each column, to rows[i] + column.
template <class Word>
HWY_INLINE void store_square(const Word* values, int64_t pitch, Word* const* rows, int64_t column) {
  const Tag<Word> tag;
  constexpr int kSide = simd::kTransposesVectors<Word, true> ? kLanes<Word> : simd::kBlockLanes<Word>;
  SHEAF_UNROLLED_FOR(int first = 0; first < kLanes<Word>; first += kSide) {
    Vector<Word> part[kSide];
    simd::move_transposed(tag, values + first, pitch, part);
    SHEAF_UNROLLED_FOR(int i = 0; i < kSide; ++i) hn::StoreU(part[i], tag, rows[first + i] + column);
  }
}

template <class Word>
bool store_by_vectors(const Word* values, int64_t row_pitch, int64_t column_pitch, const Grid& given) {
  const Grid grid = given;  // a copy, which the stores cannot alias
  const Tag<Word> tag;
  const auto row_at = [&](int64_t i) { return static_cast<Word*>(grid.data) + (grid.offset + grid.rows[i]); };
  if (!grid.columns.is_dense() || grid.columns.count < kLanes<Word>) return false;
  if (column_pitch == 1) {
    for (int64_t i = 0; i < grid.rows.count; ++i) {
      Word* row = row_at(i);
      cover_with_vectors<Word>(grid.columns.count, [&](int64_t j) HWY_ATTR {
        hn::StoreU(hn::LoadU(tag, values + i * row_pitch + j), tag, row + j);
      });
    }
    return true;
  }
  if (row_pitch != 1 || grid.rows.count < kLanes<Word>) return false;
  cover_with_vectors<Word>(grid.rows.count, [&](int64_t i) HWY_ATTR {
    Word* rows[kLanes<Word>];
    for (int64_t k = 0; k < kLanes<Word>; ++k) rows[k] = row_at(i + k);
    cover_with_vectors<Word>(grid.columns.count, [&](int64_t j) HWY_ATTR {
      store_square(values + i + j * column_pitch, column_pitch, rows, j);
    });
  });
  return true;
}

}  // namespace sheaf::quantile::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
