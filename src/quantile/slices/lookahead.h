#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "quantile/slices/grid.h"
#include "simd/prefetch.h"

namespace sheaf::quantile {

// Fetches the input that comes next into the cache, a little at a time, while a kernel computes.
class Lookahead {
 public:
  Lookahead() = default;
  // Rows of `columns` consecutive elements.
  Lookahead(const std::byte* first, const Run& rows, int64_t columns, int64_t element_bytes)
      : first_(first), rows_(rows), row_bytes_(columns * element_bytes), element_bytes_(element_bytes) {
    if (rows.list == nullptr && rows.stride == columns) row_bytes_ *= std::exchange(rows_.count, 1);
  }

  [[gnu::always_inline]] void fetch(int64_t bytes) {
    while (bytes > 0 && row_ < rows_.count) {
      const int64_t count = std::min(bytes, row_bytes_ - column_);
      const int64_t offset = rows_[row_] * element_bytes_ + column_;
      prefetch<Cache::kL2>(first_, offset, count);
      bytes -= count;
      column_ += count;
      if (column_ < row_bytes_) return;
      prefetch<Cache::kL2>(first_, offset + count - 1, 1);  // a row need not begin with a line
      column_ = 0;
      ++row_;
    }
  }

 private:
  const std::byte* first_ = nullptr;
  Run rows_ = {0};
  int64_t row_bytes_ = 0, element_bytes_ = 0;
  int64_t row_ = 0, column_ = 0;  // what comes next; the column is in bytes
};

}  // namespace sheaf::quantile
