// The elements that matrix kernels compute on: float, double, and a Complex of either.
#pragma once

#include <sheaf/sheaf.h>

#include <type_traits>

namespace sheaf {

// As callers store it. simd/complex-inl.h has the arithmetic.
template <class R>
struct Complex {
  Complex() = default;
  constexpr explicit Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}

  R re, im;
};

// Halves are computed as floats; every other dtype as itself.
inline sheaf_dtype compute_dtype(sheaf_dtype stored) {
  return stored == SHEAF_F16 || stored == SHEAF_BF16 ? SHEAF_F32 : stored;
}

// Calls `visit(std::type_identity<T>())` for the element T in which matrices of `dtype` are computed.
template <class Visitor>
decltype(auto) visit_element(sheaf_dtype dtype, const Visitor& visit) {
  switch (dtype) {  // clang-format off
    case SHEAF_F64:  return visit(std::type_identity<double>());
    case SHEAF_C64:  return visit(std::type_identity<Complex<float>>());
    case SHEAF_C128: return visit(std::type_identity<Complex<double>>());
    default:         return visit(std::type_identity<float>());
  }  // clang-format on
}

}  // namespace sheaf
