// The SVD in either family. svd/method-inl.h describes the verbs.
#if defined(SHEAF_SVD_FACTORIZATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHEAF_SVD_FACTORIZATION_INL_H
#undef SHEAF_SVD_FACTORIZATION_INL_H
#else
#define SHEAF_SVD_FACTORIZATION_INL_H
#endif

#include "dense/plan-inl.h"
#include "svd/blocked/svd-inl.h"
#include "svd/lanes/svd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sheaf::svd::HWY_NAMESPACE {

// The usual method, through a bidiagonal matrix.
template <Number V>
using Svd = OfFamily<V, LaneSvd, BlockedSvd>;

template <class T>
Family svd_family(const Context& context, const batch::Problem& problem, const Shape& shape) {
  const bool has_vectors = shape.u_columns > 0 || shape.needs_w;
  return choose_family<T>(context, problem,
                          has_vectors ? Tuned<T>::kSvdLaneEntries : Tuned<T>::kValuesLaneEntries,
                          shape.u_columns);
}

template <class T>
Work svd_work(const Shape& shape) {
  const Work by_qr = qr::HWY_NAMESPACE::qr_work<T>({shape.rows, shape.columns, shape.u_columns});
  const auto n = static_cast<double>(shape.columns);
  // The bidiagonal problem takes some n² roots and divisions, which are real.
  constexpr double kFlopsPerSquaredOrder = 400.0 / (kParts<T> * kParts<T>);
  return {by_qr.flops + n * n * ((shape.needs_w ? 8 : 3) * n + kFlopsPerSquaredOrder), by_qr.most_threads};
}

}  // namespace sheaf::svd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
