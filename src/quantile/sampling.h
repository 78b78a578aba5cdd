#pragma once

#include <cmath>
#include <cstdint>

namespace sheaf::quantile {

// The rank of quantile q in a sample of n is binomial. The constant term covers its long tail near 0 and 1.
inline double rank_deviation(double n, double q) { return std::sqrt(n * q * (1 - q)) + 1; }

// A one-to-one mixing of the bits, for seeds that would otherwise lie close together, and for checksums.
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits + 1) * 0x9e3779b97f4a7c15U;  // 2^64 over the golden ratio
  return bits ^ bits >> 29;
}

// Chooses samples. It sways only the time of a selection, never the result.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // From 0 to `bound` - 1, by the high bits of Knuth's linear congruential generator for MMIX.
  int64_t below(int64_t bound) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int64_t>(static_cast<__uint128_t>(state_) * static_cast<uint64_t>(bound) >> 64);
  }

 private:
  uint64_t state_;
};

}  // namespace sheaf::quantile
