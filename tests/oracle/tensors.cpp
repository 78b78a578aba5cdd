#include "oracle/tensors.h"

#include <functional>
#include <limits>
#include <numeric>

#include "core/dtype.h"
#include "simd/half.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

template <class T>
Exact exact_of(T stored) {
  if constexpr (std::is_enum_v<T>) {
    return widen(stored);
  } else {
    return static_cast<Exact>(stored);
  }
}

template <class T>
T stored_of(Exact value) {
  if constexpr (std::is_enum_v<T>) {
    return narrow<T>(static_cast<double>(value));
  } else {
    return static_cast<T>(value);
  }
}

// Powers of i on the rows and columns vary the phases of a kind that is not random, and keep its rank.
template <class T>
ExactMatrix matrix_in(Kind kind, bool is_complex, int64_t m, int64_t n, uint32_t seed) {
  const Dense<T> re = make_matrix<T>(kind, m, n, seed);
  if (!is_complex) return tabulate(m, n, [&](int64_t i, int64_t j) { return Number(re(i, j)); });
  const Dense<T> im = make_matrix<T>(kind, m, n, ~seed);
  constexpr Number kPhases[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  return tabulate(m, n, [&](int64_t i, int64_t j) {
    return Number(re(i, j), im(i, j)) * kPhases[(i + 3 * j + j / 3) % 4];
  });
}

}  // namespace

Precision::Precision(sheaf_dtype dtype) : is_complex(sheaf::is_complex(dtype)) {
  const bool is_double = real_dtype(dtype) == SHEAF_F64;
  const int top = is_double ? 1024 : dtype == SHEAF_F16 ? 16 : 128;
  const Exact stored_epsilon = std::ldexp(Exact{2}, -significand_bits(dtype));
  epsilon = is_double ? kEpsilon<double> : kEpsilon<float>;
  rounding = stored_epsilon > epsilon ? 4 * stored_epsilon : 0;
  smallest = std::ldexp(stored_epsilon, 2 - top);
  largest = std::ldexp(1 - stored_epsilon / 2, top);
  span = is_double ? 900 : 100;
}

TensorHandle tensor_of(sheaf_dtype dtype, const ExactStack& stack) {
  TensorHandle tensor(dtype, {std::ssize(stack), stack[0].rows, stack[0].columns});
  visit_dtype(real_dtype(dtype), [&]<class T>(std::type_identity<T>) {
    T* part = tensor.data<T>();
    for (const ExactMatrix& a : stack) {
      for (const Number& entry : a.entries) {
        *part++ = stored_of<T>(entry.real());
        if (is_complex(dtype)) *part++ = stored_of<T>(entry.imag());
      }
    }
  });
  return tensor;
}

ExactStack stack_of(const sheaf_tensor* tensor, int inner_rank) {
  const int rank = sheaf_tensor_rank(tensor);
  const int64_t* shape = sheaf_tensor_shape(tensor);
  const sheaf_dtype dtype = sheaf_tensor_dtype(tensor);
  ExactStack stack(std::accumulate(shape, shape + rank - inner_rank, int64_t{1}, std::multiplies()),
                   {inner_rank == 2 ? shape[rank - 2] : 1, inner_rank > 0 ? shape[rank - 1] : 1});
  visit_dtype(real_dtype(dtype), [&]<class T>(std::type_identity<T>) {
    size_t index = 0;
    for_each_element(tensor, [&](const void* element) {
      const T* parts = static_cast<const T*>(element);
      const size_t each = stack[0].entries.size();
      stack[index / each].entries[index % each] = {exact_of(parts[0]),
                                                   is_complex(dtype) ? exact_of(parts[1]) : 0};
      ++index;
    });
  });
  return stack;
}

ExactMatrix matrix_of(Kind kind, sheaf_dtype dtype, int64_t m, int64_t n, uint32_t seed) {
  return (real_dtype(dtype) == SHEAF_F64 ? matrix_in<double> : matrix_in<float>)(kind, is_complex(dtype), m,
                                                                                 n, seed);
}

ExactStack mixed_stack(sheaf_dtype dtype, int64_t count, int64_t m, int64_t n, uint32_t first_seed) {
  ExactStack stack;
  for (int i = 0; i < count; ++i)
    stack.push_back(matrix_of(static_cast<Kind>(i % kKinds), dtype, m, n, first_seed + i));
  return stack;
}

ExactStack normal_stack(sheaf_dtype dtype, int64_t count, int64_t m, int64_t n, uint32_t first_seed) {
  ExactStack stack;
  for (int i = 0; i < count; ++i) stack.push_back(matrix_of(Kind::kNormal, dtype, m, n, first_seed + i));
  return stack;
}

}  // namespace sheaf::test
