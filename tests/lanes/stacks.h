// Stacks of test matrices through the C ABI, where small ones reach the lane kernels.
#pragma once

#include <array>
#include <vector>

#include "support/handles.h"
#include "support/kernels.h"

namespace sheaf::test {

template <class T>
using Matrices = std::vector<Dense<T>>;

// The kinds in turn, so that neighbouring lanes differ.
template <class T>
Matrices<T> mixed_matrices(int64_t count, int64_t rows, int64_t columns, uint32_t first_seed = 1) {
  Matrices<T> matrices;
  for (int64_t i = 0; i < count; ++i) {
    const auto kind = static_cast<Kind>(i % kKinds);
    matrices.push_back(make_matrix<T>(kind, rows, columns, first_seed + i));
  }
  return matrices;
}

template <class T>
TensorHandle stacked(const Matrices<T>& matrices) {
  std::vector<T> entries;
  for (const Dense<T>& a : matrices) entries.insert(entries.end(), a.entries.begin(), a.entries.end());
  return {{std::ssize(matrices), matrices[0].rows, matrices[0].columns}, entries};
}

// A stack of vectors gives columns.
template <class T>
Dense<T> matrix_at(const TensorHandle& stack, int64_t index) {
  const Shape shape = stack.shape();
  const int64_t columns = shape.size() > 2 ? shape[2] : 1;
  const T* first = stack.data<T>() + index * shape[1] * columns;
  return {shape[1], columns, false, {first, first + shape[1] * columns}};
}

template <class T>
std::vector<Qr<T>> qr_of(const Matrices<T>& matrices, uint32_t flags = 0, bool pivoted = false,
                         const sheaf_context* context = nullptr) {
  TensorHandle q, r, perm;
  ok(pivoted ? sheaf_qr_pivoted(context, stacked(matrices), flags, q.out(), r.out(), perm.out())
             : sheaf_qr(context, stacked(matrices), flags, q.out(), r.out()));
  std::vector<Qr<T>> results;
  for (int64_t i = 0; i < std::ssize(matrices); ++i) {
    results.push_back({matrix_at<T>(q, i), matrix_at<T>(r, i), {}});
    if (pivoted) results.back().perm = matrix_at<int64_t>(perm, i).entries;
  }
  return results;
}

template <class T>
std::vector<Svd<T>> svd_of(const Matrices<T>& matrices, uint32_t flags = 0,
                           const sheaf_context* context = nullptr) {
  TensorHandle u, s, v;
  ok(sheaf_svd(context, stacked(matrices), flags | SHEAF_SVD_V, u.out(), s.out(), v.out()));
  std::vector<Svd<T>> results;
  for (int64_t i = 0; i < std::ssize(matrices); ++i) {
    results.push_back({matrix_at<T>(u, i), matrix_at<T>(s, i), matrix_at<T>(v, i)});
  }
  return results;
}

template <class T>
std::vector<Det<T>> det_of(const Matrices<T>& matrices, uint32_t flags = 0,
                           const sheaf_context* context = nullptr) {
  TensorHandle det, sign, log;
  ok(sheaf_det(context, stacked(matrices), flags, det.out()));
  ok(sheaf_slogdet(context, stacked(matrices), flags, sign.out(), log.out()));
  std::vector<Det<T>> results;
  for (int64_t i = 0; i < det.size(); ++i)
    results.push_back({det.data<T>()[i], sign.data<T>()[i], log.data<T>()[i]});
  return results;
}

// In units of epsilon: the residual, and the loss of orthogonality.
using Errors = std::array<double, 2>;

template <class T>
Errors errors_of(const Dense<T>& a, const Qr<T>& qr) {
  Dense<T> permuted = a;
  for (size_t j = 0; j < qr.perm.size(); ++j) {
    for (int64_t i = 0; i < a.rows; ++i) permuted(i, j) = a.entries.at(a.index(i, qr.perm[j]));
  }
  return {residual(permuted, qr), orthogonality(qr.q)};
}

template <class T>
Errors errors_of(const Dense<T>& a, const Svd<T>& svd) {
  const auto scaled_v = [&](int64_t l, int64_t j) { return Exact{svd.s(l, 0)} * svd.v(j, l); };
  return {residual(a, svd.u, svd.s.rows, scaled_v), std::max(orthogonality(svd.u), orthogonality(svd.v))};
}

}  // namespace sheaf::test
