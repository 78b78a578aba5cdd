#include "core/threads/float_mode.h"

namespace sheaf {

#if defined(__x86_64__)

// fegetenv and fesetenv would cost as much as a small call. This writes only what has changed.
namespace {

constexpr uint16_t kDefaultX87Control = 0x37F;
constexpr uint16_t kX87Flags = 0x80FF;  // the exceptions, and the bits that say that a trap is pending

uint16_t x87_control() {
  uint16_t word;
  asm volatile("fnstcw %0" : "=m"(word));
  return word;
}

uint16_t x87_flags() {
  uint16_t word;
  asm volatile("fnstsw %0" : "=a"(word));
  return word & kX87Flags;
}

// Unlike fldcw, this does not fire a pending trap.
void set_x87(uint16_t control, uint16_t flags) {
  fenv_t environment;
  asm volatile("fnstenv %0" : "=m"(environment));
  environment.__control_word = control;
  environment.__status_word = (environment.__status_word & ~kX87Flags) | flags;
  asm volatile("fldenv %0" : : "m"(environment));
}

}  // namespace

DefaultFloatMode::DefaultFloatMode()
    : sse_(float_control::read()), x87_control_(x87_control()), x87_flags_(x87_flags()) {
  if ((sse_ & ~float_control::kFlags) != float_control::kDefault)
    float_control::write(float_control::kDefault);
  if (x87_control_ != kDefaultX87Control) set_x87(kDefaultX87Control, 0);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (x87_control() != x87_control_ || x87_flags() != x87_flags_) set_x87(x87_control_, x87_flags_);
  float_control::write(sse_);
}

#else

DefaultFloatMode::DefaultFloatMode() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatMode::~DefaultFloatMode() { std::fesetenv(&saved_); }

#endif

}  // namespace sheaf
