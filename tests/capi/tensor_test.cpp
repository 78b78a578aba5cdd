// Tensors, contexts and statuses.
#include <sheaf/dlpack.h>

#include <thread>

#include "support/catch.h"
#include "support/handles.h"
#include "support/refusal.h"

namespace sheaf::test {
namespace {

Shape strides_of(const sheaf_tensor* tensor) {
  return {sheaf_tensor_strides(tensor), sheaf_tensor_strides(tensor) + sheaf_tensor_rank(tensor)};
}

std::string create(sheaf_dtype dtype, const Shape& shape) {
  TensorHandle tensor;
  return refusal(sheaf_tensor_create(dtype, static_cast<int32_t>(shape.size()), shape.data(), tensor.out()));
}

std::string wrap(void* data, int64_t extent, int64_t stride) {
  TensorHandle tensor;
  return refusal(sheaf_tensor_wrap(data, SHEAF_F64, 1, &extent, &stride, tensor.out()));
}

}  // namespace

TEST_CASE("a created tensor is dense, row-major and zero") {
  const TensorHandle tensor(SHEAF_I16, {2, 3, 4});
  CHECK(sheaf_tensor_dtype(tensor) == SHEAF_I16);
  CHECK(tensor.shape() == Shape{2, 3, 4});
  CHECK(strides_of(tensor) == Shape{12, 4, 1});
  CHECK(tensor.values<int16_t>() == std::vector<int16_t>(24));
  CHECK(TensorHandle(SHEAF_F32, {}).size() == 1);
}

TEST_CASE("wrapping borrows the data and copies the shape and strides") {
  double data[6] = {};
  Shape shape = {2, 3};
  Shape strides = {-3, 0};
  const TensorHandle tensor(data + 3, SHEAF_F64, shape, strides);
  shape[0] = strides[0] = 9;
  CHECK(tensor.data<double>() == data + 3);
  CHECK(tensor.shape() == Shape{2, 3});
  CHECK(strides_of(tensor) == Shape{-3, 0});
  CHECK(wrap(nullptr, 0, 1) == "accepted");
}

TEST_CASE("accessors and frees take NULL") {
  CHECK(sheaf_tensor_data(nullptr) == nullptr);
  CHECK(sheaf_tensor_dtype(nullptr) == 0);
  CHECK(sheaf_tensor_rank(nullptr) == 0);
  CHECK(sheaf_tensor_size(nullptr) == 0);
  CHECK(sheaf_tensor_shape(nullptr) == nullptr);
  CHECK(sheaf_tensor_strides(nullptr) == nullptr);
  sheaf_tensor_free(nullptr);
  sheaf_context_free(nullptr);
}

TEST_CASE("bad tensors are refused") {
  CHECK(create(15, {1}) ==
        "DTYPE sheaf_tensor_create: dtype: expected a value from SHEAF_F32 to SHEAF_C128, got 15");
  CHECK(create(SHEAF_F32, {2, -1}) ==
        "SHAPE sheaf_tensor_create: shape: expected no negative extent, got [2, -1]");
  CHECK(create(SHEAF_F32, Shape(33, 1)) == "TOO_LARGE sheaf_tensor_create: rank: expected 0 to 32, got 33");
  CHECK(create(SHEAF_U8, {0, 4294967296, 4294967296}) ==
        "TOO_LARGE sheaf_tensor_create: shape: expected under 2^63 bytes, got [0, 4294967296, 4294967296]");
  CHECK(create(SHEAF_U8, {INT64_MAX}) ==
        "MEMORY sheaf_tensor_create: could not allocate 9223372036854775807 bytes");

  double data[2];
  CHECK(wrap(nullptr, 2, 1) == "ARGUMENT sheaf_tensor_wrap: data: expected 2 elements, got NULL");
  CHECK(wrap(reinterpret_cast<char*>(data) + 4, 1, 1)
            .starts_with("ARGUMENT sheaf_tensor_wrap: data: expected an address aligned to 8 bytes, got 0x"));
  CHECK(wrap(data, 2, INT64_MIN) ==
        "TOO_LARGE sheaf_tensor_wrap: strides: expected a span under 2^63 bytes, got [-9223372036854775808] "
        "for shape [2]");

  auto* out = reinterpret_cast<sheaf_tensor*>(data);
  CHECK(refusal(sheaf_tensor_create(SHEAF_F32, -1, nullptr, &out)) ==
        "ARGUMENT sheaf_tensor_create: rank: expected 0 to 32, got -1");
  CHECK(out == nullptr);
  CHECK(refusal(sheaf_tensor_wrap_const(data, SHEAF_F64, 1, nullptr, nullptr, &out)) ==
        "ARGUMENT sheaf_tensor_wrap_const: shape: expected an extent for each axis, got NULL");
  CHECK(refusal(sheaf_tensor_create(SHEAF_F32, 0, nullptr, nullptr)) ==
        "ARGUMENT sheaf_tensor_create: out: expected a place for the handle, got NULL");
}

TEST_CASE("bad settings are refused") {
  const ContextHandle context;
  CHECK(refusal(sheaf_context_set_threads(context, -1)) ==
        "ARGUMENT sheaf_context_set_threads: threads: expected 0 or more, got -1");
  CHECK(refusal(sheaf_context_set_lapack_threshold(context, -2)) ==
        "ARGUMENT sheaf_context_set_lapack_threshold: order: expected -1 or more, got -2");
  CHECK(refusal(sheaf_context_set_progress(nullptr, nullptr, nullptr)) ==
        "ARGUMENT sheaf_context_set_progress: context: expected a context, got NULL");
  CHECK(refusal(sheaf_context_create(nullptr)) ==
        "ARGUMENT sheaf_context_create: out: expected a place for the handle, got NULL");
}

TEST_CASE("every status has a name") {
  CHECK(std::string(sheaf_status_name(SHEAF_OK)) == "SHEAF_OK");
  CHECK(std::string(sheaf_status_name(SHEAF_ERROR_INTERNAL)) == "SHEAF_ERROR_INTERNAL");
  CHECK(std::string(sheaf_status_name(-1)) == "an unknown status");
  CHECK(std::string(sheaf_status_name(SHEAF_ERROR_INTERNAL + 1)) == "an unknown status");
}

TEST_CASE("the last error belongs to its thread and outlasts a success") {
  sheaf_context_create(nullptr);
  const std::string mine = sheaf_last_error();
  std::string theirs_at_first = "unset";
  std::thread([&] {
    theirs_at_first = sheaf_last_error();
    create(0, {});
  }).join();
  CHECK(create(SHEAF_F32, {}) == "accepted");
  CHECK(theirs_at_first.empty());
  CHECK(sheaf_last_error() == mine);
}

TEST_CASE("a DLTensor is wrapped in place, or refused") {
  float data[8] = {};
  int64_t shape[] = {2, 3};
  int64_t strides[] = {1, 2};
  DLTensor source = {data, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, 2 * sizeof(float)};
  TensorHandle tensor;
  const auto attempt = [&] { return refusal(sheaf_tensor_wrap_dlpack(&source, tensor.out())); };

  REQUIRE(attempt() == "accepted");
  CHECK(tensor.data<float>() == data + 2);
  CHECK(strides_of(tensor) == Shape{3, 1});
  source.strides = strides;
  source.device.device_type = kDLCUDAHost;
  REQUIRE(attempt() == "accepted");
  CHECK(strides_of(tensor) == Shape{1, 2});

  source.data = nullptr;
  CHECK(attempt() == "ARGUMENT sheaf_tensor_wrap_dlpack: data: expected 6 elements, got NULL");
  for (const DLDataType dtype : {DLDataType{kDLFloat, 32, 4}, {kDLComplex, 32, 1}, {kDLInt, 4, 1}}) {
    source.dtype = dtype;
    CHECK(attempt().starts_with("DTYPE sheaf_tensor_wrap_dlpack: source: expected one lane of a number"));
  }
  source.device.device_type = kDLCUDA;
  CHECK(attempt() == "UNSUPPORTED sheaf_tensor_wrap_dlpack: source: expected host memory, got device type 2");
  CHECK(refusal(sheaf_tensor_wrap_dlpack_const(nullptr, tensor.out())) ==
        "ARGUMENT sheaf_tensor_wrap_dlpack_const: source: expected a DLTensor, got NULL");
}

TEST_CASE("every dtype survives the round trip through DLPack") {
  const uint8_t codes[] = {kDLFloat, kDLFloat, kDLFloat, kDLBfloat, kDLInt,  kDLInt,     kDLInt,
                           kDLInt,   kDLUInt,  kDLUInt,  kDLUInt,   kDLUInt, kDLComplex, kDLComplex};
  for (sheaf_dtype dtype = SHEAF_F32; dtype <= SHEAF_C128; ++dtype) {
    const TensorHandle original(dtype, {4, 5});
    DLTensor described;
    TensorHandle borrowed;
    ok(sheaf_tensor_as_dlpack(original, &described));
    ok(sheaf_tensor_wrap_dlpack_const(&described, borrowed.out()));
    CHECK(described.dtype.code == codes[dtype - SHEAF_F32]);
    CHECK(sheaf_tensor_dtype(borrowed) == dtype);
    CHECK(borrowed.data<void>() == original.data<void>());
    CHECK(borrowed.shape() == original.shape());
  }
}

TEST_CASE("an empty tensor goes through DLPack with NULL data") {
  float element = 0;
  const TensorHandle tensors[] = {{SHEAF_F32, {3, 0}}, {&element, SHEAF_F32, {3, 0}, {1, 1}}};
  for (const TensorHandle& empty : tensors) {
    DLTensor described;
    TensorHandle borrowed;
    ok(sheaf_tensor_as_dlpack(empty, &described));
    CHECK(described.data == nullptr);
    ok(sheaf_tensor_wrap_dlpack(&described, borrowed.out()));
    CHECK(borrowed.shape() == Shape{3, 0});
  }
}

}  // namespace sheaf::test
