// Borrows oneTBB's workers for one call. threads.h is the interface that operations use.
#pragma once

#include "core/function_ref.h"

namespace sheaf {

// The CPUs that the process may use; 1 in a forked child, which has no workers.
int available_threads();

// Runs `lead` on the caller and offers `help` to `helpers` workers. Returns when `lead` has, and so has each
// `help` that began before then. Neither may throw.
void run_team(int helpers, FunctionRef<void()> lead, FunctionRef<void()> help);

}  // namespace sheaf
