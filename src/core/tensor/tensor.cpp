#include "core/tensor/tensor.h"

#include <algorithm>
#include <cstdlib>

#include "core/dtype.h"
#include "core/error.h"

namespace sheaf {
namespace {

// The extents beside a zero must fit too: they multiply to a stride, or to the size of a batch.
int64_t checked_size(const Extents& shape, int64_t element_bytes) {
  if (std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 0; })) {
    fail(SHEAF_ERROR_SHAPE, "shape: expected no negative extent, got ", shape);
  }
  int64_t bytes = element_bytes;
  int64_t size = 1;
  for (const int64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes)) {
      fail(SHEAF_ERROR_TOO_LARGE, "shape: expected under 2^63 bytes, got ", shape);
    }
    size *= extent;
  }
  return size;
}

Extents row_major_strides(const Extents& shape) {
  Extents strides = shape;
  int64_t stride = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

}  // namespace

Tensor::Tensor(sheaf_dtype dtype, const Extents& shape, const int64_t* strides, Access access)
    : dtype_(dtype),
      access_(access),
      element_bytes_(sheaf::element_bytes(dtype)),
      size_(checked_size(shape, element_bytes_)),
      shape_(shape),
      strides_(strides != nullptr ? Extents(std::span(strides, shape.size())) : row_major_strides(shape)) {
  if (size_ == 0) return;
  int64_t span = element_bytes_;
  for (int axis = 0; axis < rank(); ++axis) {
    const bool descends = strides_[axis] < 0;
    const int64_t bytes_per_stride = (shape_[axis] - 1) * (descends ? -element_bytes_ : element_bytes_);
    int64_t reach = 0;
    if (__builtin_mul_overflow(strides_[axis], bytes_per_stride, &reach) ||
        __builtin_add_overflow(span, reach, &span)) {
      fail(SHEAF_ERROR_TOO_LARGE, "strides: expected a span under 2^63 bytes, got ", strides_, " for shape ",
           shape_);
    }
    (descends ? bytes_below_ : bytes_above_) += reach;
  }
}

Tensor::Tensor(sheaf_dtype dtype, const Extents& shape, Buffer::Fill fill)
    : Tensor(dtype, shape, nullptr, Access::kReadWrite) {
  storage_ = Buffer(size_ * element_bytes_, fill);
  data_ = static_cast<std::byte*>(storage_.data());
}

Tensor::Tensor(void* data, sheaf_dtype dtype, const Extents& shape, const int64_t* strides, Access access)
    : Tensor(dtype, shape, strides, access) {
  data_ = static_cast<std::byte*>(data);
  if (size_ == 0) return;
  if (data == nullptr) fail(SHEAF_ERROR_ARGUMENT, "data: expected ", size_, " elements, got NULL");
  const int64_t alignment = sheaf::element_bytes(real_dtype(dtype));
  if (reinterpret_cast<uintptr_t>(data) % alignment != 0) {
    fail(SHEAF_ERROR_ARGUMENT, "data: expected an address aligned to ", alignment, " bytes, got ", data);
  }
}

}  // namespace sheaf
