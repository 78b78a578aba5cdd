// One matrix through the blocked kernels or LAPACK, also on shapes that lanes would take.
#pragma once

#include <algorithm>
#include <vector>

#include "support/contexts.h"
#include "support/dense.h"

namespace sheaf::test {

struct Options {
  bool lapack = false;
  bool last_resort = false;
  int threads = 1;
  bool column_major = false;  // for the input and the results
  bool full = false;
  bool left = true, right = true;  // Q or U, and R or V
  bool pivoted = false;
  bool positive = false;
  uint32_t signs = 0;  // the SVD's flag

  ContextHandle context() const {
    return context_for(last_resort ? Family::kLastResort
                       : lapack    ? Family::kLapack
                                   : Family::kBlocked,
                       threads);
  }
};

template <class T>
TensorHandle tensor_if(bool wanted, Dense<T>& matrix) {
  return wanted ? matrix.tensor() : TensorHandle();
}

template <class T>
struct Qr {
  Dense<T> q, r;
  std::vector<int64_t> perm;
};

template <class T>
Qr<T> run_qr(const Dense<T>& matrix, const Options& options = {}) {
  Dense<T> a = matrix.in_order(options.column_major);
  const int64_t inner = options.full ? a.rows : std::min(a.rows, a.columns);
  Qr<T> result{{a.rows, options.left ? inner : 0, options.column_major},
               {options.right ? inner : 0, a.columns, options.column_major},
               std::vector<int64_t>(a.columns, -1)};
  const TensorHandle q = tensor_if(options.left, result.q);
  const TensorHandle r = tensor_if(options.right, result.r);
  const TensorHandle perm(result.perm.data(), SHEAF_I64, {a.columns});
  const uint32_t flags = (options.full ? SHEAF_QR_COMPLETE : 0) | (options.positive ? SHEAF_QR_POSITIVE : 0);
  ok(options.pivoted ? sheaf_qr_pivoted_into(options.context(), a.tensor(), flags, q, r, perm)
                     : sheaf_qr_into(options.context(), a.tensor(), flags, q, r));
  return result;
}

template <class T>
struct Det {
  T det, sign, logabsdet;
};

template <class T>
Det<T> run_det(const Dense<T>& matrix, const Options& options = {}, bool flush_singular = false) {
  Dense<T> a = matrix.in_order(options.column_major);
  const auto out = [](T& value) { return TensorHandle(&value, dtype_of<T>(), {}); };
  const uint32_t flags = flush_singular ? SHEAF_DET_FLUSH_SINGULAR : 0;
  Det<T> result{};
  ok(sheaf_det_into(options.context(), a.tensor(), flags, out(result.det)));
  ok(sheaf_slogdet_into(options.context(), a.tensor(), flags, out(result.sign), out(result.logabsdet)));
  return result;
}

template <class T>
struct Svd {
  Dense<T> u, s, v;
};

template <class T>
Svd<T> run_svd(const Dense<T>& matrix, const Options& options = {}) {
  Dense<T> a = matrix.in_order(options.column_major);
  const int64_t n = a.columns;
  Svd<T> result{{options.left ? a.rows : 0, options.full ? a.rows : n, options.column_major},
                {n, 1},
                {options.right ? n : 0, n, options.column_major}};
  const uint32_t flags = SHEAF_SVD_V | (options.full ? SHEAF_SVD_FULL : 0) | options.signs;
  ok(sheaf_svd_into(options.context(), a.tensor(), flags, tensor_if(options.left, result.u),
                    TensorHandle(result.s.entries.data(), dtype_of<T>(), {n}),
                    tensor_if(options.right, result.v)));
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

// Calls `body(a, kind)` for a matrix of each kind.
template <class T, class Body>
void for_each_kind(int64_t rows, int64_t columns, const Body& body) {
  for (int kind = 0; kind < kKinds; ++kind) {
    body(make_matrix<T>(static_cast<Kind>(kind), rows, columns), kind);
  }
}

}  // namespace sheaf::test
