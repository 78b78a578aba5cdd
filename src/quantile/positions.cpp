// The definitions are Hyndman and Fan's, "Sample quantiles in statistical packages" (1996), and NumPy's four
// older ones. Each rank is rounded as NumPy rounds it, so that both choose the same elements.
#include "quantile/positions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace sheaf::quantiles {
namespace {

// Hyndman and Fan's continuous types with alpha = beta.
double continuous_rank(double n, double q, double alpha) {
  return n * q + (alpha + q * (1 - alpha - alpha)) - 1;
}

// The rank, from 0, among n numbers. It may have a fraction, and may lie past either end.
double real_rank(sheaf_method method, double n, double q) {
  const double step = n * q - 1;
  const double linear = (n - 1) * q;
  switch (method) {  // clang-format off
    case SHEAF_METHOD_INVERTED_CDF:              return std::ceil(step);
    case SHEAF_METHOD_AVERAGED_INVERTED_CDF:     return std::ceil(step) + (std::ceil(step) == step ? 0.5 : 0);
    case SHEAF_METHOD_CLOSEST_OBSERVATION:       return std::nearbyint(n * q) - 1;
    case SHEAF_METHOD_INTERPOLATED_INVERTED_CDF: return step;
    case SHEAF_METHOD_HAZEN:                     return continuous_rank(n, q, 0.5);
    case SHEAF_METHOD_WEIBULL:                   return continuous_rank(n, q, 0);
    case SHEAF_METHOD_MEDIAN_UNBIASED:           return continuous_rank(n, q, 1.0 / 3);
    case SHEAF_METHOD_NORMAL_UNBIASED:           return continuous_rank(n, q, 3.0 / 8);
    case SHEAF_METHOD_LOWER:                     return std::floor(linear);
    case SHEAF_METHOD_HIGHER:                    return std::ceil(linear);
    case SHEAF_METHOD_NEAREST:                   return std::nearbyint(linear);
    case SHEAF_METHOD_MIDPOINT:                  return (std::floor(linear) + std::ceil(linear)) / 2;
    default:                                     return linear;
  }  // clang-format on
}

Position position_of(sheaf_method method, int64_t numbers, double q) {
  if (numbers == 0) return {0, 0, std::numeric_limits<double>::quiet_NaN()};
  const double rank = std::max(real_rank(method, static_cast<double>(numbers), q), 0.0);
  if (rank >= static_cast<double>(numbers - 1)) return {numbers - 1, numbers - 1, kAnyFraction};
  const auto lower = static_cast<int64_t>(rank);
  const double fraction = rank - static_cast<double>(lower);
  return fraction == 0 ? Position{lower, lower, kAnyFraction} : Position{lower, lower + 1, fraction};
}

}  // namespace

bool picks_an_element(sheaf_method method) {
  return method == SHEAF_METHOD_INVERTED_CDF || method == SHEAF_METHOD_CLOSEST_OBSERVATION ||
         method == SHEAF_METHOD_LOWER || method == SHEAF_METHOD_HIGHER || method == SHEAF_METHOD_NEAREST;
}

Positions::Positions(std::span<const double> q, sheaf_method method, bool skip_nan, int64_t length,
                     Scratch& scratch)
    : q_(q),
      method_(method),
      skip_nan_(skip_nan),
      length_(length),
      slots_(
          static_cast<int64_t>(std::bit_floor(std::clamp<size_t>(kMostPositions / q.size(), 1, kMostSlots)))),
      positions_(scratch.take<Position>(slots_ * std::ssize(q))) {
  std::fill_n(nans_in_slot_, slots_, -1);
}

void Positions::fill(int64_t slot, int64_t nans) {
  nans_in_slot_[slot] = nans;
  std::transform(q_.begin(), q_.end(), positions_ + slot * std::ssize(q_),
                 [&](double q) { return position_of(method_, numbers(nans), q); });
}

}  // namespace sheaf::quantiles
