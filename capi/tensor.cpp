#include "handles.h"

using sheaf::Tensor;
using namespace sheaf::capi;

sheaf::Extents sheaf::capi::checked_shape(int32_t rank, const int64_t* shape) {
  if (rank < 0 || rank > SHEAF_MAX_RANK) {
    fail(rank < 0 ? SHEAF_ERROR_ARGUMENT : SHEAF_ERROR_TOO_LARGE, "rank: expected 0 to ", SHEAF_MAX_RANK,
         ", got ", rank);
  }
  if (rank > 0) required("shape", "an extent for each axis", shape);
  return {std::span(shape, rank)};
}

sheaf_status sheaf_tensor_create(sheaf_dtype dtype, int32_t rank, const int64_t* shape, sheaf_tensor** out) {
  return create(__func__, out,
                [&] { return new Tensor(dtype, checked_shape(rank, shape), sheaf::Buffer::Fill::kZeros); });
}

sheaf_status sheaf_tensor_wrap(void* data, sheaf_dtype dtype, int32_t rank, const int64_t* shape,
                               const int64_t* strides, sheaf_tensor** out) {
  return create(__func__, out, [&] {
    return new Tensor(data, dtype, checked_shape(rank, shape), strides, Tensor::Access::kReadWrite);
  });
}

sheaf_status sheaf_tensor_wrap_const(const void* data, sheaf_dtype dtype, int32_t rank, const int64_t* shape,
                                     const int64_t* strides, sheaf_tensor** out) {
  return create(__func__, out, [&] {
    return new Tensor(const_cast<void*>(data), dtype, checked_shape(rank, shape), strides,
                      Tensor::Access::kRead);
  });
}

void sheaf_tensor_free(sheaf_tensor* tensor) { delete unwrap(tensor); }

void* sheaf_tensor_data(const sheaf_tensor* tensor) { return tensor ? unwrap(tensor)->data() : nullptr; }

sheaf_dtype sheaf_tensor_dtype(const sheaf_tensor* tensor) { return tensor ? unwrap(tensor)->dtype() : 0; }

int32_t sheaf_tensor_rank(const sheaf_tensor* tensor) { return tensor ? unwrap(tensor)->rank() : 0; }

int64_t sheaf_tensor_size(const sheaf_tensor* tensor) { return tensor ? unwrap(tensor)->size() : 0; }

const int64_t* sheaf_tensor_shape(const sheaf_tensor* tensor) {
  return tensor ? unwrap(tensor)->shape().begin() : nullptr;
}

const int64_t* sheaf_tensor_strides(const sheaf_tensor* tensor) {
  return tensor ? unwrap(tensor)->strides().begin() : nullptr;
}
