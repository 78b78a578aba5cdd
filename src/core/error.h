// The exception that carries a status and its message to the C boundary.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

namespace sheaf {

class Error : public std::runtime_error {
 public:
  Error(sheaf_status status, const std::string& message) : std::runtime_error(message), status_(status) {}

  sheaf_status status() const { return status_; }

 private:
  sheaf_status status_;
};

// Throws an Error. The message reads "argument: expected this, got that".
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(sheaf_status status, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(status, message.str());
}

inline void check_flags(uint32_t flags, uint32_t defined) {
  if ((flags & ~defined) != 0) {
    fail(SHEAF_ERROR_ARGUMENT, "flags: expected only bits of 0x", std::hex, defined, ", got 0x", flags);
  }
}

}  // namespace sheaf
