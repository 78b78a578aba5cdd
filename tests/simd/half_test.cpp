#include "simd/half.h"

#include <cmath>
#include <vector>

#include "batch/copy.h"
#include "support/catch.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

constexpr int kPatterns = 1 << 16;

template <class Half>
struct Format {
  static constexpr bool kIsF16 = std::is_same_v<Half, Float16>;
  static constexpr sheaf_dtype kDtype = kIsF16 ? SHEAF_F16 : SHEAF_BF16;
  static constexpr int kFraction = kIsF16 ? 10 : 7;
  static constexpr int kBias = kIsF16 ? 15 : 127;
  static constexpr int kInfinity = (2 * kBias + 1) << kFraction;

  // From the definition. The pattern of infinity gives the power of two that follows the largest value.
  static double value(int bits) {
    const int exponent = (bits & 0x7fff) >> kFraction;
    const int significand = bits % (1 << kFraction) + (exponent > 0 ? 1 << kFraction : 0);
    return std::ldexp(bits >= 0x8000 ? -1.0 * significand : significand,
                      std::max(exponent, 1) - kBias - kFraction);
  }

  static batch::Copy copy(std::vector<Half>& halves, std::vector<float>& floats) {
    return {kDtype, SHEAF_F32, halves.data(), floats.data(), {{{1, 0}, {1, 0}, {std::ssize(halves), 1}}},
            nullptr};
  }
};

TEMPLATE_TEST_CASE("every half widens exactly and comes back", "[half]", Float16, BFloat16) {
  using F = Format<TestType>;
  for_each_simd_target([] {
    std::vector<TestType> halves(kPatterns);
    std::vector<TestType> back(kPatterns);
    std::vector<float> floats(kPatterns);
    for (int bits = 0; bits < kPatterns; ++bits) halves[bits] = static_cast<TestType>(bits);
    copy_to_dense(F::copy(halves, floats));
    copy_from_dense(F::copy(back, floats));
    int wrong = 0;
    for (int bits = 0; bits < kPatterns; ++bits) {
      const int magnitude = bits & 0x7fff;
      const double want = F::value(bits) * (magnitude == F::kInfinity ? INFINITY : 1);
      const bool right =
          magnitude > F::kInfinity
              ? std::isnan(floats[bits]) && std::isnan(widen(halves[bits])) && std::isnan(widen(back[bits]))
              : floats[bits] == want && widen(halves[bits]) == want && back[bits] == halves[bits];
      wrong += right ? 0 : 1;
    }
    CHECK(wrong == 0);
  });
}

TEMPLATE_TEST_CASE("every tie rounds to even, and its neighbours away from it", "[half]", Float16, BFloat16) {
  using F = Format<TestType>;
  std::vector<float> floats;
  std::vector<TestType> want;
  std::vector<TestType> from_doubles;
  for (int bits = 0; bits < kPatterns; ++bits) {
    if ((bits & 0x7fff) >= F::kInfinity) continue;
    const double tie = (F::value(bits) + F::value(bits + 1)) / 2;
    for (const int side : {0, 1, 2}) {  // towards zero, on the tie, away from zero
      const double towards = side == 0 ? 0 : side == 1 ? tie : tie * INFINITY;
      floats.push_back(std::nextafter(static_cast<float>(tie), static_cast<float>(towards)));
      from_doubles.push_back(narrow<TestType>(std::nextafter(tie, towards)));
      want.push_back(static_cast<TestType>(bits + (side == 1 ? bits % 2 : side / 2)));
    }
  }
  CHECK((from_doubles == want));
  for_each_simd_target([&] {
    std::vector<TestType> got(want.size());
    copy_from_dense(F::copy(got, floats));
    CHECK((got == want));
  });
}

}  // namespace
}  // namespace sheaf::test
