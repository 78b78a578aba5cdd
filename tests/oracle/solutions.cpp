#include "oracle/solutions.h"

#include <algorithm>

namespace sheaf::test {
namespace {

const ExactMatrix& repeated(const ExactStack& stack, size_t index) { return stack[index % stack.size()]; }

ExactStack right_sides(const sheaf_tensor* a, const sheaf_tensor* b) {
  return b != nullptr ? stack_of(b) : ExactStack{identity(sheaf_tensor_shape(a)[sheaf_tensor_rank(a) - 2])};
}

ExactMatrix column_of(const ExactMatrix& a, int64_t j) {
  return tabulate(a.rows, 1, [&](int64_t i, int64_t /*j*/) { return a(i, j); });
}

bool has_nan_in_row(const ExactMatrix& a, int64_t i) {
  const auto row = a.entries.begin() + i * a.columns;
  return std::any_of(row, row + a.columns,
                     [](const Number& x) { return std::isnan(x.real()) || std::isnan(x.imag()); });
}

ExactMatrix weighted(const ExactMatrix& a, const std::vector<Exact>& roots) {
  return tabulate(a.rows, a.columns,
                  [&](int64_t i, int64_t j) { return roots[i] == 0 ? Number() : a(i, j) * roots[i]; });
}

std::vector<Exact> column_norms(const ExactMatrix& a) {
  std::vector<Exact> norms(a.columns);
  for (int64_t j = 0; j < a.columns; ++j) norms[j] = a.column_norm(j);
  return norms;
}

}  // namespace

Verdict judge_solve(const sheaf_tensor* a, const sheaf_tensor* b, const sheaf_tensor* x) {
  const Precision precision(sheaf_tensor_dtype(a));
  const ExactStack as = stack_of(a), bs = right_sides(a, b), xs = stack_of(x);
  Verdict verdict;
  for (size_t index = 0; index < xs.size(); ++index) {
    verdict.turn_to(index);
    const ExactMatrix& matrix = repeated(as, index);
    const ExactMatrix& sides = repeated(bs, index);
    if (!matrix.is_finite()) {
      verdict.require(xs[index].is_all_nan(precision.is_complex), "NaN for a non-finite matrix");
      continue;
    }
    const ExactInverse exact(matrix);
    const ExactMatrix want = exact.inverse * sides;
    const ExactMatrix error = xs[index] - want;
    const ExactMatrix residual = sides - matrix * xs[index];
    const Exact tolerance = precision.tolerance(matrix.rows, matrix.rows);
    const Exact underflow = precision.smallest * static_cast<Exact>(matrix.rows);
    const Exact norm = matrix.norm();
    for (int64_t j = 0; j < sides.columns; ++j) {
      if (!std::isfinite(sides.column_norm(j))) {
        verdict.require(column_of(xs[index], j).is_all_nan(precision.is_complex),
                        "NaN for a non-finite column");
        continue;
      }
      const Exact size = b != nullptr ? want.column_norm(j) : want.norm();
      if (tolerance * exact.condition < 0.1 && size < precision.largest / 2)
        verdict.within(error.column_norm(j),
                       (tolerance * exact.condition + precision.rounding) * size + underflow,
                       "the forward error");
      if (b != nullptr && std::isfinite(xs[index].column_norm(j)))
        verdict.within(residual.column_norm(j),
                       norm * ((tolerance + precision.rounding) * xs[index].column_norm(j) + underflow),
                       "the backward error");
    }
  }
  return verdict;
}

LeastSquaresJudge::LeastSquaresJudge(const sheaf_tensor* a, const sheaf_tensor* b,
                                     const sheaf_tensor* weights, double rtol, uint32_t flags)
    : precision_(sheaf_tensor_dtype(a)), rtol_(rtol) {
  const ExactStack as = stack_of(a), bs = right_sides(a, b),
                   ws = weights != nullptr ? stack_of(weights, 1) : ExactStack(1);
  if (as.empty() || bs.empty() || ws.empty()) return;
  for (size_t index = 0; index < std::max({as.size(), bs.size(), ws.size()}); ++index) {
    std::vector<Exact> roots(as[0].rows);
    for (int64_t i = 0; i < as[0].rows; ++i) {
      const bool is_skipped =
          (flags & SHEAF_LSTSQ_SKIP_NAN) != 0 &&
          (has_nan_in_row(repeated(as, index), i) || has_nan_in_row(repeated(bs, index), i));
      roots[i] = is_skipped ? 0 : weights != nullptr ? std::sqrt(repeated(ws, index)(0, i).real()) : 1;
    }
    System& system = systems_.emplace_back();
    system.a = weighted(repeated(as, index), roots);
    system.b = weighted(repeated(bs, index), roots);
    if (!system.a.is_finite()) continue;
    system.svd.emplace(system.a);
    const std::vector<Exact> norms = column_norms(system.a);
    if (rtol >= 0 || system.a.rows < system.a.columns || norms.empty() || std::ranges::count(norms, 0) > 0)
      continue;
    system.without_units.emplace(tabulate(system.a.rows, system.a.columns,
                                          [&](int64_t i, int64_t j) { return system.a(i, j) / norms[j]; }));
  }
}

Verdict LeastSquaresJudge::operator()(const sheaf_tensor* x, const sheaf_tensor* residual,
                                      const sheaf_tensor* rank) const {
  const ExactStack xs = stack_of(x), ranks = stack_of(rank, 0),
                   residuals = residual != nullptr ? stack_of(residual, 1) : ExactStack();
  Verdict verdict;
  for (size_t index = 0; index < xs.size(); ++index) {
    verdict.turn_to(index);
    const System& system = systems_.at(index);
    const auto chosen = static_cast<int64_t>(ranks[index](0, 0).real());
    const ExactMatrix* squares = residual != nullptr ? &residuals[index] : nullptr;
    if (!system.svd) {
      verdict.require(chosen == -1 && xs[index].is_all_nan(precision_.is_complex) &&
                          (squares == nullptr || squares->is_all_nan(false)),
                      "NaN and a rank of -1 for a non-finite matrix");
      continue;
    }
    judge_rank(system, chosen, verdict);
    if (verdict.broken().empty()) judge_solution(system, chosen, xs[index], squares, verdict);
  }
  return verdict;
}

void LeastSquaresJudge::judge_rank(const System& system, int64_t rank, Verdict& verdict) const {
  const Exact line =
      rtol_ >= 0 ? rtol_ : static_cast<Exact>(std::max(system.a.rows, system.a.columns)) * precision_.epsilon;
  const auto count_above = [](const ExactSvd& svd, Exact ratio) {
    return std::ranges::count_if(svd.values, [&](Exact value) { return value > ratio * svd.values[0]; });
  };
  // A line that the caller draws may lie within the values' own error.
  const Exact noise = rtol_ >= 0 ? precision_.tolerance(system.a.rows, system.a.columns) : 0;
  const int64_t n = system.a.columns;
  const bool must_be_full = system.without_units && count_above(*system.without_units, 2 * line) == n;
  const bool may_be_full = system.without_units && count_above(*system.without_units, line / 2) == n;
  const bool is_counted = rank >= count_above(*system.svd, 2 * line + noise) &&
                          rank <= count_above(*system.svd, line / 2 - noise);
  verdict.require((may_be_full && rank == n) || (!must_be_full && is_counted), "the rank");
}

// The bounds are Wedin's, with the gap after the last value that counts in place of that value.
void LeastSquaresJudge::judge_solution(const System& system, int64_t rank, const ExactMatrix& x,
                                       const ExactMatrix* residual, Verdict& verdict) const {
  const ExactMatrix& b = system.b;
  const int64_t n = system.a.columns;
  const bool is_unique = system.without_units && rank == n;
  const ExactSvd& svd = is_unique ? *system.without_units : *system.svd;
  const std::vector<Exact> units = is_unique ? column_norms(system.a) : std::vector<Exact>(n, 1);
  const Exact largest = rank > 0 ? svd.values[0] : 1;
  const Exact condition =
      rank > 0 ? largest / (svd.values[rank - 1] - (rank < std::ssize(svd.values) ? svd.values[rank] : 0))
               : 1;
  const Exact tolerance = precision_.tolerance(system.a.rows, n) * condition;

  const ExactMatrix range = svd.u.block(b.rows, rank);
  const ExactMatrix inside = range.adjoint() * b;
  const ExactMatrix outside = b - range * inside;
  const ExactMatrix want = svd.v.block(n, rank) * tabulate(rank, b.columns, [&](int64_t i, int64_t j) {
                             return inside(i, j) / svd.values[i];
                           });
  for (int64_t j = 0; j < b.columns; ++j) {
    if (!std::isfinite(b.column_norm(j))) {
      verdict.require(column_of(x, j).is_all_nan(precision_.is_complex) &&
                          (residual == nullptr || std::isnan((*residual)(0, j).real())),
                      "NaN for a non-finite column");
      continue;
    }
    if (!(tolerance < 0.1)) continue;
    const Exact size = want.column_norm(j);
    const Exact rest = outside.column_norm(j);
    const Exact bound = tolerance * (size + condition * rest / largest) + precision_.rounding * size;
    for (int64_t i = 0; i < n; ++i) {
      if ((std::abs(want(i, j)) + bound) / units[i] > precision_.largest) continue;
      verdict.within(std::abs(x(i, j) - want(i, j) / units[i]), bound / units[i] + precision_.smallest,
                     "the solution");
    }
    const Exact slack = tolerance * b.column_norm(j);
    const Exact room = slack * (2 * rest + slack) + precision_.rounding * rest * rest + precision_.smallest;
    if (residual != nullptr && rest * rest + room < precision_.largest)
      verdict.within(std::abs((*residual)(0, j).real() - rest * rest), room, "the residual");
  }
}

}  // namespace sheaf::test
