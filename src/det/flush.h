#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace sheaf {

// SHEAF_DET_FLUSH_SINGULAR zeroes a determinant whose smallest pivot is at most this times its largest.
template <class T>
T flush_ratio(int64_t order) {
  return std::sqrt(static_cast<T>(order)) * std::numeric_limits<T>::epsilon();
}

}  // namespace sheaf
