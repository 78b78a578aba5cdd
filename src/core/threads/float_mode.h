#pragma once

#include <cfenv>

namespace sheaf {

// Round to nearest, with subnormals and without traps, on this thread until the scope ends.
class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    fegetmode(&saved_);
    fesetmode(FE_DFL_MODE);
  }
  ~DefaultFloatMode() { fesetmode(&saved_); }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  femode_t saved_;
};

}  // namespace sheaf
