#pragma once

#include <cmath>
#include <limits>

namespace sheaf::blocked {

// The reflector I - tau v vᵀ that maps (alpha, tail) to (beta, 0), with the signs of LAPACK's larfg. Here
// v = (head, tail) is not normalised, so the tail stays where it is.
template <class T>
struct Householder {
  // Below this, a sum of squares has lost digits to underflow. Beside entries near 1 it is nothing.
  static constexpr T kNegligible =
      std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon() / std::numeric_limits<T>::epsilon();

  T beta;
  T head = 0;
  T tau = 0;

  Householder(T alpha, T tail_squares) : beta(alpha) {
    const T squares = alpha * alpha + tail_squares;
    if (tail_squares == 0 || squares < kNegligible) return;
    beta = -std::copysign(std::sqrt(squares), alpha);
    head = alpha - beta;
    tau = -1 / (beta * head);
  }
};

}  // namespace sheaf::blocked
