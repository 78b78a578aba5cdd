#include "oracle/factors.h"

#include <algorithm>
#include <initializer_list>
#include <numeric>

namespace sheaf::test {
namespace {

// Goes through the matrices of an input.
struct Judge : Verdict {
  explicit Judge(const sheaf_tensor* input) : precision(sheaf_tensor_dtype(input)), stack(stack_of(input)) {}

  // Returns whether the matrix is finite. If not, `results` must be NaN.
  bool begin(size_t index, std::initializer_list<const ExactMatrix*> results) {
    turn_to(index);
    const ExactMatrix& a = stack[index];
    tolerance = precision.tolerance(a.rows, a.columns) + precision.rounding;
    underflow = precision.smallest * static_cast<Exact>(a.rows + a.columns);
    norm = a.norm();
    if (a.is_finite()) return true;
    for (const ExactMatrix* result : results)
      require(result->is_all_nan(precision.is_complex), "NaN for a non-finite matrix");
    return false;
  }

  // A factor may overflow where A's norm does.
  bool fits() const { return norm * (1 + tolerance) <= precision.largest; }

  void require_orthonormal(const ExactMatrix& q) {
    for (const Number& entry : (q.adjoint() * q - identity(q.columns)).entries)
      within(std::sqrt(std::norm(entry)), tolerance, "orthonormal columns");
  }

  void require_rotation(const ExactMatrix& q) { require(ExactInverse(q).sign.real() > 0, "a rotation"); }

