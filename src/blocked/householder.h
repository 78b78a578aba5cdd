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

  // A reflector does not depend on its column's scale, so a tiny column keeps its digits if it is first
  // multiplied by this power of two. It is 1 for any other.
  static T boost(T alpha, T tail_squares) {
    const bool is_tiny = alpha * alpha + tail_squares < kNegligible;
    return is_tiny ? std::ldexp(T{1}, std::numeric_limits<T>::max_exponent * 3 / 4) : 1;
  }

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
