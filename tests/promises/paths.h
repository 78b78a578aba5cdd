// Every way in which the library can compute a result.
#pragma once

#include <array>
#include <functional>

#include "core/dtype.h"
#include "oracle/tensors.h"
#include "support/contexts.h"
#include "support/simd_targets.h"

namespace sheaf::test {

using Sides = std::array<int64_t, 2>;
using PathBody = std::function<void(const sheaf_context*)>;

inline constexpr sheaf_dtype kElements[] = {SHEAF_F32, SHEAF_F64, SHEAF_C64, SHEAF_C128};
inline constexpr sheaf_dtype kElementsAndHalves[] = {SHEAF_F32,  SHEAF_F64, SHEAF_C64,
                                                     SHEAF_C128, SHEAF_F16, SHEAF_BF16};

// Lanes and the blocked kernels, on each SIMD target.
inline void for_each_own_path(const PathBody& body) {
  for_each_simd_target([&] {
    for (const Family family : {Family::kLanes, Family::kBlocked}) {
      INFO((family == Family::kLanes ? "in lanes" : "blocked"));
      body(context_for(family));
    }
  });
}

inline void for_each_path(const PathBody& body) {
  for_each_own_path(body);
  INFO("on LAPACK");
  body(context_for(Family::kLapack));
}

// Calls `body(dtype, m, n)`.
inline void for_each_case(const std::vector<Sides>& shapes,
                          const std::function<void(sheaf_dtype, int64_t, int64_t)>& body,
                          bool with_halves = false) {
  for (const sheaf_dtype dtype : kElementsAndHalves) {
    for (const Sides& sides : shapes) {
      if (Precision(dtype).rounding > 0 && (!with_halves || sides[0] * sides[1] > 25)) continue;
      INFO(dtype_name(dtype) << " " << sides[0] << "x" << sides[1]);
      body(dtype, sides[0], sides[1]);
    }
  }
}

// One matrix of each kind and a remainder, with a NaN and an infinity among them.
inline ExactStack hard_stack(sheaf_dtype dtype, int64_t m, int64_t n) {
  ExactStack stack = mixed_stack(dtype, kKinds, m, n);
  ExactStack bad = normal_stack(dtype, 2, m, n);
  bad[0].entries.back() = is_complex(dtype) ? Number(1, NAN) : NAN;
  bad[1].entries.front() = -INFINITY;
  stack.insert(stack.begin() + 3, bad.begin(), bad.end());
  return stack;
}

inline const std::vector<Sides> kSquares = {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}, {8, 8}, {9, 9}, {19, 19}};
inline const std::vector<Sides> kAnyShapes = {{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5},  {8, 8},  {18, 18},
                                              {5, 1}, {1, 5}, {3, 2}, {2, 3}, {11, 7}, {6, 14}, {33, 3}};

}  // namespace sheaf::test
