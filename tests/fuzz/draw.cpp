#include "draw.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "support/operations.h"

namespace sheaf::fuzz {
namespace {

constexpr uint8_t kUnwritten = 0x5a;

int fraction_bits(sheaf_dtype dtype) {
  return dtype == SHEAF_F64 ? 52 : dtype == SHEAF_F32 ? 23 : dtype == SHEAF_F16 ? 10 : 7;
}

int exponent_bits(sheaf_dtype dtype) { return dtype == SHEAF_F64 ? 11 : dtype == SHEAF_F16 ? 5 : 8; }

Real decode(sheaf_dtype dtype, uint64_t bits) {
  const int64_t spare = 64 - 8 * test::bytes_per_element(dtype);
  if (dtype >= SHEAF_U8) return static_cast<Real>(bits);
  if (dtype >= SHEAF_I8) return static_cast<Real>(static_cast<int64_t>(bits << spare) >> spare);
  const uint64_t unit = uint64_t{1} << fraction_bits(dtype);
  const int top = (1 << exponent_bits(dtype)) - 1;
  const int exponent = static_cast<int>(bits / unit) & top;
  const Real magnitude = exponent == top
                             ? (bits % unit == 0 ? INFINITY : NAN)
                             : std::ldexp(static_cast<Real>(bits % unit + (exponent > 0 ? unit : 0)),
                                          std::max(exponent, 1) - top / 2 - fraction_bits(dtype));
  return (bits << spare >> 63) != 0 ? -magnitude : magnitude;
}

}  // namespace

uint8_t Draw::byte() {
  state_ = state_ * 6364136223846793005 + 1442695040888963407;
  if (bytes_.empty()) return state_ >> 56;
  const uint8_t next = bytes_.front();
  bytes_ = bytes_.subspan(1);
  state_ += next;
  return next;
}

uint64_t Draw::bits(int64_t bytes) {
  uint64_t value = 0;
  while (bytes-- > 0) value = value << 8 | byte();
  return value;
}

int64_t Draw::between(int64_t low, int64_t high) {
  const uint64_t choices = high - low + 1;
  return low + static_cast<int64_t>(bits(choices <= 32 ? 1 : 3) % choices);
}

Format format_of(sheaf_dtype float_dtype) {
  const uint64_t infinity = ((uint64_t{1} << exponent_bits(float_dtype)) - 1) << fraction_bits(float_dtype);
  return {std::ldexp(Real{1}, -fraction_bits(float_dtype)), decode(float_dtype, 1),
          decode(float_dtype, infinity - 1)};
}

Array::Array(Draw& draw, sheaf_dtype dtype, Shape shape, Role role)
    : dtype_(dtype),
      bytes_(test::bytes_per_element(dtype)),
      shape_(std::move(shape)),
      strides_(shape_.size()) {
  const bool plain = draw.one_in(2);
  std::vector<size_t> axes(shape_.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  for (size_t i = 1; i < axes.size() && !plain; ++i)
    std::swap(axes[i], axes[draw.between(0, static_cast<int64_t>(i))]);

  int64_t span = 1;
  for (const size_t axis : axes) {
    const bool repeats = !plain && role == Role::kInput && draw.one_in(12);
    const int64_t stride = repeats ? 0 : span + (!plain && draw.one_in(4) ? draw.between(1, 3) : 0);
    const int64_t reach = stride * std::max<int64_t>(shape_[axis] - 1, 0);
    const bool reversed = !plain && draw.one_in(4);
    strides_[axis] = reversed ? -stride : stride;
    first_ += reversed ? reach : 0;
    span += reach;
  }
  block_.assign(span * bytes_, kUnwritten);
  tensor_ = test::TensorHandle(&block_[first_ * bytes_], dtype, shape_, strides_);
  if (role == Role::kInput) fill(draw);
}

void Array::fill(Draw& draw) {
  const sheaf_dtype dtype = real_dtype(dtype_);
  const int64_t bytes = test::bytes_per_element(dtype);
  const int64_t parts = bytes_ / bytes;
  enum { kRaw, kFewValues, kOneScale };
  const int64_t style = draw.between(kRaw, kOneScale + 1);
  const int top = (1 << exponent_bits(dtype)) - 2;
  const int64_t highest = draw.one_in(2)   ? top / 2
                          : draw.one_in(2) ? draw.between(0, top)
                                           : top * draw.between(0, 1);
  const int64_t spread = draw.one_in(2) ? 2 : draw.between(0, top);
  const uint64_t sign = draw.one_in(3) ? 0 : uint64_t{1} << (8 * bytes - 1);
  for (int64_t index = 0; index < tensor_.size() * parts; ++index) {
    uint64_t bits = style == kFewValues ? draw.byte() * 0x0101010101010101U : draw.bits(bytes);
    if (style != kRaw && dtype <= SHEAF_BF16) {
      const uint64_t exponent =
          std::max<int64_t>(highest - (style == kFewValues ? bits & 1 : draw.between(0, spread)), 0);
      const uint64_t fraction = style == kFewValues ? 0 : bits % (uint64_t{1} << fraction_bits(dtype));
      const bool zero = style == kFewValues && (bits & 6) == 0;
      bits = (bits & sign) | (zero ? 0 : exponent << fraction_bits(dtype) | fraction);
    } else if (style != kRaw) {
      bits = style == kFewValues ? bits & 3 : bits & (sign | ((uint64_t{1} << (8 * bytes - 1)) - 1));
    }
    std::memcpy(&block_[byte_offset(index / parts) + index % parts * bytes], &bits, bytes);
  }
}

int64_t Array::byte_offset(int64_t index) const {
  int64_t offset = first_;
  for (size_t axis = shape_.size(); axis-- > 0; index /= shape_[axis])
    offset += index % shape_[axis] * strides_[axis];
  return offset * bytes_;
}

std::vector<Real> Array::values() const {
  std::vector<Real> values(tensor_.size());
  for (int64_t index = 0; index < std::ssize(values); ++index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &block_[byte_offset(index)], bytes_);
    values[index] = decode(dtype_, bits);
  }
  return values;
}

bool Array::gaps_intact() const {
  std::vector<uint8_t> gaps = block_;
  for (int64_t index = 0; index < tensor_.size(); ++index)
    std::memset(&gaps[byte_offset(index)], kUnwritten, bytes_);
  return std::count(gaps.begin(), gaps.end(), kUnwritten) == std::ssize(gaps);
}

}  // namespace sheaf::fuzz
