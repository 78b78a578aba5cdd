// Holds QR, SVD and determinants to the accuracy bounds, in long double.
#include <algorithm>
#include <cmath>
#include <utility>

#include "draw.h"
#include "support/dense.h"

namespace sheaf::fuzz {
namespace {

using Matrix = test::Dense<Real>;

Matrix matrix_at(const std::vector<Real>& stack, int64_t index, int64_t m, int64_t n) {
  return {m, n, false, {stack.begin() + index * m * n, stack.begin() + (index + 1) * m * n}};
}

bool is_finite(const Matrix& a) { return std::isfinite(frobenius_norm(a)); }

struct Problem {
  sheaf_dtype dtype;
  int64_t count, m, n, k;
  Shape batch;
  Format format;
  Real tolerance;

  Problem(Draw& draw, bool square) : dtype(static_cast<sheaf_dtype>(draw.between(SHEAF_F32, SHEAF_BF16))) {
    const int64_t longest = draw.one_in(16) ? 90 : draw.one_in(3) ? 20 : 5;
    n = draw.between(0, longest);
    m = square ? n : draw.between(0, longest < 20 && draw.one_in(8) ? 300 : longest);
    if (draw.one_in(2)) std::swap(m, n);
    k = std::min(m, n);
    count = 1;
    for (int64_t rank = draw.between(0, std::max(m, n) > 20 ? 1 : 2); rank > 0; --rank) {
      count *= batch.emplace_back(draw.between(0, 5));
    }
    format = format_of(dtype);
    tolerance = 8 * std::max<int64_t>({m, n, 16}) * (dtype == SHEAF_F64 ? 0x1p-52L : 0x1p-23L) +
                (dtype >= SHEAF_F16 ? 4 * format.epsilon : 0);
  }

  Array array(Draw& draw, const Shape& tail, Array::Role role = Array::Role::kOutput,
              sheaf_dtype other = 0) const {
    Shape shape = batch;
    shape.insert(shape.end(), tail.begin(), tail.end());
    return {draw, other != 0 ? other : dtype, shape, role};
  }

  void require_orthonormal(const Matrix& q) const {
    require(orthogonality(q) * test::kEpsilon<Real> <= tolerance, "orthonormal columns");
  }

