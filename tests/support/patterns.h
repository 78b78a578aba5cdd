// Orders of values that break naive selection and sampling.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace sheaf::test {

struct Pattern {
  std::string name;
  // Element i of n, given a number drawn evenly from [0, 1). Also in [0, 1), or NaN.
  double (*at)(int64_t i, int64_t n, double random);

  std::vector<double> values(int64_t n, std::mt19937_64& engine) const {
    std::vector<double> result(n);
    for (int64_t i = 0; i < n; ++i) result[i] = at(i, n, static_cast<double>(engine() >> 11) * 0x1p-53);
    return result;
  }
};

inline double ratio(int64_t a, int64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

inline std::vector<Pattern> patterns() {
  return {
      {"random", [](int64_t, int64_t, double random) { return random; }},
      {"sorted", [](int64_t i, int64_t n, double) { return ratio(i, n); }},
      {"reversed", [](int64_t i, int64_t n, double) { return ratio(n - 1 - i, n); }},
      {"constant", [](int64_t, int64_t, double) { return 0.25; }},
      {"two_valued", [](int64_t, int64_t, double random) { return random < 0.5 ? 0 : 0.75; }},
      {"ties", [](int64_t, int64_t, double random) { return std::floor(random * random * 12) / 12; }},
      {"organ_pipe", [](int64_t i, int64_t n, double) { return ratio(std::abs(2 * i - n), n + 1); }},
      // Selection samples 16 evenly spaced keys.
      {"periodic", [](int64_t i, int64_t n, double) { return ratio(i % (n / 16 + (n < 16)), n / 16 + 1); }},
      {"period_16", [](int64_t i, int64_t, double random) { return ratio(i % 16, 16) + random / 16; }},
      {"some_nan", [](int64_t, int64_t, double random) { return random < 0.9 ? random : NAN; }},
      {"mostly_nan", [](int64_t, int64_t, double random) { return random < 0.01 ? 100 * random : NAN; }},
  };
}

}  // namespace sheaf::test
