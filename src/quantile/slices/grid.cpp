#include "quantile/slices/grid.h"

#include <algorithm>
#include <type_traits>

#include "quantile/kernels.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

template <class T>
void store(const T* values, int64_t row_pitch, int64_t column_pitch, const Grid grid) {
  if constexpr (sizeof(T) >= 4) {
    using Word = std::make_signed_t<T>;
    const auto* words = reinterpret_cast<const Word*>(values);
    if (grid.columns.count >= kShortestRun / 2 &&
        kernels_for<Word>().store_by_vectors(words, row_pitch, column_pitch, grid))
      return;
  }
  const Run columns = grid.columns;
  const bool is_dense = columns.is_dense() && column_pitch == 1 && columns.count >= kShortestRun / 2;
  for (int64_t i = 0; i < grid.rows.count; ++i) {
    const T* from = values + i * row_pitch;
    T* to = static_cast<T*>(grid.data) + (grid.offset + grid.rows[i]);
    if (is_dense) {
      std::copy_n(from, columns.count, to);
    } else {
#pragma GCC unroll 4
      for (int64_t j = 0; j < columns.count; ++j) to[columns[j]] = from[j * column_pitch];
    }
  }
}

}  // namespace

void store_grid(const void* values, int64_t row_pitch, int64_t column_pitch, int64_t element_bytes,
                const Grid& grid) {
  visit_size(element_bytes, [&]<class T>(T) {
    if (grid.columns.count == 1) {
      store(static_cast<const T*>(values), column_pitch, row_pitch, grid.transposed());
    } else {
      store(static_cast<const T*>(values), row_pitch, column_pitch, grid);
    }
  });
}

}  // namespace sheaf::quantile
