#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "oracle/exact.h"

namespace sheaf::test {

// The promise that a call came nearest to breaking, or broke by the most.
class Verdict {
 public:
  // Names the matrix that the next checks concern.
  void turn_to(size_t index) { index_ = index; }

  void within(Exact error, Exact bound, const char* promise) {
    const Exact share = error == 0 ? 0 : std::isnan(error / bound) ? INFINITY : error / bound;
    if (!(share > share_)) return;
    share_ = share;
    promise_ = "matrix " + std::to_string(index_) + ": " + promise;
  }
  void require(bool holds, const char* promise) { within(holds ? 0 : INFINITY, 1, promise); }

  // The worst error as a share of its bound.
  double share() const { return static_cast<double>(share_); }
  // Empty if every promise was kept.
  std::string broken() const {
    return share_ <= 1 ? "" : promise_ + ", at " + std::to_string(share()) + " times the bound";
  }

 private:
  size_t index_ = 0;
  Exact share_ = 0;
  std::string promise_;
};

}  // namespace sheaf::test
