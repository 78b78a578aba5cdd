// LAPACK for float and double, with workspaces and admission taken care of.
//
// Matrices are dense and column-major, with no empty side. Their entries must be finite, or an SVD may hang,
// and near 1 in scale, or norms may overflow.
#pragma once

#include <cstdint>

namespace sheaf::lapack {

enum class Vectors : char { kNone = 'N', kThin = 'S', kFull = 'A' };

// Each fails with SHEAF_ERROR_TOO_LARGE if a side or a workspace is past LAPACK's 32-bit integers. The
// routines check too; these are for refusing before anything is allocated.
void check_size(int64_t m, int64_t n);
void check_pivoted_qr_size(int64_t m, int64_t n);
void check_svd_size(int64_t m, int64_t n, Vectors vectors);

template <class T>
struct Routines {
  // PA = LU in place. Returns det P.
  static int getrf2(int64_t n, T* a);

  // A = QR in place, with min(m, n) factors in `tau`.
  static void geqrf(int64_t m, int64_t n, T* a, T* tau);
  // AP = QR likewise. Column j of AP is column perm[j] of A, from 0.
  static void geqp3(int64_t m, int64_t n, T* a, T* tau, int64_t* perm);
  // Replaces k reflectors by the first `columns` columns of Q.
  static void orgqr(int64_t m, int64_t columns, int64_t k, T* a, const T* tau);

  // A = U diag(s) Vᵀ by divide and conquer, or by QR iteration. They destroy `a`, and return whether they
  // converged.
  static bool gesdd(Vectors vectors, int64_t m, int64_t n, T* a, T* s, T* u, T* vt);
  static bool gesvd(Vectors vectors, int64_t m, int64_t n, T* a, T* s, T* u, T* vt);
};

}  // namespace sheaf::lapack
