// Element types, and the step from a run-time dtype to a C++ type.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <type_traits>

#include "core/error.h"

namespace sheaf {

// The 16-bit floats, as bit patterns. simd/half.h converts them.
enum class Float16 : uint16_t {};
enum class BFloat16 : uint16_t {};

// Calls `visit(std::type_identity<T>())` for the type T that a real `dtype` names.
template <class Visitor>
decltype(auto) visit_dtype(sheaf_dtype dtype, Visitor&& visit) {
  switch (dtype) {  // clang-format off
    case SHEAF_F32:  return visit(std::type_identity<float>());
    case SHEAF_F64:  return visit(std::type_identity<double>());
    case SHEAF_F16:  return visit(std::type_identity<Float16>());
    case SHEAF_BF16: return visit(std::type_identity<BFloat16>());
    case SHEAF_I8:   return visit(std::type_identity<int8_t>());
    case SHEAF_I16:  return visit(std::type_identity<int16_t>());
    case SHEAF_I32:  return visit(std::type_identity<int32_t>());
    case SHEAF_I64:  return visit(std::type_identity<int64_t>());
    case SHEAF_U8:   return visit(std::type_identity<uint8_t>());
    case SHEAF_U16:  return visit(std::type_identity<uint16_t>());
    case SHEAF_U32:  return visit(std::type_identity<uint32_t>());
    case SHEAF_U64:  return visit(std::type_identity<uint64_t>());
    default: fail(SHEAF_ERROR_DTYPE, "dtype: expected a value from SHEAF_F32 to SHEAF_C128, got ", dtype);
  }  // clang-format on
}

inline bool is_complex(sheaf_dtype dtype) { return dtype == SHEAF_C64 || dtype == SHEAF_C128; }

// The dtype of a complex number's parts; any other is its own.
inline sheaf_dtype real_dtype(sheaf_dtype dtype) {
  return is_complex(dtype) ? dtype - SHEAF_C64 + SHEAF_F32 : dtype;
}

inline int64_t element_bytes(sheaf_dtype dtype) {
  const auto bytes = []<class T>(std::type_identity<T>) { return int64_t{sizeof(T)}; };
  return visit_dtype(real_dtype(dtype), bytes) * (is_complex(dtype) ? 2 : 1);
}

inline bool is_float(sheaf_dtype dtype) { return dtype >= SHEAF_F32 && dtype <= SHEAF_BF16; }

// Of a float or complex dtype, with the leading bit.
inline int significand_bits(sheaf_dtype dtype) {
  static constexpr int kBits[] = {24, 53, 11, 8};
  return kBits[real_dtype(dtype) - SHEAF_F32];
}

inline const char* dtype_name(sheaf_dtype dtype) {
  static constexpr const char* kNames[] = {"F32", "F64", "F16", "BF16", "I8",  "I16", "I32",
                                           "I64", "U8",  "U16", "U32",  "U64", "C64", "C128"};
  return kNames[dtype - SHEAF_F32];
}

// For an argument that is ordered or weighed.
inline void require_real(const char* name, sheaf_dtype dtype) {
  if (is_complex(dtype)) {
    fail(SHEAF_ERROR_DTYPE, name, ": expected a real dtype, as complex numbers have no order, got ",
         dtype_name(dtype));
  }
}

}  // namespace sheaf
