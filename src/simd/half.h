// Conversions between the 16-bit floats and the wider ones. They are free of branches, so loops over them
// vectorise. (Highway's own lose infinities on some targets and truncate BF16 in some versions.)
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/dtype.h"

namespace sheaf {

inline float widen(BFloat16 value) { return std::bit_cast<float>(static_cast<uint32_t>(value) << 16); }

inline float widen(Float16 value) {
  const auto bits = static_cast<uint32_t>(value);
  const uint32_t shifted = (bits & 0x7fffU) << 13;
  // Multiplying moves the exponent's bias from 15 to 127, and normalises a subnormal.
  const auto finite = std::bit_cast<uint32_t>(std::bit_cast<float>(shifted) * 0x1p112F);
  const uint32_t top_exponent = (bits & 0x7c00U) == 0x7c00U ? 0x7f800000U : 0;
  return std::bit_cast<float>((bits & 0x8000U) << 16 | finite | top_exponent);
}

// Rounds to nearest, ties to even.
template <class Half>
Half narrow(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const auto magnitude = static_cast<int32_t>(bits & 0x7fffffffU);
  const bool is_nan = magnitude > 0x7f800000;
  if constexpr (std::is_same_v<Half, BFloat16>) {
    return Half((is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1U)) >> 16);
  } else {
    // Adding 2^13 times the value's power of two makes the hardware round at the half's last place; the
    // sum's low bits then count those places. Subnormal halves share the last place of 2^-14.
    constexpr int32_t kSmallestNormal = (127 - 14) << 23;
    constexpr int32_t kOverflow = (127 + 16) << 23;
    const int32_t clamped = magnitude < kOverflow ? magnitude : kOverflow;
    const int32_t power = (clamped > kSmallestNormal ? clamped : kSmallestNormal) & 0x7f800000;
    const int32_t addend = power + (13 << 23);
    const int32_t places =
        std::bit_cast<int32_t>(std::bit_cast<float>(clamped) + std::bit_cast<float>(addend));
    const int32_t rounded = ((power - kSmallestNormal) >> 13) + (places - addend);
    return Half((bits >> 16 & 0x8000U) | rounded | (is_nan ? 0x200U : 0));
  }
}

// Rounding to an odd float first keeps the two roundings from adding up (Boldo and Melquiond, 2008).
template <class Half>
Half narrow(double value) {
  const auto nearest = static_cast<float>(value);
  const uint32_t truncated = std::bit_cast<uint32_t>(nearest) - (std::abs(nearest) > std::abs(value) ? 1 : 0);
  return narrow<Half>(std::bit_cast<float>(truncated | (nearest != value ? 1U : 0U)));
}

}  // namespace sheaf
