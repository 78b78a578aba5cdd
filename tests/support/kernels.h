// Runs the one-matrix-at-a-time kernels directly, so that they are tested on shapes that lanes would take
// too.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "det/job.h"
#include "qr/job.h"
#include "support/dense.h"
#include "svd/job.h"

namespace sheaf::test {

struct Options {
  bool lapack = false;
  int threads = 1;
  bool column_major = false;  // for the input and the results
  bool full = false;
  bool left = true, right = true;  // Q or U, and R or V
  bool pivoted = false;
  bool positive = false;
  SvdSigns::Rule signs = SvdSigns::Rule::kAny;

  Context context() const { return {.lapack_threshold = lapack ? 0 : Context::kFastestKernel}; }
};

template <class T>
struct Qr {
  Dense<T> q, r;
  std::vector<int64_t> perm;
};

template <class T>
Qr<T> run_qr(const Dense<T>& matrix, const Options& options = {}) {
  const Dense<T> a = matrix.in_order(options.column_major);
  const int64_t inner = options.full ? a.rows : std::min(a.rows, a.columns);
  Qr<T> result{{a.rows, options.left ? inner : 0, options.column_major},
               {options.right ? inner : 0, a.columns, options.column_major},
               std::vector<int64_t>(a.columns, -1)};
  const Stack<int64_t> perm{options.pivoted ? result.perm.data() : nullptr, 0, a.columns, 1, true};
  qr_by_matrix<T>(options.context(), {{1, a.rows, a.columns}, result.q.columns, options.pivoted})
      .run({1, a.in(), result.q.out(), result.r.out(), perm, options.pivoted, options.positive,
            options.threads});
  return result;
}

template <class T>
struct Det {
  T det, sign, logabsdet;
};

template <class T>
Det<T> run_det(const Dense<T>& matrix, const Options& options = {}, bool flush_singular = false) {
  const Dense<T> a = matrix.in_order(options.column_major);
  const auto out = [](T& value) { return Stack<T>{&value, 0, 1, 1, true}; };
  Det<T> result{};
  det_by_matrix<T>(options.context(), {1, a.rows, a.columns})
      .run({1, a.in(), out(result.det), out(result.sign), out(result.logabsdet), flush_singular,
            options.threads});
  return result;
}

template <class T>
struct Svd {
  Dense<T> u, s, v;
};

template <class T>
Svd<T> run_svd(const Dense<T>& matrix, const Options& options = {},
               void (*kernel)(const SvdJob<T>&) = nullptr) {
  const Dense<T> a = matrix.in_order(options.column_major);
  const int64_t n = a.columns;
  Svd<T> result{{options.left ? a.rows : 0, options.full ? a.rows : n, options.column_major},
                {n, 1},
                {options.right ? n : 0, n, options.column_major}};
  const SvdProblem problem{{1, a.rows, n}, options.left || options.right, options.full};
  if (kernel == nullptr) kernel = svd_by_matrix<T>(options.context(), problem).run;
  const auto on_failure = [](int64_t) { throw std::runtime_error("the SVD did not converge"); };
  const SvdSigns signs{options.signs, std::numeric_limits<T>::digits};
  kernel({1, a.in(), result.u.out(), result.s.out(), result.v.out(), signs, options.threads, on_failure});
  return result;
}

template <class T>
double residual(const Dense<T>& a, const Qr<T>& qr) {
  return residual(a, qr.q, qr.r.rows, qr.r);
}

template <class T>
double residual(const Dense<T>& a, const Svd<T>& svd) {
  return residual(a, svd.u, a.columns,
                  [&](int64_t l, int64_t j) { return Exact{svd.s(l, 0)} * svd.v(j, l); });
}

// Calls `body(a, family)` for a matrix of each family.
template <class T, class Body>
void for_each_family(int64_t rows, int64_t columns, const Body& body) {
  for (int family = 0; family < static_cast<int>(Family::kCount); ++family) {
    body(make_matrix<T>(static_cast<Family>(family), rows, columns), family);
  }
}

}  // namespace sheaf::test
