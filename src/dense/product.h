// How a matrix product is asked for, in either family.
#pragma once

namespace sheaf::dense {

// c = a b, c = -a b, c += a b or c -= a b.
enum class Update { kAssign, kAssignNegative, kAdd, kSubtract };

// Where the left factor is not zero. The zeros must be stored, but may be skipped.
enum class Triangle { kNone, kLower, kUpper };

struct LeftFactor {
  Triangle triangle = Triangle::kNone;
  bool is_conjugated = false;
};

constexpr LeftFactor kConjugated = {Triangle::kNone, true};

}  // namespace sheaf::dense
