// Heap memory for elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace sheaf {

class Buffer {
 public:
  // A cache line, and the widest SIMD vector.
  static constexpr size_t kAlignment = 64;

  enum class Fill { kNothing, kZeros };

  Buffer() = default;
  // Fails with SHEAF_ERROR_MEMORY.
  explicit Buffer(int64_t bytes, Fill fill = Fill::kNothing);

  void* data() const { return data_; }
  int64_t bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<void, Free> block_;
  void* data_ = nullptr;
  int64_t bytes_ = 0;
};

}  // namespace sheaf
