// Holds solutions to what sheaf.h promises. An input with fewer matrices than the results is repeated.
#pragma once

#include <optional>

#include "oracle/tensors.h"
#include "oracle/verdict.h"

namespace sheaf::test {

// A NULL `b` is the identity, and `x` the inverse.
Verdict judge_solve(const sheaf_tensor* a, const sheaf_tensor* b, const sheaf_tensor* x);

// The exact answers take long, so they serve any number of calls.
class LeastSquaresJudge {
 public:
  // A NULL `b` is the identity, and `x` the pseudo-inverse, which has no residual.
  LeastSquaresJudge(const sheaf_tensor* a, const sheaf_tensor* b, const sheaf_tensor* weights, double rtol,
                    uint32_t flags);

  Verdict operator()(const sheaf_tensor* x, const sheaf_tensor* residual, const sheaf_tensor* rank) const;

 private:
  // Its rows are weighted.
  struct System {
    ExactMatrix a, b;
    std::optional<ExactSvd> svd;            // if `a` is finite
    std::optional<ExactSvd> without_units;  // of the columns at unit length, where that decides the rank
  };

  void judge_rank(const System& system, int64_t rank, Verdict& verdict) const;
  void judge_solution(const System& system, int64_t rank, const ExactMatrix& x, const ExactMatrix* residual,
                      Verdict& verdict) const;

  Precision precision_;
  double rtol_;
  std::vector<System> systems_;
};

}  // namespace sheaf::test
