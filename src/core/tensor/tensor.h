// A strided array that owns or borrows its elements.
#pragma once

#include <sheaf/sheaf.h>

#include <cstddef>
#include <cstdint>

#include "core/memory/buffer.h"
#include "core/tensor/extents.h"

namespace sheaf {

// Construction checks that the size and the span in bytes fit 63 bits, so no index arithmetic overflows.
class Tensor {
 public:
  enum class Access { kRead, kReadWrite };

  // Allocates dense row-major elements.
  Tensor(sheaf_dtype dtype, const Extents& shape, Buffer::Fill fill);
  // Borrows. Null `strides` are dense row-major.
  Tensor(void* data, sheaf_dtype dtype, const Extents& shape, const int64_t* strides, Access access);

  std::byte* data() const { return data_; }
  sheaf_dtype dtype() const { return dtype_; }
  int64_t element_bytes() const { return element_bytes_; }
  int rank() const { return shape_.size(); }
  int64_t size() const { return size_; }
  const Extents& shape() const { return shape_; }
  const Extents& strides() const { return strides_; }
  bool writable() const { return access_ == Access::kReadWrite; }

  // The addresses of the lowest and the highest element of a tensor that is not empty.
  uintptr_t lowest_address() const { return reinterpret_cast<uintptr_t>(data_) - bytes_below_; }
  uintptr_t highest_address() const { return reinterpret_cast<uintptr_t>(data_) + bytes_above_; }

 private:
  Tensor(sheaf_dtype dtype, const Extents& shape, const int64_t* strides, Access access);

  std::byte* data_ = nullptr;
  sheaf_dtype dtype_;
  Access access_;
  int64_t element_bytes_;
  int64_t size_;
  int64_t bytes_below_ = 0;
  int64_t bytes_above_ = 0;
  Extents shape_;
  Extents strides_;
  Buffer storage_;
};

}  // namespace sheaf
