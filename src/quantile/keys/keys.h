// Keys: the twelve dtypes reduced to three ordered types, so that selection is written once.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/dtype.h"
#include "simd/half.h"

namespace sheaf::quantile {

// A float of up to 32 bits becomes an integer of the same order, which compares faster. F64 stays as it is,
// because most targets have a minimum of doubles and none of 64-bit integers.
template <class T>
using KeyOf = std::conditional_t<sizeof(T) <= 4, int32_t,
                                 std::conditional_t<std::is_same_v<T, double>, double, int64_t>>;

// F64 can have an integer key too, for methods that take keys apart or must tell -0 from +0.
template <class T>
using IntegerKeyOf = std::conditional_t<sizeof(T) <= 4, int32_t, int64_t>;

template <class Visitor>
void visit_integer_key(sheaf_dtype dtype, const Visitor& visit) {
  element_bytes(dtype) <= 4 ? visit(std::type_identity<int32_t>()) : visit(std::type_identity<int64_t>());
}

// Calls `visit(std::type_identity<Key>())` for the key of `dtype`.
template <class Visitor>
void visit_key(sheaf_dtype dtype, const Visitor& visit) {
  if (dtype == SHEAF_F64) return visit(std::type_identity<double>());
  visit_integer_key(dtype, visit);
}

// It also pads, and stands for NaN: no rank below a slice's count of numbers can tell the difference.
template <class Key>
constexpr Key kHighest = std::is_integral_v<Key> ? std::numeric_limits<Key>::max()
                                                 : std::numeric_limits<Key>::infinity();
template <class Key>
constexpr Key kLowest = std::is_integral_v<Key> ? std::numeric_limits<Key>::min() : -kHighest<Key>;

// The greatest key below one that is not kLowest.
template <class Key>
Key key_below(Key key) {
  if constexpr (std::is_integral_v<Key>) {
    return key - 1;
  } else {
    return std::nextafter(key, kLowest<Key>);
  }
}

// The floats whose keys are their bits, with the magnitude inverted where the sign is set.
template <class T, class Key>
concept FloatAsInteger = std::is_integral_v<Key> && !std::is_integral_v<T>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 2, int16_t, IntegerKeyOf<T>>;
template <class T>
constexpr IntegerKeyOf<T> kMagnitudeBits = std::numeric_limits<BitsOf<T>>::max();
template <class T>
constexpr int64_t kInfinityBits = sizeof(T) == 8               ? 0x7ff0000000000000
                                  : sizeof(T) == 4             ? 0x7f800000
                                  : std::is_same_v<T, Float16> ? 0x7c00
                                                               : 0x7f80;

// The integers whose keys are their bits, with the top one inverted.
template <class T>
concept WideUnsigned = sizeof(T) >= 4 && std::is_unsigned_v<T>;

template <class T, class Key>
T element_of(Key key) {
  if constexpr (FloatAsInteger<T, Key>) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(key ^ (key >> (8 * sizeof(Key) - 1) & kMagnitudeBits<T>)));
  } else if constexpr (WideUnsigned<T>) {
    return static_cast<T>(key ^ kLowest<Key>);
  } else {
    return static_cast<T>(key);
  }
}

// Whether a key that has been read, before replace_nans, came from a float's NaN.
template <class Key>
bool marks_nan(Key key) {
  return std::is_integral_v<Key> ? key == kHighest<Key> : std::isnan(key);
}

}  // namespace sheaf::quantile
