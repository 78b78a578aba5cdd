// The caller's settings.
#pragma once

#include <cstdint>
#include <optional>

namespace sheaf {

// Who factors a matrix: a SIMD lane, the blocked kernels, or LAPACK, whose last resort is gesvd.
enum class Family { kLanes, kBlocked, kLapack, kLastResort };

struct Context {
  static constexpr int32_t kDefaultThreads = 0;
  static constexpr int64_t kFastestKernel = -1;

  int32_t threads = kDefaultThreads;
  int64_t lapack_threshold = kFastestKernel;
  int32_t (*report)(void* user, int64_t done, int64_t total) = nullptr;
  void* report_user = nullptr;
  // Overrides the choice by shape, to compare the families when retuning. The ABI does not set it.
  std::optional<Family> family = std::nullopt;
};

}  // namespace sheaf
