#pragma once

#include <hwy/highway.h>

#include <cstdint>

#include "support/catch.h"

namespace sheaf::test {

// Runs `body` once on each SIMD target that both the build and this CPU have.
template <class Body>
void for_each_simd_target(const Body& body) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO("SIMD target " << hwy::TargetName(target));
    body();
  }
}

}  // namespace sheaf::test
