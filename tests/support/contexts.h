// Contexts that choose the family of kernels, whatever the shape. A handle is the address of a Context.
#pragma once

#include "core/context.h"
#include "support/handles.h"

namespace sheaf::test {

// Lanes still leave the longest sides to the blocked kernels.
inline ContextHandle context_for(Family family, int threads = 1) {
  ContextHandle handle(threads, family == Family::kLapack ? 0 : Context::kFastestKernel);
  reinterpret_cast<Context*>(static_cast<sheaf_context*>(handle))->family = family;
  return handle;
}

}  // namespace sheaf::test
