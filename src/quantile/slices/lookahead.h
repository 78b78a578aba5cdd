#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "simd/prefetch.h"

namespace sheaf::quantile {

// Fetches the input that comes next into the cache, a little at a time, while a kernel computes.
class Lookahead {
 public:
  Lookahead() = default;
  // `rows` stretches of `row_bytes`, each `stride` bytes after the last.
  Lookahead(const std::byte* first, int64_t rows, int64_t row_bytes, int64_t stride)
      : first_(first), rows_(rows), row_bytes_(row_bytes), stride_(stride) {
    if (stride == row_bytes) {
      row_bytes_ *= rows;
      rows_ = 1;
    }
  }

  [[gnu::always_inline]] void fetch(int64_t bytes) {
    while (bytes > 0 && rows_ > 0) {
      const int64_t count = std::min(bytes, row_bytes_ - column_);
      prefetch<Cache::kL2>(first_, row_ + column_, count);
      bytes -= count;
      column_ += count;
      if (column_ < row_bytes_) return;
      prefetch<Cache::kL2>(first_, row_ + column_ - 1, 1);  // a row need not begin with a line
      row_ += stride_;
      column_ = 0;
      --rows_;
    }
  }

 private:
  const std::byte* first_ = nullptr;
  int64_t rows_ = 0, row_bytes_ = 0, stride_ = 0;
  int64_t row_ = 0, column_ = 0;  // the next offset, in two parts
};

}  // namespace sheaf::quantile
