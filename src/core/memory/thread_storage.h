#pragma once

namespace sheaf {

// In a library loaded by dlopen, glibc allocates a thread's thread-local variables at their first use, and
// aborts the process if it cannot. Throwing an exception is such a use. This brings the allocation forward to
// a moment when memory is known to be free. If it gives false, the thread must neither throw nor use such a
// variable.
bool claim_thread_storage() noexcept;

}  // namespace sheaf
