#include <algorithm>
#include <numeric>
#include <random>

#include "batch/walk.h"
#include "support/catch.h"
#include "support/operations.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

// A tensor whose axes lie in a random order, with random gaps and directions.
class Scattered {
 public:
  Scattered(const sheaf_tensor* like, std::mt19937& random)
      : shape_(sheaf_tensor_shape(like), sheaf_tensor_shape(like) + sheaf_tensor_rank(like)),
        strides_(shape_.size()) {
    const int64_t bytes = bytes_per_element(sheaf_tensor_dtype(like));
    int64_t first = 0;
    Shape order(shape_.size());
    std::iota(order.rbegin(), order.rend(), 0);
    std::shuffle(order.begin(), order.begin() + random() % (order.size() + 1), random);
    int64_t span = 1;
    for (const int64_t axis : order) {
      span += random() % 4 == 0 ? 1 : 0;
      strides_[axis] = random() % 4 == 0 ? -span : span;
      first += strides_[axis] < 0 ? span * (shape_[axis] - 1) : 0;
      span *= shape_[axis];
    }
    memory_.resize(span * bytes);
    handle = {&memory_[first * bytes], sheaf_tensor_dtype(like), shape_, strides_};
  }

  TensorHandle handle;

 private:
  Shape shape_, strides_;
  std::vector<char> memory_;
};

TEST_CASE("strides do not change the bits", "[batch]") {
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_F64, SHEAF_F16, SHEAF_BF16, SHEAF_C64, SHEAF_C128);
  std::mt19937 random(dtype);
  for (const Shape& shape : {Shape{2, 2},
                             {701, 3, 3},
                             {5, 1, 3, 4, 4},
                             {3, 37, 6, 6},
                             {2, 9, 20, 20},
                             {35, 34, 34},
                             {2, 50, 50}}) {
    const TensorHandle a = positive_tensor(dtype, shape);
    for (const Operation& operation : kMatrixOperations) {
      const Results want(operation, nullptr, a);
      for (int trial = 0; trial < 6; ++trial) {
        CAPTURE(operation.name, shape, trial);
        Scattered input(a, random);
        copy_elements(a, input.handle);
        std::vector<Scattered> outputs;
        sheaf_tensor* handles[kMostOutputs] = {};
        for (int k = 0; k < kMostOutputs && want[k] != nullptr; ++k)
          handles[k] = outputs.emplace_back(want[k], random).handle;
        ok(operation.into(nullptr, input.handle, handles));
        std::string got;
        for (const Scattered& output : outputs) got += bits_of(output.handle);
        CHECK((got == want.bits()));
      }
    }
  }
}

struct Layout {
  const char* name;
  Shape batch, steps;  // in matrices, or in entries if the batch is innermost
  bool is_innermost = false;
};

std::vector<Layout> awkward_layouts() {
  Shape doubling(16);
  for (size_t axis = 0; axis < doubling.size(); ++axis) doubling[axis] = int64_t{1} << axis;
  return {{"short inner axis", {700, 2}, {3, 1}},
          {"several short axes", {41, 3, 2, 5}, {72, 18, 6, 1}},
          {"an inner axis just short of a table", {5, 127}, {128, 1}},
          {"a long axis over a short one, backwards", {300, 3}, {-4, 1}},
          {"16 reversed axes", Shape(16, 2), doubling},
          {"reversed axes, of which the densest splits", {12, 5, 9}, {1, 12, 60}},
          {"reversed axes, of which the second splits", {2, 16, 3, 7}, {1, 2, 32, 96}},
          {"reversed axes that do not split", {3, 7, 33}, {1, 3, 21}},
          {"batch innermost", {1003}, {1}, true},
          {"two axes innermost, with gaps", {9, 37}, {40, 1}, true},
          {"broadcast outside", {7, 45}, {0, 1}},
          {"broadcast inside", {45, 7}, {1, 0}}};
}

TEST_CASE("awkward layouts give the bits of dense data", "[batch]") {
  const sheaf_dtype dtype = GENERATE(SHEAF_F32, SHEAF_BF16, SHEAF_C128);
  const int64_t n = GENERATE(3, 5);
  const int64_t bytes = bytes_per_element(dtype);
  for (const Layout& layout : awkward_layouts()) {
    const bool is_huge = layout.batch.size() == 16;
    if (is_huge && (n > 3 || dtype != SHEAF_F32)) continue;
    Shape shape = layout.batch;
    Shape strides = layout.steps;
    int64_t span = 1;
    int64_t first = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      span += std::abs(strides[axis]) * (shape[axis] - 1);
      strides[axis] *= layout.is_innermost ? 1 : n * n;
      first -= std::min<int64_t>(strides[axis], 0) * (shape[axis] - 1);
    }
    shape.insert(shape.end(), {n, n});
    strides.insert(strides.end(), {layout.is_innermost ? n * span : n, layout.is_innermost ? span : 1});
    const TensorHandle memory = positive_tensor(dtype, {span * n * n});
    const TensorHandle view(memory.data<char>() + first * bytes, dtype, shape, strides);
    std::string elements = bits_of(view);
    const TensorHandle dense(elements.data(), dtype, shape);
    for_each_simd_target([&] {
      for (const Operation& operation : kMatrixOperations) {
        // A matrix that is shared need not give the bits of its copies.
        if (operation.into == kSolve.into && std::ranges::count(layout.steps, 0) > 0) continue;
        if (is_huge && operation.into != kDet.into && operation.into != kInverse.into) continue;
        CAPTURE(layout.name, operation.name, dtype, n);
        CHECK(
            (Results(operation, ContextHandle(3), view).bits() == Results(operation, nullptr, dense).bits()));
      }
    });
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
