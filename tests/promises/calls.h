// Each operation with all its outputs, and the verdict on them.
#pragma once

#include "oracle/factors.h"
#include "oracle/solutions.h"

namespace sheaf::test {

struct QrCall {
  QrCall(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags = 0, bool pivoted = false) {
    ok(pivoted ? sheaf_qr_pivoted(context, a, flags, q.out(), r.out(), perm.out())
               : sheaf_qr(context, a, flags, q.out(), r.out()));
  }
  TensorHandle q, r, perm;
};

struct LstsqCall {
  LstsqCall(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
            const sheaf_tensor* weights = nullptr, double rtol = -1, uint32_t flags = 0) {
    ok(b != nullptr ? sheaf_lstsq(context, a, b, weights, rtol, flags, x.out(), residual.out(), rank.out())
                    : sheaf_pinv(context, a, rtol, flags, x.out(), rank.out()));
  }
  Verdict before(const LeastSquaresJudge& judge) const { return judge(x, residual, rank); }

  TensorHandle x, residual, rank;
};

inline TensorHandle values_of(const sheaf_context* context, const sheaf_tensor* a) {
  TensorHandle s;
  ok(sheaf_svd(context, a, 0, nullptr, s.out(), nullptr));
  return s;
}

inline TensorHandle det_of(const sheaf_context* context, const sheaf_tensor* a) {
  TensorHandle det;
  ok(sheaf_det(context, a, 0, det.out()));
  return det;
}

// A NULL `b` gives the inverse.
inline TensorHandle solution_of(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b) {
  TensorHandle x;
  ok(b != nullptr ? sheaf_solve(context, a, b, 0, x.out()) : sheaf_inverse(context, a, 0, x.out(), nullptr));
  return x;
}

inline Verdict try_qr(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags = 0,
                      bool pivoted = false) {
  const QrCall call(context, a, flags, pivoted);
  return judge_qr(a, flags, call.q, call.r, call.perm);
}

inline Verdict try_svd(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags = 0) {
  TensorHandle u, s, vt;
  ok(sheaf_svd(context, a, flags, u.out(), s.out(), vt.out()));
  return judge_svd(a, flags, u, s, vt, values_of(context, a));
}

inline Verdict try_polar(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags = 0) {
  TensorHandle u, p;
  ok(sheaf_polar(context, a, flags, u.out(), p.out()));
  return judge_polar(a, flags, u, p);
}

inline Verdict try_det(const sheaf_context* context, const sheaf_tensor* a) {
  TensorHandle sign, log;
  ok(sheaf_slogdet(context, a, 0, sign.out(), log.out()));
  return judge_det(a, det_of(context, a), sign, log);
}

inline Verdict try_solve(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b) {
  return judge_solve(a, b, solution_of(context, a, b));
}

}  // namespace sheaf::test

// A failure shows the broken promise.
#define CHECK_KEPT(verdict)                        \
  do {                                             \
    const std::string broken = (verdict).broken(); \
    INFO(broken);                                  \
    CHECK(broken.empty());                         \
  } while (false)
