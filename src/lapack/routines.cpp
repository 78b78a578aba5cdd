#include "lapack/routines.h"

#include <lapacke.h>

#include <algorithm>
#include <limits>
#include <type_traits>

#include "core/error.h"
#include "core/memory/scratch.h"
#include "lapack/admission.h"

namespace sheaf::lapack {
namespace {

constexpr int64_t kLargestInteger = std::numeric_limits<int32_t>::max();

// The block size that LAPACK's ilaenv gives these factorisations.
constexpr int64_t kBlock = 32;

lapack_int narrow(int64_t value) { return static_cast<lapack_int>(value); }

void check_work(int64_t m, int64_t n, int64_t elements) {
  if (elements > kLargestInteger) {
    fail(SHEAF_ERROR_TOO_LARGE, "a: expected matrices whose workspace fits LAPACK's 32-bit integers, got ", m,
         " by ", n);
  }
}

// Workspace sizes are the documented formulas, because LAPACK's own queries round and wrap.
int64_t least_geqp3_work(int64_t n) { return 3 * n + 1; }

int64_t least_svd_work(int64_t m, int64_t n, Vectors vectors) {
  const int64_t k = std::min(m, n);
  const int64_t linear = std::max(m, n) + 10 * k;
  return vectors == Vectors::kNone ? linear : linear + 4 * std::min(k * k, kLargestInteger);
}

// The least workspace, and as much room for blocking as LAPACK can count.
template <class T>
struct Workspace {
  Workspace(Scratch& scratch, int64_t least, int64_t reflectors, int64_t length)
      : size(narrow(std::min(least + std::min(reflectors, kBlock) * length, kLargestInteger))),
        data(scratch.take<T>(size)) {}

  lapack_int size;
  T* data;
};

// Calls the routine for T. Returns whether info is 0.
template <class T, class ForFloat, class ForDouble, class... Arguments>
bool call(ForFloat for_float, ForDouble for_double, Arguments... arguments) {
  const Admission admission;
  if constexpr (std::is_same_v<T, float>) {
    return for_float(LAPACK_COL_MAJOR, arguments...) == 0;
  } else {
    return for_double(LAPACK_COL_MAJOR, arguments...) == 0;
  }
}

lapack_int rows_of_vt(Vectors vectors, int64_t m, int64_t n) {
  return narrow(vectors == Vectors::kFull ? n : std::min(m, n));
}

}  // namespace

void check_size(int64_t m, int64_t n) {
  if (std::max(m, n) > kLargestInteger) {
    fail(SHEAF_ERROR_TOO_LARGE, "a: expected matrices with sides of at most ", kLargestInteger, ", got ", m,
         " by ", n);
  }
}

void check_pivoted_qr_size(int64_t m, int64_t n) {
  check_size(m, n);
  check_work(m, n, least_geqp3_work(n));
}

void check_svd_size(int64_t m, int64_t n, Vectors vectors) {
  check_size(m, n);
  check_work(m, n, least_svd_work(m, n, vectors));
}

// Not getrf, which mishandles a subnormal pivot.
template <class T>
int Routines<T>::getrf2(int64_t n, T* a) {
  check_size(n, n);
  Scratch scratch;
  auto* pivots = scratch.take<lapack_int>(n);
  call<T>(LAPACKE_sgetrf2_work, LAPACKE_dgetrf2_work, narrow(n), narrow(n), a, narrow(n), pivots);
  int sign = 1;
  for (int64_t i = 0; i < n; ++i) sign = pivots[i] == i + 1 ? sign : -sign;
  return sign;
}

template <class T>
void Routines<T>::geqrf(int64_t m, int64_t n, T* a, T* tau) {
  check_size(m, n);
  Scratch scratch;
  const Workspace<T> work(scratch, n, std::min(m, n), n);
  call<T>(LAPACKE_sgeqrf_work, LAPACKE_dgeqrf_work, narrow(m), narrow(n), a, narrow(m), tau, work.data,
          work.size);
}

template <class T>
void Routines<T>::geqp3(int64_t m, int64_t n, T* a, T* tau, int64_t* perm) {
  check_pivoted_qr_size(m, n);
  Scratch scratch;
  const Workspace<T> work(scratch, least_geqp3_work(n), std::min(m, n), n + 1);
  auto* pivots = scratch.take<lapack_int>(n);
  std::fill_n(pivots, n, 0);  // every column is free to move
  call<T>(LAPACKE_sgeqp3_work, LAPACKE_dgeqp3_work, narrow(m), narrow(n), a, narrow(m), pivots, tau,
          work.data, work.size);
  for (int64_t j = 0; j < n; ++j) perm[j] = pivots[j] - 1;
}

template <class T>
void Routines<T>::orgqr(int64_t m, int64_t columns, int64_t k, T* a, const T* tau) {
  check_size(m, columns);
  Scratch scratch;
  const Workspace<T> work(scratch, columns, k, columns);
  call<T>(LAPACKE_sorgqr_work, LAPACKE_dorgqr_work, narrow(m), narrow(columns), narrow(k), a, narrow(m), tau,
          work.data, work.size);
}

template <class T>
bool Routines<T>::gesdd(Vectors vectors, int64_t m, int64_t n, T* a, T* s, T* u, T* vt) {
  check_svd_size(m, n, vectors);
  Scratch scratch;
  const Workspace<T> work(scratch, least_svd_work(m, n, vectors), std::min(m, n), m + n);
  return call<T>(LAPACKE_sgesdd_work, LAPACKE_dgesdd_work, static_cast<char>(vectors), narrow(m), narrow(n),
                 a, narrow(m), s, u, narrow(m), vt, rows_of_vt(vectors, m, n), work.data, work.size,
                 scratch.take<lapack_int>(8 * std::min(m, n)));
}

template <class T>
bool Routines<T>::gesvd(Vectors vectors, int64_t m, int64_t n, T* a, T* s, T* u, T* vt) {
  check_svd_size(m, n, vectors);
  Scratch scratch;
  const Workspace<T> work(scratch, least_svd_work(m, n, vectors), std::min(m, n), m + n);
  const auto job = static_cast<char>(vectors);
  return call<T>(LAPACKE_sgesvd_work, LAPACKE_dgesvd_work, job, job, narrow(m), narrow(n), a, narrow(m), s, u,
                 narrow(m), vt, rows_of_vt(vectors, m, n), work.data, work.size);
}

template struct Routines<float>;
template struct Routines<double>;

}  // namespace sheaf::lapack
