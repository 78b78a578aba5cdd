#include <sheaf/dlpack.h>

#include <bit>

#include "core/dtype.h"
#include "handles.h"

using sheaf::fail;
using sheaf::Tensor;
using namespace sheaf::capi;

namespace {

DLDataType describe(sheaf_dtype dtype) {
  const DLDataTypeCode code = dtype == SHEAF_BF16        ? kDLBfloat
                              : sheaf::is_complex(dtype) ? kDLComplex
                              : sheaf::is_float(dtype)   ? kDLFloat
                              : dtype >= SHEAF_U8        ? kDLUInt
                                                         : kDLInt;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * sheaf::element_bytes(dtype)), 1};
}

sheaf_dtype matching_dtype(DLDataType wanted) {
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_C128; ++dtype) {
    const DLDataType known = describe(dtype);
    if (known.code == wanted.code && known.bits == wanted.bits && known.lanes == wanted.lanes) return dtype;
  }
  fail(SHEAF_ERROR_DTYPE, "source: expected one lane of a number type that sheaf has, got type code ",
       int{wanted.code}, ", ", int{wanted.bits}, " bits and ", wanted.lanes, " lanes");
}

Tensor* borrow(const DLTensor* pointer, Tensor::Access access) {
  const DLTensor& source = required("source", "a DLTensor", pointer);
  // As an integer, because the producer's DLPack may know more devices than ours.
  const auto device = std::bit_cast<int32_t>(source.device.device_type);
  if (device != kDLCPU && device != kDLCUDAHost && device != kDLROCMHost) {
    fail(SHEAF_ERROR_UNSUPPORTED, "source: expected host memory, got device type ", device);
  }
  void* first = source.data != nullptr ? static_cast<std::byte*>(source.data) + source.byte_offset : nullptr;
  return new Tensor(first, matching_dtype(source.dtype), checked_shape(source.ndim, source.shape),
                    source.strides, access);
}

}  // namespace

sheaf_status sheaf_tensor_wrap_dlpack(const DLTensor* source, sheaf_tensor** out) {
  return create(__func__, out, [&] { return borrow(source, Tensor::Access::kReadWrite); });
}

sheaf_status sheaf_tensor_wrap_dlpack_const(const DLTensor* source, sheaf_tensor** out) {
  return create(__func__, out, [&] { return borrow(source, Tensor::Access::kRead); });
}

sheaf_status sheaf_tensor_as_dlpack(const sheaf_tensor* tensor, DLTensor* out) {
  return guarded(__func__, [&] {
    const Tensor& described = input("tensor", tensor);
    required("out", "a DLTensor", out) = {.data = described.size() > 0 ? described.data() : nullptr,
                                          .device = {kDLCPU, 0},
                                          .ndim = described.rank(),
                                          .dtype = describe(described.dtype()),
                                          .shape = const_cast<int64_t*>(described.shape().begin()),
                                          .strides = const_cast<int64_t*>(described.strides().begin()),
                                          .byte_offset = 0};
  });
}
