#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "batch/walk.h"
#include "support/catch.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

// A tensor whose axes lie in a random order, with random gaps and directions.
class Scattered {
 public:
  Scattered(const sheaf_tensor* like, std::mt19937& random)
      : shape_(sheaf_tensor_shape(like), sheaf_tensor_shape(like) + sheaf_tensor_rank(like)),
        strides_(shape_.size()),
        bytes_(bytes_per_element(sheaf_tensor_dtype(like))) {
    Shape order(shape_.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::shuffle(order.begin(), order.begin() + random() % (order.size() + 1), random);
    int64_t span = 1;
    for (const int64_t axis : order) {
      span += random() % 4 == 0 ? 1 : 0;
      strides_[axis] = random() % 4 == 0 ? -span : span;
      first_ += strides_[axis] < 0 ? span * (shape_[axis] - 1) : 0;
      span *= shape_[axis];
    }
    memory_.resize(span * bytes_);
    handle = {&memory_[first_ * bytes_], sheaf_tensor_dtype(like), shape_, strides_};
  }

  void assign(const char* dense) {
    for (int64_t i = 0; i < handle.size(); ++i) std::memcpy(element(i), dense + i * bytes_, bytes_);
  }
  std::string bits() {
    std::string dense;
    for (int64_t i = 0; i < handle.size(); ++i) dense.append(element(i), bytes_);
    return dense;
  }

  TensorHandle handle;

 private:
  char* element(int64_t index) {
    int64_t offset = first_;
    for (size_t axis = shape_.size(); axis-- > 0; index /= shape_[axis])
      offset += index % shape_[axis] * strides_[axis];
    return &memory_[offset * bytes_];
  }

  Shape shape_, strides_;
  int64_t bytes_;
  int64_t first_ = 0;
  std::vector<char> memory_;
};

TEST_CASE("strides do not change the bits", "[batch]") {
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_F64, SHEAF_F16, SHEAF_BF16, SHEAF_C64, SHEAF_C128);
  std::mt19937 random(dtype);
  for (const Shape& shape :
       {Shape{2, 2}, {701, 3, 3}, {5, 1, 3, 4, 4}, {3, 37, 6, 6}, {2, 9, 20, 20}, {2, 50, 50}}) {
    const TensorHandle a = positive_tensor(dtype, shape);
    for (const Operation& operation : kMatrixOperations) {
      const Results want(operation, nullptr, a);
      for (int trial = 0; trial < 6; ++trial) {
        CAPTURE(operation.name, shape, trial);
        Scattered input(a, random);
        input.assign(a.data<char>());
        std::vector<Scattered> outputs;
        sheaf_tensor* handles[kMostOutputs] = {};
        for (int k = 0; k < kMostOutputs && want[k] != nullptr; ++k)
          handles[k] = outputs.emplace_back(want[k], random).handle;
        ok(operation.into(nullptr, input.handle, handles));
        std::string got;
        for (Scattered& output : outputs) got += output.bits();
        CHECK((got == want.bits()));
      }
    }
  }
}

TEST_CASE("up to 16x16 the size of the batch does not change the bits", "[batch]") {
  const int64_t n = GENERATE(2, 3, 5, 9, 16);
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_F64, SHEAF_F16, SHEAF_C64, SHEAF_C128);
  const TensorHandle a = positive_tensor(dtype, {70, n, n});
  for (const Operation& operation : kMatrixOperations) {
    const Results whole(operation, nullptr, a);
    for (const int64_t count : {1, 2, 9, 17, 33}) {
      CAPTURE(operation.name, dtype, n, count);
      const Results part(operation, nullptr, TensorHandle(a.data<void>(), dtype, {count, n, n}));
      ok(part.status());
      for (int k = 0; k < kMostOutputs; ++k) CHECK(bits_of(whole[k]).starts_with(bits_of(part[k])));
    }
  }
}

TEST_CASE("empty matrices have identities for complete factors, and a determinant of 1", "[batch]") {
  TensorHandle left, values, right;
  ok(sheaf_qr(nullptr, TensorHandle(SHEAF_F64, {2, 2, 0}), SHEAF_QR_COMPLETE, left.out(), right.out()));
  CHECK(left.values<double>() == std::vector<double>{1, 0, 0, 1, 1, 0, 0, 1});
  CHECK(right.shape() == Shape{2, 2, 0});
  ok(sheaf_qr_pivoted(nullptr, TensorHandle(SHEAF_F32, {0, 3}), 0, nullptr, nullptr, values.out()));
  CHECK(values.values<int64_t>() == Shape{0, 1, 2});
  ok(sheaf_svd(nullptr, TensorHandle(SHEAF_F32, {0, 2}), SHEAF_SVD_FULL, left.out(), values.out(),
               right.out()));
  CHECK(right.values<float>() == std::vector<float>{1, 0, 0, 1});
  ok(sheaf_slogdet(nullptr, TensorHandle(SHEAF_F32, {2, 0, 0}), 0, left.out(), right.out()));
  CHECK((left.values<float>() == std::vector<float>{1, 1} &&
         right.values<float>() == std::vector<float>{0, 0}));
  // Nothing to write, however long the batch.
  ok(sheaf_qr(nullptr, TensorHandle(SHEAF_F32, {int64_t{1} << 58, 0, 0}), 0, left.out(), right.out()));
  CHECK(left.size() == 0);
}

TEST_CASE("axes merge only where every operand allows it", "[batch]") {
  using batch::Walk;
  const Walk::Axis axes[] = {{2, {12, 100}, 12}, {1, {7, 7}, 7}, {3, {4, 8}, 4}, {4, {1, 2}, 1}};
  const Walk walk(axes);
  CHECK((walk.count() == 24 && walk.locate(0).run == 12));
  CHECK((walk.locate(17).offsets == Walk::Offsets{17, 110} && walk.locate(17).run == 7));
}

}  // namespace
}  // namespace sheaf::test
