// LAPACK for the four elements, with workspaces and admission taken care of.
//
// Matrices are dense and column-major, with no empty side, and not wide. Their entries must be finite, or an
// SVD may hang, and their squares in range, or norms may overflow.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>

#include "core/number.h"

namespace sheaf::lapack {

enum class Vectors : char { kNone = 'N', kThin = 'S', kFull = 'A' };

// Each fails with SHEAF_ERROR_TOO_LARGE if a side or a workspace is past LAPACK's 32-bit integers.
void check_size(int64_t m, int64_t n);
void check_svd_size(sheaf_dtype dtype, int64_t m, int64_t n, Vectors vectors);

// The sizes must have passed those checks. R is the real type of T.
template <class T, class R>
struct Routines {
  // PA = LU in place. Step j exchanged rows j and pivots[j].
  static void getrf2(int64_t n, T* a, int64_t* pivots);

  // A = QR in place, with n factors in `tau`.
  static void geqrf(int64_t m, int64_t n, T* a, T* tau);

  // A = U diag(s) Vᴴ by divide and conquer, or by QR iteration. They destroy `a`, and return whether they
  // converged.
  static bool gesdd(Vectors vectors, int64_t m, int64_t n, T* a, R* s, T* u, T* vh);
  static bool gesvd(Vectors vectors, int64_t m, int64_t n, T* a, R* s, T* u, T* vh);
};

}  // namespace sheaf::lapack
