// A matrix cut into strips of columns, and the order in which a factorisation visits them.
//
// The factorisations look left: a strip is loaded, receives the transformations of all the strips before it
// while it sits in the cache, and is then factored itself. Threads take strips in turn and wait only for the
// one that they need next, which is a look-ahead of unlimited depth. The arithmetic is the same on any number
// of threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>

#include "blocked/padded.h"
#include "core/threads/threads.h"

namespace sheaf::blocked {

// Narrow strips stay in the L1 cache and keep the triangular overheads small. Wide ones halve the traffic of
// the finished strips, which matters once those have left the L2 cache.
constexpr int64_t kNarrowStrip = 24;
constexpr int64_t kWideStrip = 48;
constexpr int64_t kLeastColumnsForWideStrips = 400;

constexpr int64_t strip_width(int64_t columns) {
  return columns < kLeastColumnsForWideStrips ? kNarrowStrip : kWideStrip;
}

// Each strip waits for the one before it, so a thread is worth having only for every few of them.
constexpr int64_t threads_for_strips(int64_t columns) { return ceil_div(columns, 2 * strip_width(columns)); }

// Each strip is a padded matrix of its own, so it is contiguous.
template <class T>
class Strips {
 public:
  Strips(Scratch& scratch, int64_t rows, int64_t columns, int64_t width)
      : columns_(columns),
        count_(ceil_div(columns, width)),
        rows_(rows),
        storage_(take_padded<T>(scratch, rows * count_, std::min(columns, width))) {}

  int64_t count() const { return count_; }
  int64_t width() const { return storage_.columns; }
  int64_t first_column(int64_t strip) const { return strip * width(); }

  Matrix<T> operator[](int64_t strip) const {
    return storage_.block(strip * rows_, 0, rows_, std::min(width(), columns_ - first_column(strip)));
  }

 private:
  int64_t columns_, count_, rows_;
  Matrix<T> storage_;
};

// Calls `task(begin, end)` for the ranges of `width` that cover [0, count), on at most `threads` threads.
template <class Task>
void for_each_range(int threads, int64_t count, int64_t width, const Task& task) {
  const auto run_from = [&](int64_t begin) { task(begin, std::min(begin + width, count)); };
  if (threads == 1) {
    for (int64_t begin = 0; begin < count; begin += width) run_from(begin);
  } else {
    parallel_for(threads, ceil_div(count, width), [&](int64_t index) { run_from(index * width); });
  }
}

// For each strip j: `load(j)`, `update(j, i)` for i < j in order and each after `factor(i)`, then
// `factor(j)`. They must not throw, for other threads may be waiting on them.
template <class Load, class UpdateBy, class Factor>
void sweep_strips(int threads, int64_t count, const Load& load, const UpdateBy& update,
                  const Factor& factor) {
  std::atomic<int64_t> factored{0};
  for_each_range(threads, count, 1, [&](int64_t strip, int64_t /*end*/) {
    load(strip);
    for (int64_t earlier = 0; earlier < strip; ++earlier) {
      // Strips are handed out in order, so the awaited one is running, and done sooner than a sleeper wakes.
      while (factored.load(std::memory_order_acquire) <= earlier) std::this_thread::yield();
      update(strip, earlier);
    }
    factor(strip);
    factored.store(strip + 1, std::memory_order_release);
  });
}

}  // namespace sheaf::blocked
