// The definitions are Hyndman and Fan's, "Sample quantiles in statistical packages" (1996), and NumPy's four
// older ones. Each rank is rounded as NumPy rounds it, so that both choose the same elements.
#include "quantile/positions.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "quantile/tuning.h"

namespace sheaf::quantile {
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

}  // namespace

Position position_of(sheaf_method method, int64_t numbers, double q) {
  if (numbers == 0) return {0, 0, std::numeric_limits<double>::quiet_NaN()};
  const double rank = std::max(real_rank(method, static_cast<double>(numbers), q), 0.0);
  if (rank >= static_cast<double>(numbers - 1)) return {numbers - 1, numbers - 1, kAnyFraction};
  const auto lower = static_cast<int64_t>(rank);
  const double fraction = rank - static_cast<double>(lower);
  return fraction == 0 ? Position{lower, lower, kAnyFraction} : Position{lower, lower + 1, fraction};
}

Positions::Positions(const Definition& definition, int64_t counts, Scratch& scratch)
    : definition_(definition),
      slots_(static_cast<int64_t>(std::bit_floor(
          std::clamp<size_t>(kMostPositions / definition.q.size(), 1, std::bit_ceil<size_t>(counts))))),
      numbers_in_slot_(scratch.take<int64_t>(slots_)),
      positions_(scratch.take<Position>(slots_ * definition.q_count())) {
  std::fill_n(numbers_in_slot_, slots_, -1);
}

void Positions::fill(int64_t slot, int64_t numbers) {
  numbers_in_slot_[slot] = numbers;
  std::ranges::transform(definition_.q, positions_ + slot * definition_.q_count(),
                         [&](double q) { return position_of(definition_.method, numbers, q); });
}

}  // namespace sheaf::quantile
