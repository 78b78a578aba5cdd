#include "lstsq/lstsq.h"
#include "operation.h"
#include "polar/polar.h"
#include "solve/solve.h"

using sheaf::Output;
using namespace sheaf::capi;

namespace {

auto solving(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b, uint32_t flags) {
  return [=](Output& x) { sheaf::solve::solve(settings(context), input("a", a), input("b", b), flags, x); };
}

auto fitting(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
             const sheaf_tensor* weights, double rtol, uint32_t flags) {
  return [=](Output& x, Output& residual, Output& rank) {
    sheaf::lstsq::lstsq(settings(context), input("a", a), input("b", b), unwrap(weights), rtol, flags, x,
                        residual, rank);
  };
}

auto pseudo_inverting(const sheaf_context* context, const sheaf_tensor* a, double rtol, uint32_t flags) {
  return [=](Output& pinv, Output& rank) {
    sheaf::lstsq::pinv(settings(context), input("a", a), rtol, flags, pinv, rank);
  };
}

}  // namespace

sheaf_status sheaf_solve(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                         uint32_t flags, sheaf_tensor** x) {
  return run(__func__, solving(context, a, b, flags), x);
}

sheaf_status sheaf_solve_into(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                              uint32_t flags, sheaf_tensor* x) {
  return run(__func__, solving(context, a, b, flags), x);
}

sheaf_status sheaf_inverse(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                           sheaf_tensor** inverse, sheaf_tensor** det) {
  return run_on_matrices(__func__, sheaf::solve::inverse, context, a, flags, inverse, det);
}

sheaf_status sheaf_inverse_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                                sheaf_tensor* inverse, sheaf_tensor* det) {
  return run_on_matrices(__func__, sheaf::solve::inverse, context, a, flags, inverse, det);
}

sheaf_status sheaf_lstsq(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                         const sheaf_tensor* weights, double rtol, uint32_t flags, sheaf_tensor** x,
                         sheaf_tensor** residual, sheaf_tensor** rank) {
  return run(__func__, fitting(context, a, b, weights, rtol, flags), x, residual, rank);
}

sheaf_status sheaf_lstsq_into(const sheaf_context* context, const sheaf_tensor* a, const sheaf_tensor* b,
                              const sheaf_tensor* weights, double rtol, uint32_t flags, sheaf_tensor* x,
                              sheaf_tensor* residual, sheaf_tensor* rank) {
  return run(__func__, fitting(context, a, b, weights, rtol, flags), x, residual, rank);
}

sheaf_status sheaf_pinv(const sheaf_context* context, const sheaf_tensor* a, double rtol, uint32_t flags,
                        sheaf_tensor** pinv, sheaf_tensor** rank) {
  return run(__func__, pseudo_inverting(context, a, rtol, flags), pinv, rank);
}

sheaf_status sheaf_pinv_into(const sheaf_context* context, const sheaf_tensor* a, double rtol, uint32_t flags,
                             sheaf_tensor* pinv, sheaf_tensor* rank) {
  return run(__func__, pseudo_inverting(context, a, rtol, flags), pinv, rank);
}

sheaf_status sheaf_polar(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                         sheaf_tensor** u, sheaf_tensor** p) {
  return run_on_matrices(__func__, sheaf::polar::polar, context, a, flags, u, p);
}

sheaf_status sheaf_polar_into(const sheaf_context* context, const sheaf_tensor* a, uint32_t flags,
                              sheaf_tensor* u, sheaf_tensor* p) {
  return run_on_matrices(__func__, sheaf::polar::polar, context, a, flags, u, p);
}
