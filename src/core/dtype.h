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

// Calls `visit(std::type_identity<T>())` for the type T that `dtype` names.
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
    default: fail(SHEAF_ERROR_DTYPE, "dtype: expected a value from SHEAF_F32 to SHEAF_U64, got ", dtype);
  }  // clang-format on
}

inline int64_t element_bytes(sheaf_dtype dtype) {
  return visit_dtype(dtype, []<class T>(std::type_identity<T>) { return int64_t{sizeof(T)}; });
}

inline bool is_float(sheaf_dtype dtype) { return dtype >= SHEAF_F32 && dtype <= SHEAF_BF16; }

// Of a float dtype, with the leading bit.
inline int significand_bits(sheaf_dtype dtype) {
  static constexpr int kBits[] = {24, 53, 11, 8};
  return kBits[dtype - SHEAF_F32];
}

inline const char* dtype_name(sheaf_dtype dtype) {
  static constexpr const char* kNames[] = {"F32", "F64", "F16", "BF16", "I8",  "I16",
                                           "I32", "I64", "U8",  "U16",  "U32", "U64"};
  return kNames[dtype - SHEAF_F32];
}

}  // namespace sheaf
