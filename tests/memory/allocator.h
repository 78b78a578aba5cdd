// This program's heap, which counts blocks and can refuse one.
#pragma once

#include <atomic>
#include <cstdint>

namespace sheaf::test {

struct Heap {
  std::atomic<int64_t> requests{0};
  std::atomic<int64_t> requested_bytes{0};
  std::atomic<int64_t> live_blocks{0};
  std::atomic<int64_t> refused_request{-1};
};

extern Heap heap;

}  // namespace sheaf::test
