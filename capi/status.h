// The one place where an exception becomes a status.
#pragma once

#include <sheaf/sheaf.h>

#include "core/memory/thread_storage.h"

namespace sheaf::capi {

// Makes the exception in flight this thread's last error, and gives its status.
sheaf_status record_failure(const char* function) noexcept;

template <class Body>
sheaf_status guarded(const char* function, const Body& body) noexcept {
  if (!claim_thread_storage()) return SHEAF_ERROR_MEMORY;
  try {
    body();
    return SHEAF_OK;
  } catch (...) {
    return record_failure(function);
  }
}

}  // namespace sheaf::capi
