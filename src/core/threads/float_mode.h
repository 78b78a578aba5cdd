// Scopes that set the current thread's floating-point mode.
//
// Each is a barrier to the compiler for loads and stores. Arithmetic on values that stay in registers may
// still move across it, so load the operands and store the results inside the scope.
#pragma once

#include <cfenv>
#include <cstdint>

namespace sheaf {

// The register that governs vector arithmetic: MXCSR, which also holds the flags, or FPCR.
namespace float_control {

#if defined(__x86_64__)
using Word = uint32_t;
constexpr Word kDefault = 0x1F80;
constexpr Word kFlags = 0x3F;
constexpr Word kFlush = 0x8000;  // flush-to-zero
inline Word read() {
  Word word;
  asm volatile("stmxcsr %0" : "=m"(word) : : "memory");
  return word;
}
inline void write(Word word) { asm volatile("ldmxcsr %0" : : "m"(word) : "memory"); }
#elif defined(__aarch64__)
using Word = uint64_t;
constexpr Word kFlush = 0;  // subnormals cost these CPUs little, and their one switch zeroes operands too
inline Word read() {
  Word word;
  asm volatile("mrs %0, fpcr" : "=r"(word) : : "memory");
  return word;
}
inline void write(Word word) { asm volatile("msr fpcr, %0" : : "r"(word) : "memory"); }
#else
using Word = uint32_t;
constexpr Word kFlush = 0;
inline Word read() { return 0; }
inline void write(Word /*word*/) {}
#endif

// Replaces the bits of `mask` by those of `bits` until the scope ends.
class Scope {
 public:
  Scope(Word mask, Word bits) : saved_(read()) { write((saved_ & ~mask) | (bits & mask)); }
  ~Scope() { write(saved_); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  Word saved_;
};

}  // namespace float_control

// Subnormal results become zero, which spares the slow path that many CPUs take for them. Operands are read
// as they are, so a kernel may scale its input inside the scope.
class FlushSubnormals : float_control::Scope {
 public:
  FlushSubnormals() : Scope(float_control::kFlush, float_control::kFlush) {}
};

// Round to nearest, with subnormals and without traps. The end of the scope restores the flags as well as the
// mode: an x87 flag whose trap the host has enabled would fire at the host's next x87 instruction.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  ~DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  float_control::Word sse_;
  uint16_t x87_control_, x87_flags_;
#else
  fenv_t saved_;
#endif
};

}  // namespace sheaf
