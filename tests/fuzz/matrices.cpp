// Holds every matrix operation to the judges of tests/oracle.
#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "core/dtype.h"
#include "draw.h"
#include "oracle/factors.h"
#include "oracle/solutions.h"
#include "support/operations.h"

namespace sheaf::fuzz {
namespace {

constexpr sheaf_dtype kDtypes[] = {SHEAF_F32, SHEAF_F64, SHEAF_F16, SHEAF_BF16, SHEAF_C64, SHEAF_C128};

// The shape of one call, and its tensors.
class Call {
 public:
  Call(Draw& draw, bool square, int64_t most_order = 90) : dtype(kDtypes[draw.between(0, 5)]), draw_(draw) {
    const int64_t longest = draw.one_in(16) ? most_order : draw.one_in(3) ? 20 : 5;
    n = draw.between(0, longest);
    m = square ? n : draw.between(0, longest < 20 && draw.one_in(8) ? 300 : longest);
    if (draw.one_in(2)) std::swap(m, n);
    k = std::min(m, n);
    for (int64_t rank = draw.between(0, std::max(m, n) > 20 ? 1 : 2); rank > 0; --rank)
      batch_.push_back(draw.between(0, 5));
    // Enough to fill the widest vectors.
    if (batch_.size() == 1 && m * n <= 900 && draw.one_in(8)) batch_[0] += 16;
  }

  // Of Array's own values, or of the hard kinds. One that is shared has no batch axes.
  const sheaf_tensor* input(int64_t rows, int64_t columns, bool is_shared = false) {
    const Array& array = inputs_.emplace_back(
        draw_, dtype, is_shared ? Shape{rows, columns} : shape_of({rows, columns}), Array::Role::kInput);
    const int64_t size = sheaf_tensor_size(array.handle());
    if (size == 0 || draw_.one_in(2)) return array.handle();
    test::ExactStack stack(size / (rows * columns));
    for (test::ExactMatrix& a : stack) {
      const auto kind = static_cast<test::Kind>(draw_.between(0, test::kKinds - 1));
      a = matrix_of(kind, dtype, rows, columns, static_cast<uint32_t>(draw_.bits(2)));
    }
    copy_elements(tensor_of(dtype, stack), array.handle());
    return array.handle();
  }

  const Array& weights() {
    return inputs_.emplace_back(draw_, draw_.between(SHEAF_F32, SHEAF_U64), shape_of({m}),
                                Array::Role::kInput);
  }

  sheaf_tensor* output(const Shape& each, sheaf_dtype other = 0) {
    return outputs_.emplace_back(draw_, other != 0 ? other : dtype, shape_of(each), Array::Role::kOutput)
        .handle();
  }

  void require_kept(const test::Verdict& verdict) const {
    require(std::ranges::all_of(outputs_, &Array::gaps_intact), "untouched gaps");
    require(verdict.broken().empty(), (dtype_name(dtype) + (" " + std::to_string(m)) + "x" +
                                       std::to_string(n) + ", " + verdict.broken())
                                          .c_str());
  }

  sheaf_dtype dtype;
  int64_t m, n, k;

 private:
  Shape shape_of(const Shape& each) const {
    Shape shape = batch_;
    shape.insert(shape.end(), each.begin(), each.end());
    return shape;
  }

