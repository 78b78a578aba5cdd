// Owning C++ handles over the C ABI, for tests and benchmarks.
#pragma once

#include <sheaf/sheaf.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace sheaf::test {

using Shape = std::vector<int64_t>;

// Throws sheaf's message on a failure.
inline void ok(sheaf_status status) {
  if (status != SHEAF_OK) throw std::runtime_error(sheaf_last_error());
}

template <class T>
constexpr sheaf_dtype dtype_of() {
  static_assert(std::is_arithmetic_v<T>);
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? SHEAF_F32 : SHEAF_F64;
  return (std::is_signed_v<T> ? SHEAF_I8 : SHEAF_U8) + __builtin_ctz(sizeof(T));
}

class TensorHandle {
 public:
  TensorHandle() = default;
  // Zeros.
  TensorHandle(sheaf_dtype dtype, const Shape& shape) {
    ok(sheaf_tensor_create(dtype, static_cast<int32_t>(shape.size()), shape.data(), out()));
  }
  // A copy of `values`, in row-major order.
  template <class T>
  TensorHandle(const Shape& shape, const std::vector<T>& values) : TensorHandle(dtype_of<T>(), shape) {
    if (std::ssize(values) != size()) throw std::logic_error("the values do not fill the shape");
    std::copy(values.begin(), values.end(), data<T>());
  }
  // Borrows. Empty `strides` are dense row-major.
  TensorHandle(void* data, sheaf_dtype dtype, const Shape& shape, const Shape& strides = {}) {
    ok(sheaf_tensor_wrap(data, dtype, static_cast<int32_t>(shape.size()), shape.data(),
                         strides.empty() ? nullptr : strides.data(), out()));
  }
  TensorHandle(TensorHandle&& other) noexcept { std::swap(tensor_, other.tensor_); }
  TensorHandle& operator=(TensorHandle&& other) noexcept {
    std::swap(tensor_, other.tensor_);
    return *this;
  }
  ~TensorHandle() { sheaf_tensor_free(tensor_); }

  operator sheaf_tensor*() const { return tensor_; }

  // Frees the tensor, and gives the place for the result of an allocating call.
  sheaf_tensor** out() {
    sheaf_tensor_free(tensor_);
    tensor_ = nullptr;
    return &tensor_;
  }

  int64_t size() const { return sheaf_tensor_size(tensor_); }
  Shape shape() const {
    return {sheaf_tensor_shape(tensor_), sheaf_tensor_shape(tensor_) + sheaf_tensor_rank(tensor_)};
  }
  template <class T>
  T* data() const {
    return static_cast<T*>(sheaf_tensor_data(tensor_));
  }
  // For dense tensors.
  template <class T>
  std::vector<T> values() const {
    return {data<T>(), data<T>() + size()};
  }

 private:
  sheaf_tensor* tensor_ = nullptr;
};

class ContextHandle {
 public:
  explicit ContextHandle(int32_t threads = 0, int64_t lapack_threshold = -1) {
    sheaf_context* context = nullptr;
    ok(sheaf_context_create(&context));
    context_.reset(context);
    ok(sheaf_context_set_threads(context, threads));
    ok(sheaf_context_set_lapack_threshold(context, lapack_threshold));
  }

  operator sheaf_context*() const { return context_.get(); }

 private:
  std::unique_ptr<sheaf_context, void (*)(sheaf_context*)> context_{nullptr, sheaf_context_free};
};

}  // namespace sheaf::test