  // `right(l, j)` is an entry of the second factor. A factor may overflow where A's norm does.
  template <class Right>
  void require_product(const Matrix& a, const Matrix& left, int64_t inner, const Right& right) const {
    const Real norm = frobenius_norm(a);
    if (norm * (1 + tolerance) > format.largest) return;
    require(product_error(a, left, inner, right) <= tolerance * norm + format.smallest * (m + n),
            "factors that multiply to A");
  }
};

void check_qr(Draw& draw, const sheaf_context* context) {
  const Problem p(draw, false);
  const bool pivoted = draw.one_in(2);
  const uint32_t flags = draw.flags(SHEAF_QR_POSITIVE | (p.m <= 90 ? SHEAF_QR_COMPLETE : 0));
  const int64_t inner = (flags & SHEAF_QR_COMPLETE) != 0 ? p.m : p.k;
  const Array q_out = p.array(draw, {p.m, inner});
  const Array r_out = p.array(draw, {inner, p.n});
  const Array perm_out = p.array(draw, {p.n}, Array::Role::kOutput, SHEAF_I64);
  const Array in = p.array(draw, {p.m, p.n}, Array::Role::kInput);
  test::ok(pivoted ? sheaf_qr_pivoted_into(context, in.handle(), flags, q_out.handle(), r_out.handle(),
                                           perm_out.handle())
                   : sheaf_qr_into(context, in.handle(), flags, q_out.handle(), r_out.handle()));
  require(q_out.gaps_intact() && r_out.gaps_intact() && perm_out.gaps_intact(), "untouched gaps");

  const std::vector<Real> as = in.values(), qs = q_out.values(), rs = r_out.values(),
                          perms = perm_out.values();
  for (int64_t index = 0; index < p.count; ++index) {
    const Matrix a = matrix_at(as, index, p.m, p.n), q = matrix_at(qs, index, p.m, inner),
                 r = matrix_at(rs, index, inner, p.n);
    if (!is_finite(a)) {
      require(q.is_all_nan() && r.is_all_nan(), "NaN for a non-finite matrix");
      continue;
    }
    std::vector<int64_t> place(p.n);  // of each of A's columns in QR
    for (int64_t j = 0; j < p.n; ++j) place.at(pivoted ? static_cast<size_t>(perms[index * p.n + j]) : j) = j;
    for (int64_t i = 0; i < inner; ++i) {
      for (int64_t j = 0; j < std::min(i, p.n); ++j) require(r(i, j) == 0, "zeros below the diagonal");
      if (i < p.n && (flags & SHEAF_QR_POSITIVE) != 0) require(r(i, i) >= 0, "a non-negative diagonal");
    }
    p.require_orthonormal(q);
    p.require_product(a, q, inner, [&](int64_t l, int64_t j) { return r(l, place[j]); });
  }
}

void check_svd(Draw& draw, const sheaf_context* context) {
  const bool rotations = draw.one_in(4);
  const Problem p(draw, rotations);
  const uint32_t flags = SHEAF_SVD_V | (rotations ? SHEAF_SVD_ROTATIONS : draw.flags(SHEAF_SVD_FIX_SIGNS)) |
                         draw.flags(std::max(p.m, p.n) <= 90 ? SHEAF_SVD_FULL : 0);
  const int64_t left = (flags & SHEAF_SVD_FULL) != 0 ? p.m : p.k;
  const int64_t right = (flags & SHEAF_SVD_FULL) != 0 ? p.n : p.k;
  const Array u_out = p.array(draw, {p.m, left});
  const Array s_out = p.array(draw, {p.k});
  const Array v_out = p.array(draw, {p.n, right});
  const Array alone_out = p.array(draw, {p.k});
  const Array in = p.array(draw, {p.m, p.n}, Array::Role::kInput);
  test::ok(sheaf_svd_into(context, in.handle(), flags, u_out.handle(), s_out.handle(), v_out.handle()));
  test::ok(sheaf_svd_into(context, in.handle(), 0, nullptr, alone_out.handle(), nullptr));
  require(u_out.gaps_intact() && s_out.gaps_intact() && v_out.gaps_intact(), "untouched gaps");

  const std::vector<Real> as = in.values(), us = u_out.values(), ss = s_out.values(), vs = v_out.values(),
                          alones = alone_out.values();
  for (int64_t index = 0; index < p.count; ++index) {
    const Matrix a = matrix_at(as, index, p.m, p.n), u = matrix_at(us, index, p.m, left),
                 s = matrix_at(ss, index, 1, p.k), v = matrix_at(vs, index, p.n, right),
                 alone = matrix_at(alones, index, 1, p.k);
    if (!is_finite(a)) {
      require(u.is_all_nan() && s.is_all_nan() && v.is_all_nan() && alone.is_all_nan(),
              "NaN for a non-finite matrix");
      continue;
    }
    for (int64_t l = 0; l < p.k; ++l) {
      const Real value = rotations && l == p.k - 1 ? std::abs(s(0, l)) : s(0, l);
      require(value >= 0 && (l == 0 || value <= s(0, l - 1)), "descending, non-negative values");
      require(frobenius_norm(a) > p.format.largest / 2 ||
                  std::abs(value - alone(0, l)) <= 2 * (p.tolerance * alone(0, 0) + p.format.smallest),
              "the same values without the vectors");
    }
    p.require_orthonormal(u);
    p.require_orthonormal(v);
    p.require_product(a, u, p.k, [&](int64_t l, int64_t j) { return s(0, l) * v(j, l); });
  }
}

void check_det(Draw& draw, const sheaf_context* context) {
  const Problem p(draw, true);
  const Array det_out = p.array(draw, {}), sign_out = p.array(draw, {}), log_out = p.array(draw, {});
  const Array in = p.array(draw, {p.n, p.n}, Array::Role::kInput);
  test::ok(sheaf_det_into(context, in.handle(), 0, det_out.handle()));
  test::ok(sheaf_slogdet_into(context, in.handle(), 0, sign_out.handle(), log_out.handle()));
  require(det_out.gaps_intact() && sign_out.gaps_intact() && log_out.gaps_intact(), "untouched gaps");

  const std::vector<Real> as = in.values(), dets = det_out.values(), signs = sign_out.values(),
                          logs = log_out.values();
  for (int64_t index = 0; index < p.count; ++index) {
    const Matrix a = matrix_at(as, index, p.n, p.n);
    for (const Real result : {dets[index], signs[index], logs[index]}) {
      require(std::isnan(result) == !is_finite(a), "NaN for a non-finite matrix alone");
    }
    if (!is_finite(a)) continue;
    const test::ExactDet exact = exact_det(a);
    const Real error = p.tolerance * (1 + exact.condition);
    if (!(error < 0.1)) continue;
    require(signs[index] == exact.sign, "the determinant's sign");
    require(std::abs(logs[index] - exact.log) <= error + p.tolerance * std::abs(exact.log), "the logarithm");
    const Real det = exact.sign * std::exp(exact.log);
    if (std::abs(det) > p.format.largest / 2) continue;
    require(std::abs(dets[index] - det) <= error * std::abs(det) + p.format.smallest, "the determinant");
  }
}

}  // namespace

void check_matrix_call(Draw& draw, const sheaf_context* context) {
  constexpr void (*kChecks[])(Draw&, const sheaf_context*) = {check_qr, check_svd, check_det};
  kChecks[draw.between(0, 2)](draw, context);
}

}  // namespace sheaf::fuzz
