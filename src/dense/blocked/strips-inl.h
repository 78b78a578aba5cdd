// A matrix cut into strips of columns, and the order in which a factorisation visits them.
//
// The factorisations look left: a strip is loaded, receives the transformations of all the strips before it
// while it sits in the cache, and is then factored itself. Threads take strips in turn and wait only for the
// one that they need next, which is a look-ahead of unlimited depth. The arithmetic is the same on any number
// of threads.
#if defined(SHEAF_DENSE_BLOCKED_STRIPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_DENSE_BLOCKED_STRIPS_INL_H
#undef SHEAF_DENSE_BLOCKED_STRIPS_INL_H
#else
#define SHEAF_DENSE_BLOCKED_STRIPS_INL_H
#endif

#include <algorithm>
#include <atomic>

#include "dense/storage-inl.h"
#include "simd/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::dense::HWY_NAMESPACE {

// Each strip waits for the one before it, so a thread is worth having only for every few of them.
template <class T>
constexpr int64_t threads_for_strips(int64_t columns) {
  return ceil_div(columns, 2 * Tuned<T>::strip_width(columns));
}

// Each strip is a padded matrix of its own, so it is contiguous.
template <class T>
class Strips {
 public:
  static int64_t entries(int64_t rows, int64_t columns, int64_t width) {
    return rows * ceil_div(columns, width) * padded_stride<T>(std::min(columns, width));
  }

  Strips(T* storage, int64_t rows, int64_t columns, int64_t width)
      : columns_(columns),
        count_(ceil_div(columns, width)),
        rows_(rows),
        storage_(padded_at(storage, rows * count_, std::min(columns, width))) {}

  int64_t count() const { return count_; }
  int64_t width() const { return storage_.columns; }
  int64_t first_column(int64_t strip) const { return strip * width(); }

  Matrix<T> operator[](int64_t strip) const {
    return storage_.block(strip * rows_, 0, rows_, std::min(width(), columns_ - first_column(strip)));
  }
  // The columns of `a` that a strip stands for.
  template <class Entry>
  Matrix<Entry> share_of(const Matrix<Entry>& a, int64_t strip) const {
    return a.column_range(first_column(strip), std::min(first_column(strip + 1), columns_));
  }

 private:
  int64_t columns_, count_, rows_;
  Matrix<T> storage_;
};

// A small dense matrix is usually followed by the next of its stack. This asks for a panel's worth of that,
// for the panel at column j, so that it arrives during the work on this one.
template <class T>
HWY_INLINE void prefetch_next_matrix(const Matrix<const T>& a, int64_t j) {
  const int64_t column_bytes = a.rows * int64_t{sizeof(T)};
  const bool is_dense = a.row_stride == a.columns || a.column_stride == a.rows;
  if (is_dense && a.columns <= Tuned<T>::kMostPrefetchedBytes / column_bytes)
    prefetch<Cache::kL2>(a.data, (a.columns + j) * column_bytes, kPanel<T> * column_bytes);
}

// Asks for some columns of a small result. Their rows are too short for the processor to follow.
template <class T>
HWY_INLINE void prefetch_columns(const Matrix<T>& whole, const Matrix<T>& share) {
  constexpr int64_t kBytes = sizeof(T);
  const int64_t bytes = whole.rows * whole.columns * kBytes;
  if (whole.column_stride != 1 || bytes <= kTarget.l1_bytes || bytes > Tuned<T>::kMostPrefetchedBytes) return;
  for (int64_t i = 0; i < share.rows; ++i)
    prefetch<Cache::kL2>(share.data, i * share.row_stride * kBytes, (share.columns + 1) * kBytes);
}

// Where a recursive factorisation halves the columns [first, end): at a whole panel.
template <class T>
constexpr int64_t middle_panel(int64_t first, int64_t end) {
  return first + round_up((end - first) / 2, kPanel<T>);
}

// For each strip j: `load(j)`, `update(j, i)` for i < j in order and each after `factor(i)`, then
// `factor(j)`. Subnormals are flushed after the load.
template <class Load, class UpdateBy, class Factor>
void sweep_strips(int threads, int64_t count, const Load& load, const UpdateBy& update,
                  const Factor& factor) {
  std::atomic<int64_t> factored{0};
  for_each_range(threads, count, 1, [&](int64_t strip, int64_t /*end*/) HWY_ATTR {
    load(strip);
    const FlushSubnormals flush;
    for (int64_t earlier = 0; earlier < strip; ++earlier) {
      const auto is_ready = [&] { return factored.load(std::memory_order_acquire) > earlier; };
      if (!is_ready()) wait_until(is_ready);
      checkpoint();
      update(strip, earlier);
    }
    factor(strip);
    factored.store(strip + 1, std::memory_order_release);
  });
}

}  // namespace sheaf::dense::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
