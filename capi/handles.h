// A handle is the address of the core object that it stands for.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>

#include "core/context.h"
#include "core/error.h"
#include "core/tensor/extents.h"
#include "core/tensor/tensor.h"
#include "status.h"

namespace sheaf::capi {

inline const Tensor* unwrap(const sheaf_tensor* handle) { return reinterpret_cast<const Tensor*>(handle); }
inline Context* unwrap(sheaf_context* handle) { return reinterpret_cast<Context*>(handle); }
inline sheaf_tensor* wrap(Tensor* tensor) { return reinterpret_cast<sheaf_tensor*>(tensor); }
inline sheaf_context* wrap(Context* context) { return reinterpret_cast<sheaf_context*>(context); }

template <class T>
T& required(const char* name, const char* expected, T* pointer) {
  if (pointer == nullptr) fail(SHEAF_ERROR_ARGUMENT, name, ": expected ", expected, ", got NULL");
  return *pointer;
}

inline const Tensor& input(const char* name, const sheaf_tensor* handle) {
  return required(name, "a tensor", unwrap(handle));
}

inline const Context& settings(const sheaf_context* handle) {
  static constexpr Context kDefaults;
  return handle != nullptr ? *reinterpret_cast<const Context*>(handle) : kDefaults;
}

// Sets `*out` to a handle for the object that `make` allocates, or to NULL.
template <class Handle, class Make>
sheaf_status create(const char* function, Handle** out, const Make& make) noexcept {
  if (out != nullptr) *out = nullptr;
  return guarded(function, [&] {
    Handle*& place = required("out", "a place for the handle", out);
    place = wrap(make());
  });
}

Extents checked_shape(int32_t rank, const int64_t* shape);

}  // namespace sheaf::capi
