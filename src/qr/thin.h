#pragma once

#include <cstdint>

#include "qr/blocked_qr.h"

namespace sheaf::blocked {

// Up to here, vectors down the columns beat panels and products, whose rows they would leave half empty.
constexpr int64_t kMostThinColumns = 20;

// `qr` on one thread for a matrix that is not wide, with at most kMostThinColumns columns and a reduced Q.
template <class T>
void thin_qr(const Input<T>& a, Rescale<T> rescale, const Matrix<T>& q, const Matrix<T>& r,
             FunctionRef<Matrix<T>()> corner);

}  // namespace sheaf::blocked