  Precision precision;
  ExactStack stack;
  Exact tolerance = 0, underflow = 0, norm = 0;
};

bool is_positive(const Number& x) { return x.real() > 0 && x.imag() == 0; }

// Among complex entries of equal modulus within rounding, any may be the positive one.
bool has_fixed_sign(const ExactMatrix& u, int64_t j, const Precision& precision) {
  int64_t best = 0;
  for (int64_t i = 0; i < u.rows; ++i) best = std::norm(u(i, j)) > std::norm(u(best, j)) ? i : best;
  for (int64_t i = 0; i < u.rows && precision.is_complex; ++i) {
    if (is_positive(u(i, j)) && u(i, j).real() >= std::abs(u(best, j)) * (1 - 16 * precision.epsilon))
      return true;
  }
  return is_positive(u(best, j));
}

}  // namespace

Verdict judge_qr(const sheaf_tensor* a, uint32_t flags, const sheaf_tensor* q, const sheaf_tensor* r,
                 const sheaf_tensor* perm) {
  Judge judge(a);
  const ExactStack qs = stack_of(q), rs = stack_of(r),
                   perms = perm != nullptr ? stack_of(perm, 1) : ExactStack();
  for (size_t index = 0; index < qs.size(); ++index) {
    const ExactMatrix& triangle = rs[index];
    const bool is_finite = judge.begin(index, {&qs[index], &triangle});
    Shape in_order(triangle.columns);
    std::iota(in_order.begin(), in_order.end(), 0);
    Shape places = in_order;
    for (int64_t j = 0; perm != nullptr && j < triangle.columns; ++j)
      places[j] = static_cast<int64_t>(perms[index](0, j).real());
    const bool permutes = is_finite ? std::ranges::is_permutation(places, in_order) : places == in_order;
    judge.require(permutes, "a permutation");
    if (!is_finite || !permutes) continue;

    for (int64_t i = 0; i < triangle.rows; ++i) {
      for (int64_t j = 0; j < std::min(i, triangle.columns); ++j)
        judge.require(triangle(i, j) == Number(), "zeros below the diagonal");
      if (i >= triangle.columns) continue;
      judge.require(triangle(i, i).imag() == 0, "a real diagonal");
      judge.require((flags & SHEAF_QR_POSITIVE) == 0 || triangle(i, i).real() >= 0,
                    "a non-negative diagonal");
      if (perm == nullptr || i == 0 || !judge.fits()) continue;
      judge.within(std::abs(triangle(i, i)) - std::abs(triangle(i - 1, i - 1)),
                   judge.tolerance * judge.norm + judge.underflow, "a diagonal that does not grow");
    }
    judge.require_orthonormal(qs[index]);
    if (!judge.fits()) continue;
    const ExactMatrix permuted = tabulate(qs[index].rows, triangle.columns, [&](int64_t i, int64_t j) {
      return judge.stack[index](i, places[j]);
    });
    const ExactMatrix error = permuted - qs[index] * triangle;
    judge.within(error.norm(), judge.tolerance * judge.norm + judge.underflow, "A = QR");
    for (int64_t j = 0; j < error.columns; ++j)
      judge.within(error.column_norm(j), judge.tolerance * permuted.column_norm(j) + judge.underflow,
                   "each column of A = QR");
  }
  return judge;
}

Verdict judge_svd(const sheaf_tensor* a, uint32_t flags, const sheaf_tensor* u, const sheaf_tensor* s,
                  const sheaf_tensor* vt, const sheaf_tensor* alone) {
  Judge judge(a);
  const bool rotates = (flags & SHEAF_SVD_ROTATIONS) != 0;
  const ExactStack us = stack_of(u), ss = stack_of(s, 1), vts = stack_of(vt), alones = stack_of(alone, 1);
  for (size_t index = 0; index < us.size(); ++index) {
    const ExactMatrix& left = us[index];
    const ExactMatrix right = (flags & SHEAF_SVD_V) != 0 ? vts[index] : vts[index].adjoint();
    const ExactMatrix& values = ss[index];
    const int64_t k = values.columns;
    if (!judge.begin(index, {&left, &right})) {
      judge.require(values.is_all_nan(false) && alones[index].is_all_nan(false),
                    "NaN for a non-finite matrix");
      continue;
    }
    for (int64_t l = 0; l < k; ++l) {
      const Exact value = rotates && l == k - 1 ? std::abs(values(0, l).real()) : values(0, l).real();
      judge.require(value >= 0 && (l == 0 || value <= values(0, l - 1).real()),
                    "descending, non-negative values");
      if ((flags & SHEAF_SVD_FIX_SIGNS) != 0)
        judge.require(has_fixed_sign(left, l, judge.precision), "fixed signs");
      if (judge.norm > judge.precision.largest / 2) continue;
      judge.within(std::abs(value - alones[index](0, l).real()),
                   2 * (judge.tolerance * alones[index](0, 0).real() + judge.precision.smallest),
                   "the same values without the vectors");
    }
    for (const ExactMatrix* factor : {&left, &right}) {
      judge.require_orthonormal(*factor);
      if (rotates) judge.require_rotation(*factor);
    }
    if (!judge.fits()) continue;
    const ExactMatrix scaled =
        tabulate(left.rows, k, [&](int64_t i, int64_t j) { return left(i, j) * values(0, j).real(); });
    judge.within((judge.stack[index] - scaled * right.block(right.rows, k).adjoint()).norm(),
                 judge.tolerance * judge.norm + judge.underflow, "A = U S Vh");
  }
  return judge;
}

Verdict judge_polar(const sheaf_tensor* a, uint32_t flags, const sheaf_tensor* u, const sheaf_tensor* p) {
  Judge judge(a);
  const bool rotates = (flags & SHEAF_POLAR_ROTATION) != 0;
  const ExactStack us = stack_of(u), ps = stack_of(p);
  for (size_t index = 0; index < us.size(); ++index) {
    const ExactMatrix& unitary = us[index];
    const ExactMatrix& hermitian = ps[index];
    if (!judge.begin(index, {&unitary, &hermitian})) continue;
    judge.require_orthonormal(unitary.rows < unitary.columns ? unitary.adjoint() : unitary);
    if (rotates) judge.require_rotation(unitary);
    judge.require(hermitian.entries == hermitian.adjoint().entries, "an exactly Hermitian p");
    if (!judge.fits() || hermitian.rows == 0) continue;
    const Exact bound = judge.tolerance * judge.norm + judge.underflow;
    judge.within((judge.stack[index] - unitary * hermitian).norm(), bound, "A = u p");
    // With det u = 1, only the nearest rotation leaves no eigenvalue below minus the least singular value.
    const Exact least = rotates ? ExactSvd(judge.stack[index]).values.back() : 0;
    judge.require(cholesky(hermitian, least + bound).is_finite(), "a semidefinite p");
  }
  return judge;
}

Verdict judge_det(const sheaf_tensor* a, const sheaf_tensor* det, const sheaf_tensor* sign,
                  const sheaf_tensor* logabsdet) {
  Judge judge(a);
  const bool has_log = sign != nullptr;
  const ExactStack dets = stack_of(det, 0), signs = stack_of(has_log ? sign : det, 0),
                   logs = stack_of(has_log ? logabsdet : det, 0);
  for (size_t index = 0; index < dets.size(); ++index) {
    const bool is_finite = judge.begin(index, {&dets[index], &signs[index]});
    for (const Number& result : {dets[index](0, 0), signs[index](0, 0), logs[index](0, 0)})
      judge.require((std::isnan(result.real()) || std::isnan(result.imag())) != is_finite,
                    "NaN for a non-finite matrix alone");
    if (!is_finite) continue;
    const Number phase = signs[index](0, 0);
    const Exact log = logs[index](0, 0).real();
    if (has_log)
      judge.within(std::abs(std::abs(phase) - (log == -INFINITY && phase == Number() ? 0 : 1)),
                   4 * judge.precision.epsilon, "a sign of modulus 1, or 0");

    const ExactInverse exact(judge.stack[index]);
    const Exact error =
        (judge.tolerance - judge.precision.rounding) * (1 + exact.condition) + judge.precision.rounding;
    if (!(error < 0.1)) continue;
    if (has_log) judge.within(std::abs(phase - exact.sign), error, "the determinant's sign");
    if (has_log)
      judge.within(std::abs(log - exact.log), error + judge.tolerance * std::abs(exact.log), "the logarithm");
    const Exact size = std::exp(exact.log);
    if (size > judge.precision.largest / 2) continue;
    judge.within(std::abs(dets[index](0, 0) - exact.sign * size), error * size + judge.precision.smallest,
                 "the determinant");
  }
  return judge;
}

}  // namespace sheaf::test
