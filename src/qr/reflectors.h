// A product Q of Householder reflectors, held a strip at a time in the compact WY form I - V T Vᵀ (Schreiber
// and Van Loan, 1989), so that applying it is three matrix products a strip.
#pragma once

#include <cstdint>

#include "blocked/padded.h"
#include "blocked/strips.h"

namespace sheaf::blocked {

// Powers of two: `down` multiplies a matrix on its way in, and `up` the triangular factor on its way out.
template <class T>
struct Rescale {
  T down = 1, up = 1;
};

template <class T>
class Reflectors {
 public:
  // Room for `count` reflectors of length `rows`, which is no less. `factor` or `adopt` sets them.
  Reflectors(Scratch& scratch, int64_t rows, int64_t count, int threads);

  // A = QR, for `a` with min(rows, columns) = count. `r` has `count` rows, and gets its zeros too.
  void factor(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& r);

  // Takes the vectors from the columns of `lower`, on and below its diagonal.
  void adopt(const Input<T>& lower, const T* taus);

  // result = Q X, where X is the identity with its top left corner replaced by `corner`, if there is one.
  void multiply(const Input<T>& corner, const Matrix<T>& result) const;

 private:
  enum class Side { kQ, kQTransposed };

  Matrix<T> vectors(int64_t strip) const;
  Matrix<T> triangle(int64_t strip) const;
  Matrix<T> workspace(int64_t strip) const;

  void apply(int64_t strip, Side side, const Matrix<T>& c, int64_t nonzero_rows, const Matrix<T>& work) const;
  Matrix<T> join_panel(int64_t strip, int64_t first, const T* taus, int64_t columns);
  void factor_strip(int64_t strip, T up, const Matrix<T>& r);
  void reflect_remainder(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& r) const;

  int64_t rows_, count_;
  int threads_;
  Strips<T> strips_;  // each has `rows_` rows of A or V, then a square for Tᵀ and two of workspace
};

}  // namespace sheaf::blocked
