#pragma once

#include "blocked/padded.h"

namespace sheaf::blocked {

// The upper bidiagonal B of A = Q B Pᵀ, and the factors tau of the reflectors in Q and P. Each has n entries.
template <class T>
struct Bidiagonalization {
  T* diagonal;
  T* superdiagonal;
  T* left_taus;
  T* right_taus;
};

// `a` is padded and not wide. It is left with Q's vectors in its columns from the diagonal down, and P's in
// its rows from the superdiagonal on.
template <class T>
void bidiagonalize(const Matrix<T>& a, const Bidiagonalization<T>& result, int threads);

}  // namespace sheaf::blocked
