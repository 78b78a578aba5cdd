// The matrix product that does most of the arithmetic of every blocked kernel.
//
// Unlike BLAS it neither packs nor locks: its operands are strips, already narrow and contiguous.
#pragma once

#include "blocked/padded.h"

namespace sheaf::blocked {

enum class Update { kAssign, kAdd, kSubtract };

// Where the left factor is not zero. The zeros must be stored, but most are skipped.
enum class Shape { kFull, kLower, kUpper };

// c = a b, c += a b or c -= a b. `a` has any strides; `b` and `c` are padded, and best at most a strip wide.
template <class T>
void multiply(Update update, const Input<T>& a, Shape shape, const Input<T>& b, const Matrix<T>& c);

}  // namespace sheaf::blocked
