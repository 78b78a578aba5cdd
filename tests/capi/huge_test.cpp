// More than 2^31 elements. Most are zeros that the kernel never backs with memory. Run with "[huge]".
#include <numeric>

#include "support/catch.h"
#include "support/handles.h"

namespace sheaf::test {

constexpr int64_t kHuge = (int64_t{1} << 31) + (1 << 12);

TEST_CASE("the end of a huge batch gets its own results", "[.][huge]") {
  constexpr int64_t kCount = kHuge / 16;
  const TensorHandle a(SHEAF_F32, {kCount, 4, 4});
  for (int i = 0; i < 4; ++i) a.data<float>()[kHuge - 16 + 5 * i] = static_cast<float>(i + 1);
  const auto check_last = [](const TensorHandle& result, int64_t from_end, float expected) {
    CHECK(result.data<float>()[result.size() - from_end] == Approx(expected));
    CHECK(result.data<float>()[result.size() / 2] == 0);
  };

  TensorHandle out;
  ok(sheaf_det(nullptr, a, 0, out.out()));
  check_last(out, 1, 24);
  ok(sheaf_svd(nullptr, a, 0, nullptr, out.out(), nullptr));
  check_last(out, 4, 4);
  ok(sheaf_qr(nullptr, a, SHEAF_QR_POSITIVE, nullptr, out.out()));
  check_last(out, 6, 3);
  const double top = 1;
  const int32_t axes[] = {1, 2};
  ok(sheaf_quantile(nullptr, a, &top, 1, axes, 2, SHEAF_METHOD_LINEAR, 0, out.out()));
  check_last(out, 1, 4);
}

TEMPLATE_TEST_CASE("ranks past 2^31 in one slice", "[.][huge]", float, uint8_t, int16_t) {
  const TensorHandle x(dtype_of<TestType>(), {kHuge});
  std::iota(x.data<TestType>() + kHuge - 100, x.data<TestType>() + kHuge, 1);
  const double q[] = {0.5, static_cast<double>(kHuge - 61) / static_cast<double>(kHuge - 1), 1};
  const TensorHandle out(dtype_of<TestType>(), {3});
  ok(sheaf_quantile_into(nullptr, x, q, 3, nullptr, SHEAF_ALL_AXES, SHEAF_METHOD_NEAREST, 0, out));
  CHECK(out.values<TestType>() == std::vector<TestType>{0, 40, 100});
}

}  // namespace sheaf::test
