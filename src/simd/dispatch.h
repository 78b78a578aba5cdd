// The instances of a kernel's templates, one for each element of core/number.h, and the choice among them.
#pragma once

#include "core/number.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names

// The build compiles each file of a folder named `lanes` twice, for real and for complex elements, so that no
// one file takes long. Such a file holds nothing but templates and their instances.
#define SHEAF_FOR_REAL_ELEMENTS(each, ...) \
  each(float, __VA_ARGS__);                \
  each(double, __VA_ARGS__)
#define SHEAF_FOR_COMPLEX_ELEMENTS(each, ...) \
  each(Complex<float>, __VA_ARGS__);          \
  each(Complex<double>, __VA_ARGS__)
#define SHEAF_FOR_ALL_ELEMENTS(...)     \
  SHEAF_FOR_REAL_ELEMENTS(__VA_ARGS__); \
  SHEAF_FOR_COMPLEX_ELEMENTS(__VA_ARGS__)
#if defined(SHEAF_COMPLEX_LANES)
#define SHEAF_FOR_ELEMENTS SHEAF_FOR_COMPLEX_ELEMENTS
#elif defined(SHEAF_LANES)
#define SHEAF_FOR_ELEMENTS SHEAF_FOR_REAL_ELEMENTS
#else
#define SHEAF_FOR_ELEMENTS SHEAF_FOR_ALL_ELEMENTS
#endif

#define SHEAF_FUNCTION_INSTANCE(T, function) template decltype(function<T>) function<T>
#define SHEAF_CLASS_INSTANCE(T, linkage, name) linkage template class name<T>
#define SHEAF_PACK_INSTANCE(T, linkage, name, width) linkage template class name<PackOf<T, width>>

#define SHEAF_INSTANTIATE(function) SHEAF_FOR_ELEMENTS(SHEAF_FUNCTION_INSTANCE, function)
#define SHEAF_INSTANTIATE_CLASS(name) SHEAF_FOR_ELEMENTS(SHEAF_CLASS_INSTANCE, , name)
#define SHEAF_INSTANTIATE_FOR_PACKS(name) SHEAF_FOR_ELEMENTS(SHEAF_PACK_INSTANCE, , name, 1)
#define SHEAF_INSTANTIATE_FOR_PAIRS(name) SHEAF_FOR_ELEMENTS(SHEAF_PACK_INSTANCE, , name, 2)
// A class that its header defines is compiled in one file, and declared so after its definition.
#define SHEAF_DECLARE_CLASS(name) SHEAF_FOR_ALL_ELEMENTS(SHEAF_CLASS_INSTANCE, extern, name)
#define SHEAF_DECLARE_FOR_PACKS(name) SHEAF_FOR_ALL_ELEMENTS(SHEAF_PACK_INSTANCE, extern, name, 1)
#define SHEAF_DECLARE_FOR_PAIRS(name) SHEAF_FOR_REAL_ELEMENTS(SHEAF_PACK_INSTANCE, extern, name, 2)

// Under HWY_ONCE, in an operation's namespace: `plan` as that of the best target, for the problem's element.
#define SHEAF_DISPATCH_PLAN(plan, Problem)                           \
  HWY_EXPORT(plan##_for_dtype);                                      \
  batch::Plan plan(const Context& context, const Problem& problem) { \
    return HWY_DYNAMIC_DISPATCH(plan##_for_dtype)(context, problem); \
  }
// In a target's namespace, after the template `plan<T>`.
#define SHEAF_DEFINE_PLAN(plan, Problem)                                                             \
  batch::Plan plan##_for_dtype(const Context& context, const Problem& problem) {                     \
    return visit_element(problem.dtype,                                                              \
                         [&]<class T>(std::type_identity<T>) { return plan<T>(context, problem); }); \
  }

// NOLINTEND(bugprone-macro-parentheses)
