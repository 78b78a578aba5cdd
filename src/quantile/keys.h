// Keys: the twelve dtypes reduced to three ordered types, so that selection is written once.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/dtype.h"
#include "simd/half.h"

namespace sheaf::quantiles {

// A float of up to 32 bits becomes an integer of the same order, which compares faster. F64 stays as it is,
// because most targets have a minimum of doubles and none of 64-bit integers.
template <class T>
using KeyOf = std::conditional_t<sizeof(T) <= 4, int32_t,
                                 std::conditional_t<std::is_same_v<T, double>, double, int64_t>>;

// Calls `visit(std::type_identity<Key>())` for the key of `dtype`.
template <class Visitor>
void visit_key(sheaf_dtype dtype, const Visitor& visit) {
  visit_dtype(dtype, [&]<class T>(std::type_identity<T>) { visit(std::type_identity<KeyOf<T>>()); });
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
template <class T>
concept NarrowFloat = sizeof(T) <= 4 && !std::is_integral_v<T>;

template <NarrowFloat T>
using BitsOf = std::conditional_t<sizeof(T) == 4, int32_t, int16_t>;
template <NarrowFloat T>
constexpr int32_t kMagnitudeBits = std::numeric_limits<BitsOf<T>>::max();
template <NarrowFloat T>
constexpr int32_t kInfinityBits = sizeof(T) == 4               ? 0x7f800000
                                  : std::is_same_v<T, Float16> ? 0x7c00
                                                               : 0x7f80;

// The integers whose keys are their bits, with the top one inverted.
template <class T>
concept WideUnsigned = sizeof(T) >= 4 && std::is_unsigned_v<T>;

template <class T>
T element_of(KeyOf<T> key) {
  if constexpr (NarrowFloat<T>) {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(key ^ (key >> 31 & kMagnitudeBits<T>)));
  } else if constexpr (WideUnsigned<T>) {
    return static_cast<T>(key ^ kLowest<KeyOf<T>>);
  } else {
    return static_cast<T>(key);
  }
}

// Whether a key that has been read, and not yet screened, came from a float's NaN.
template <class Key>
bool marks_nan(Key key) {
  return std::is_integral_v<Key> ? key == kHighest<Key> : std::isnan(key);
}

}  // namespace sheaf::quantiles
