// The cheap overlap tests, against listing every byte of small random views.
#include "core/tensor/overlap.h"

#include <random>
#include <set>
#include <vector>

#include "support/catch.h"

namespace sheaf {
namespace {

alignas(8) std::byte memory[8192];

Tensor view(int64_t first, sheaf_dtype dtype, const std::vector<int64_t>& shape,
            const std::vector<int64_t>& strides) {
  return {memory + sizeof memory / 2 + first, dtype, Extents(shape), strides.data(), Tensor::Access::kRead};
}

// A dense view fills its range, in any order and direction of axes.
Tensor random_view(std::mt19937& random, bool dense) {
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  for (int64_t rank = between(0, 3), size = 1; std::ssize(shape) < rank;) {
    const int extent = between(1, 4);
    const int place = between(0, static_cast<int>(shape.size()));
    shape.insert(shape.begin() + place, extent);
    strides.insert(strides.begin() + place, dense ? size * (2 * between(0, 1) - 1) : between(-12, 12));
    size *= extent;
  }
  return between(0, 1) == 0 ? view(4 * between(-20, 20), SHEAF_F32, shape, strides)
                            : view(8 * between(-10, 10), SHEAF_F64, shape, strides);
}

std::set<const std::byte*> bytes_of(const Tensor& tensor) {
  std::set<const std::byte*> bytes;
  for (int64_t element = 0; element < tensor.size(); ++element) {
    int64_t offset = 0;
    for (int64_t axis = 0, rest = element; axis < tensor.rank(); rest /= tensor.shape()[axis++]) {
      offset += rest % tensor.shape()[axis] * tensor.strides()[axis];
    }
    for (int64_t i = 0; i < tensor.element_bytes(); ++i)
      bytes.insert(tensor.data() + offset * tensor.element_bytes() + i);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a reported overlap is real, and none between dense views is missed") {
  const bool dense = GENERATE(false, true);
  std::mt19937 random(1);
  int reported = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const Tensor a = random_view(random, dense);
    const Tensor b = random_view(random, dense);
    std::set<const std::byte*> bytes = bytes_of(a);
    std::set<const std::byte*> shared = bytes_of(b);
    const bool repeats = std::ssize(bytes) < a.size() * a.element_bytes();
    bytes.merge(shared);
    CAPTURE(dense, trial);
    REQUIRE((repeats || !visibly_overlaps_itself(a)));
    if (dense || visibly_overlap(a, b)) REQUIRE(visibly_overlap(a, b) == !shared.empty());
    reported += visibly_overlap(a, b) ? 1 : 0;
  }
  CHECK(reported > 500);
}

TEST_CASE("views that interleave are apart, and common mistakes are seen") {
  const Tensor field = view(0, SHEAF_F32, {10, 3}, {7, 1});
  CHECK_FALSE(visibly_overlap(field, view(12, SHEAF_F32, {10, 4}, {7, 1})));
  CHECK(visibly_overlap(field, view(8, SHEAF_F32, {10, 4}, {7, 1})));
  CHECK(visibly_overlap(field, view(0, SHEAF_F64, {2}, {-50})));
  CHECK_FALSE(visibly_overlap(field, view(0, SHEAF_F32, {0}, {1})));

  CHECK(visibly_overlaps_itself(view(0, SHEAF_F32, {2, 2}, {50, 0})));
  CHECK(visibly_overlaps_itself(view(0, SHEAF_F32, {3, 3}, {20, 10})));
  CHECK_FALSE(visibly_overlaps_itself(view(0, SHEAF_F32, {1, 2}, {0, 1})));
}

}  // namespace sheaf