  Draw& draw_;
  Shape batch_;
  std::deque<Array> inputs_, outputs_;
};

int64_t right_sides(Draw& draw) { return draw.one_in(2) ? 1 : draw.between(0, draw.one_in(8) ? 110 : 6); }

void check_qr(Draw& draw, const sheaf_context* context) {
  Call call(draw, false);
  const uint32_t flags = draw.flags(SHEAF_QR_POSITIVE | (call.m <= 90 ? SHEAF_QR_COMPLETE : 0));
  const int64_t inner = (flags & SHEAF_QR_COMPLETE) != 0 ? call.m : call.k;
  sheaf_tensor* q = call.output({call.m, inner});
  sheaf_tensor* r = call.output({inner, call.n});
  sheaf_tensor* perm = draw.one_in(2) ? call.output({call.n}, SHEAF_I64) : nullptr;
  const sheaf_tensor* a = call.input(call.m, call.n);
  test::ok(perm != nullptr ? sheaf_qr_pivoted_into(context, a, flags, q, r, perm)
                           : sheaf_qr_into(context, a, flags, q, r));
  call.require_kept(test::judge_qr(a, flags, q, r, perm));
}

void check_svd(Draw& draw, const sheaf_context* context) {
  const bool square = draw.one_in(4);
  Call call(draw, square);
  const uint32_t flags =
      (square && !is_complex(call.dtype) ? SHEAF_SVD_ROTATIONS : draw.flags(SHEAF_SVD_FIX_SIGNS)) |
      draw.flags(SHEAF_SVD_V | (std::max(call.m, call.n) <= 90 ? SHEAF_SVD_FULL : 0));
  const bool full = (flags & SHEAF_SVD_FULL) != 0;
  const int64_t right = full ? call.n : call.k;
  sheaf_tensor* u = call.output({call.m, full ? call.m : call.k});
  sheaf_tensor* s = call.output({call.k}, real_dtype(call.dtype));
  sheaf_tensor* vt = call.output((flags & SHEAF_SVD_V) != 0 ? Shape{call.n, right} : Shape{right, call.n});
  sheaf_tensor* alone = call.output({call.k}, real_dtype(call.dtype));
  const sheaf_tensor* a = call.input(call.m, call.n);
  test::ok(sheaf_svd_into(context, a, flags, u, s, vt));
  test::ok(sheaf_svd_into(context, a, 0, nullptr, alone, nullptr));
  call.require_kept(test::judge_svd(a, flags, u, s, vt, alone));
}

void check_det(Draw& draw, const sheaf_context* context) {
  Call call(draw, true);
  sheaf_tensor* det = call.output({});
  sheaf_tensor* sign = call.output({});
  sheaf_tensor* log = call.output({}, real_dtype(call.dtype));
  const sheaf_tensor* a = call.input(call.n, call.n);
  test::ok(sheaf_det_into(context, a, 0, det));
  test::ok(sheaf_slogdet_into(context, a, 0, sign, log));
  call.require_kept(test::judge_det(a, det, sign, log));
}

void check_solve(Draw& draw, const sheaf_context* context) {
  Call call(draw, true, 60);
  const int64_t sides = right_sides(draw);
  sheaf_tensor* x = call.output({call.n, sides});
  const sheaf_tensor* a = call.input(call.n, call.n, draw.one_in(4));
  const sheaf_tensor* b = call.input(call.n, sides);
  test::ok(sheaf_solve_into(context, a, b, 0, x));
  call.require_kept(test::judge_solve(a, b, x));
}

void check_inverse(Draw& draw, const sheaf_context* context) {
  Call call(draw, true, 60);
  sheaf_tensor* inverse = call.output({call.n, call.n});
  sheaf_tensor* det = call.output({});
  const sheaf_tensor* a = call.input(call.n, call.n);
  test::ok(sheaf_inverse_into(context, a, 0, inverse, det));
  call.require_kept(test::judge_solve(a, nullptr, inverse));
  call.require_kept(test::judge_det(a, det, nullptr, nullptr));
}

// The exact SVD is slow, so these matrices are smaller.
void check_least_squares(Draw& draw, const sheaf_context* context) {
  Call call(draw, false, 30);
  const double rtol = draw.one_in(2)   ? -1
                      : draw.one_in(4) ? 0
                                       : std::ldexp(2, -static_cast<int>(draw.between(0, 20)));
  sheaf_tensor* rank = call.output({}, SHEAF_I64);
  if (call.m <= 30 && draw.one_in(3)) {
    sheaf_tensor* pinv = call.output({call.n, call.m});
    const sheaf_tensor* a = call.input(call.m, call.n);
    test::ok(sheaf_pinv_into(context, a, rtol, 0, pinv, rank));
    return call.require_kept(test::LeastSquaresJudge(a, nullptr, nullptr, rtol, 0)(pinv, nullptr, rank));
  }
  const int64_t sides = right_sides(draw);
  const uint32_t flags = draw.one_in(4) ? SHEAF_LSTSQ_SKIP_NAN : 0;
  sheaf_tensor* x = call.output({call.n, sides});
  sheaf_tensor* residual = call.output({sides}, real_dtype(call.dtype));
  const sheaf_tensor* a = call.input(call.m, call.n, draw.one_in(4));
  const sheaf_tensor* b = call.input(call.m, sides);
  const Array* weights = draw.one_in(3) ? &call.weights() : nullptr;
  const sheaf_tensor* w = weights != nullptr ? weights->handle() : nullptr;
  const sheaf_status status = sheaf_lstsq_into(context, a, b, w, rtol, flags, x, residual, rank);
  if (weights != nullptr && !std::ranges::all_of(weights->values(), [](Real weight) {
        return weight >= 0 && std::isfinite(weight);
      }))
    return require(status == SHEAF_ERROR_ARGUMENT, "a refusal of bad weights");
  test::ok(status);
  call.require_kept(test::LeastSquaresJudge(a, b, w, rtol, flags)(x, residual, rank));
}

void check_polar(Draw& draw, const sheaf_context* context) {
  const bool square = draw.one_in(3);
  Call call(draw, square, square ? 30 : 60);
  if (call.n > 90) std::swap(call.m, call.n);
  const uint32_t flags = square && !is_complex(call.dtype) ? SHEAF_POLAR_ROTATION : 0;
  sheaf_tensor* u = call.output({call.m, call.n});
  sheaf_tensor* p = call.output({call.n, call.n});
  const sheaf_tensor* a = call.input(call.m, call.n);
  test::ok(sheaf_polar_into(context, a, flags, u, p));
  call.require_kept(test::judge_polar(a, flags, u, p));
}

}  // namespace

void check_matrix_call(Draw& draw, const sheaf_context* context) {
  constexpr void (*kChecks[])(Draw&, const sheaf_context*) = {
      check_qr,      check_svd,           check_det,           check_solve,
      check_inverse, check_least_squares, check_least_squares, check_polar};
  kChecks[draw.between(0, std::ssize(kChecks) - 1)](draw, context);
}

}  // namespace sheaf::fuzz
