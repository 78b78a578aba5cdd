// A shape or a list of strides, held without the heap.
#pragma once

#include <sheaf/sheaf.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <span>

#include "core/error.h"

namespace sheaf {

class Extents {
 public:
  Extents() {}  // NOLINT(modernize-use-equals-default): "= default" would let Extents() zero the array
  Extents(std::span<const int64_t> head, std::initializer_list<int64_t> tail = {}) {
    for (const int64_t value : head) push_back(value);
    for (const int64_t value : tail) push_back(value);
  }

  void push_back(int64_t value) {
    if (size_ == SHEAF_MAX_RANK) {
      fail(SHEAF_ERROR_TOO_LARGE, "rank: expected at most ", SHEAF_MAX_RANK, " axes in a result, got more");
    }
    values_[size_++] = value;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](int axis) { return values_[axis]; }
  int64_t operator[](int axis) const { return values_[axis]; }
  int64_t& back() { return values_[size_ - 1]; }
  int64_t back() const { return values_[size_ - 1]; }
  const int64_t* begin() const { return values_; }
  const int64_t* end() const { return values_ + size_; }
  std::span<const int64_t> first(int count) const { return {values_, values_ + count}; }

  bool operator==(const Extents& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

  friend std::ostream& operator<<(std::ostream& stream, const Extents& extents) {
    stream << '[';
    for (int axis = 0; axis < extents.size(); ++axis) stream << (axis > 0 ? ", " : "") << extents[axis];
    return stream << ']';
  }

 private:
  int size_ = 0;
  int64_t values_[SHEAF_MAX_RANK];
};

}  // namespace sheaf
