// Turns a fuzzer's bytes into arguments.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <span>
#include <vector>

#include "support/handles.h"

namespace sheaf::fuzz {

using test::Shape;

// Wide enough to hold any element exactly, and its square without overflow.
using Real = long double;

// Reads choices from the bytes, and from a generator that they seed once they run out.
class Draw {
 public:
  explicit Draw(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  uint8_t byte();
  uint64_t bits(int64_t bytes);
  int64_t between(int64_t low, int64_t high);
  bool one_in(int64_t odds) { return between(1, odds) == odds; }
  // Some of the bits of `all`.
  uint32_t flags(uint32_t all) { return static_cast<uint32_t>(bits(4)) & all; }

 private:
  std::span<const uint8_t> bytes_;
  uint64_t state_ = 1;
};

struct Format {
  Real epsilon, smallest, largest;
};

Format format_of(sheaf_dtype float_dtype);

// A tensor in a block of exactly its own span, with axes in any order, gaps and reversals.
class Array {
 public:
  enum class Role { kInput, kOutput };

  // An input may also repeat elements. Its values are small integers, numbers of one scale, or raw bits.
  Array(Draw& draw, sheaf_dtype dtype, Shape shape, Role role);

  sheaf_tensor* handle() const { return tensor_; }
  // Of a real dtype, in row-major order.
  std::vector<Real> values() const;
  // Whether all that is not an element of an output still holds its first bytes.
  bool gaps_intact() const;

 private:
  int64_t byte_offset(int64_t index) const;
  void fill(Draw& draw);

  sheaf_dtype dtype_;
  int64_t bytes_;
  Shape shape_;
  Shape strides_;
  int64_t first_ = 0;
  std::vector<uint8_t> block_;
  test::TensorHandle tensor_;
};

// Throws if a promise of sheaf.h does not hold.
void require(bool holds, const char* promise);

void check_matrix_call(Draw& draw, const sheaf_context* context);
void check_quantile_call(Draw& draw, const sheaf_context* context);
// Makes one call, as the bytes choose.
void check_call(std::span<const uint8_t> bytes);

}  // namespace sheaf::fuzz
