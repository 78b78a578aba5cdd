// Run-time choice of the SIMD target for a function template over float and double.
#pragma once

#include <type_traits>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists

// In a target's namespace, after the template: HWY_EXPORT takes only plain names.
#define SHEAF_NAME_INSTANCES(function)              \
  constexpr auto& function##_f32 = function<float>; \
  constexpr auto& function##_f64 = function<double>

// Under HWY_ONCE: defines the template that a header has declared, as a call of the best target's.
#define SHEAF_DISPATCH(Result, function, parameters, arguments) \
  HWY_EXPORT(function##_f32);                                   \
  HWY_EXPORT(function##_f64);                                   \
  template <class T>                                            \
  Result function parameters {                                  \
    if constexpr (std::is_same_v<T, float>) {                   \
      return HWY_DYNAMIC_DISPATCH(function##_f32) arguments;    \
    } else {                                                    \
      return HWY_DYNAMIC_DISPATCH(function##_f64) arguments;    \
    }                                                           \
  }                                                             \
  template decltype(function<float>) function<float>;           \
  template decltype(function<double>) function<double>

// NOLINTEND(bugprone-macro-parentheses)
