// Exact matrices into and out of tensors of any dtype, so that one test serves them all.
#pragma once

#include "oracle/exact.h"
#include "support/handles.h"

namespace sheaf::test {

// Of a float or complex dtype.
struct Precision {
  explicit Precision(sheaf_dtype dtype);

  // The t of docs/accuracy.md, without the rounding of halves.
  Exact tolerance(int64_t m, int64_t n) const { return 8 * std::max<int64_t>({m, n, 16}) * epsilon; }

  bool is_complex;
  Exact epsilon;   // of the computation
  Exact rounding;  // that halves add
  Exact smallest, largest;
  int span;  // of the binary exponents within which units do not matter
};

// Dense, [count, m, n], and rounded to nearest. A real dtype takes the real parts.
TensorHandle tensor_of(sheaf_dtype dtype, const ExactStack& stack);

// With any strides and batch axes. An inner rank of 1 gives rows, and one of 0 gives 1x1 matrices.
ExactStack stack_of(const sheaf_tensor* tensor, int inner_rank = 2);

// Its entries suit the dtype's range, but are not yet rounded to a half.
ExactMatrix matrix_of(Kind kind, sheaf_dtype dtype, int64_t m, int64_t n, uint32_t seed = 1);

// The kinds in turn.
ExactStack mixed_stack(sheaf_dtype dtype, int64_t count, int64_t m, int64_t n, uint32_t first_seed = 1);
ExactStack normal_stack(sheaf_dtype dtype, int64_t count, int64_t m, int64_t n, uint32_t first_seed = 1);

}  // namespace sheaf::test
