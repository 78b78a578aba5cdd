// The caller's settings.
#pragma once

#include <cstdint>

namespace sheaf {

struct Context {
  static constexpr int32_t kDefaultThreads = 0;
  static constexpr int64_t kFastestKernel = -1;

  int32_t threads = kDefaultThreads;
  int64_t lapack_threshold = kFastestKernel;
  int32_t (*report)(void* user, int64_t done, int64_t total) = nullptr;
  void* report_user = nullptr;

  // For matrices with min(m, n) = order.
  bool demands_lapack(int64_t order) const {
    return lapack_threshold != kFastestKernel && order >= lapack_threshold;
  }
};

}  // namespace sheaf
