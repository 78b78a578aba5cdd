#include "lapack/routines.h"

#define lapack_complex_float sheaf::Complex<float>
#define lapack_complex_double sheaf::Complex<double>
#include <lapacke.h>

#include <algorithm>
#include <cassert>
#include <limits>
#include <tuple>
#include <type_traits>

#include "core/dtype.h"
#include "core/error.h"
#include "core/memory/scratch.h"
#include "lapack/admission.h"

namespace sheaf::lapack {
namespace {

constexpr int64_t kLargestInteger = std::numeric_limits<int32_t>::max();

// The block size that LAPACK's ilaenv gives these factorisations.
constexpr int64_t kBlock = 32;

lapack_int narrow(int64_t value) { return static_cast<lapack_int>(value); }

// Workspace sizes are the documented formulas, because LAPACK's own queries round and wrap.
int64_t least_svd_work(int64_t m, int64_t n, Vectors vectors) {
  const int64_t linear = m + 10 * n;
  return vectors == Vectors::kNone ? linear : linear + 4 * std::min(n * n, kLargestInteger);
}

// The further, real workspace of the complex routines. A matrix that is twice as tall as wide is reduced to
// its R first.
int64_t real_svd_work(int64_t m, int64_t n, Vectors vectors) {
  if (vectors == Vectors::kNone) return 7 * n;
  const int64_t square = std::min(n * n, kLargestInteger);
  return std::max(5 * square + 7 * n, m < 2 * n ? 2 * std::min(m * n, kLargestInteger) + 2 * square + n : 0);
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

// Calls the routine for T, of those for the prefixes s, d, c and z. Returns whether info is 0.
template <class T, class Four, class... Arguments>
bool call(const Four& routines, Arguments... arguments) {
  const Admission admission;
  constexpr int kPrefix = std::is_class_v<T> ? 2 + sizeof(T) / 16 : sizeof(T) / 8;
  return std::get<kPrefix>(routines)(LAPACK_COL_MAJOR, arguments...) == 0;
}

#define SHEAF_FOUR(name)                                                                  \
  std::make_tuple(LAPACKE_s##name##_work, LAPACKE_d##name##_work, LAPACKE_c##name##_work, \
                  LAPACKE_z##name##_work)

// `solve` takes the arguments that gesdd and gesvd share, from m on.
template <class T, class R, class Solve>
bool svd(Vectors vectors, int64_t m, int64_t n, T* a, R* s, T* u, T* vh, const Solve& solve) {
  assert(m >= n);
  Scratch scratch;
  const Workspace<T> work(scratch, least_svd_work(m, n, vectors), n, m + n);
  const auto solve_with = [&](auto... real_work) {
    return solve(scratch, narrow(m), narrow(n), a, narrow(m), s, u, narrow(m), vh, narrow(n), work.data,
                 work.size, real_work...);
  };
  if constexpr (std::is_class_v<T>) {
    return solve_with(scratch.take<R>(real_svd_work(m, n, vectors)));
  } else {
    return solve_with();
  }
}

}  // namespace

void check_size(int64_t m, int64_t n) {
  if (std::max(m, n) > kLargestInteger) {
    fail(SHEAF_ERROR_TOO_LARGE, "a: expected matrices with sides of at most ", kLargestInteger, ", got ", m,
         " by ", n);
  }
}

void check_svd_size(sheaf_dtype dtype, int64_t m, int64_t n, Vectors vectors) {
  check_size(m, n);
  if (std::max(least_svd_work(m, n, vectors), is_complex(dtype) ? real_svd_work(m, n, vectors) : 0) >
      kLargestInteger) {
    fail(SHEAF_ERROR_TOO_LARGE, "a: expected matrices whose workspace fits LAPACK's 32-bit integers, got ", m,
         " by ", n);
  }
}

// Not getrf, which mishandles a subnormal pivot.
template <class T, class R>
void Routines<T, R>::getrf2(int64_t n, T* a, int64_t* pivots) {
  Scratch scratch;
  auto* from_one = scratch.take<lapack_int>(n);
  call<T>(SHEAF_FOUR(getrf2), narrow(n), narrow(n), a, narrow(n), from_one);
  for (int64_t j = 0; j < n; ++j)
    pivots[j] = std::clamp<int64_t>(from_one[j] - 1, j, n - 1);  // even after a NaN
}

// It computes n times its block size in 32 bits, which only a wide matrix could wrap.
template <class T, class R>
void Routines<T, R>::geqrf(int64_t m, int64_t n, T* a, T* tau) {
  assert(m >= n);
  Scratch scratch;
  const Workspace<T> work(scratch, n, n, n);
  call<T>(SHEAF_FOUR(geqrf), narrow(m), narrow(n), a, narrow(m), tau, work.data, work.size);
}

template <class T, class R>
bool Routines<T, R>::gesdd(Vectors vectors, int64_t m, int64_t n, T* a, R* s, T* u, T* vh) {
  return svd(vectors, m, n, a, s, u, vh, [&](Scratch& scratch, auto... shared) {
    return call<T>(SHEAF_FOUR(gesdd), static_cast<char>(vectors), shared..., scratch.take<lapack_int>(8 * n));
  });
}

template <class T, class R>
bool Routines<T, R>::gesvd(Vectors vectors, int64_t m, int64_t n, T* a, R* s, T* u, T* vh) {
  return svd(vectors, m, n, a, s, u, vh, [&](Scratch& /*scratch*/, auto... shared) {
    return call<T>(SHEAF_FOUR(gesvd), static_cast<char>(vectors), static_cast<char>(vectors), shared...);
  });
}

template struct Routines<float, float>;
template struct Routines<double, double>;
template struct Routines<Complex<float>, float>;
template struct Routines<Complex<double>, double>;

}  // namespace sheaf::lapack
