#include "status.h"

#include <cstdio>
#include <iterator>
#include <new>

#include "core/error.h"

namespace sheaf::capi {
namespace {

// Fixed, so that running out of memory can be reported. It holds two shapes of the highest rank.
thread_local char last_error[2048];

sheaf_status record(sheaf_status status, const char* function, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s: %s", function, message);
  return status;
}

}  // namespace

sheaf_status record_failure(const char* function) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), function, error.what());
  } catch (const std::bad_alloc&) {
    return record(SHEAF_ERROR_MEMORY, function, "could not allocate memory");
  } catch (const std::exception& error) {
    return record(SHEAF_ERROR_INTERNAL, function, error.what());
  } catch (...) {
    return record(SHEAF_ERROR_INTERNAL, function, "an unknown exception");
  }
}

}  // namespace sheaf::capi

const char* sheaf_last_error() {
  return sheaf::claim_thread_storage() ? sheaf::capi::last_error : "could not allocate memory";
}

const char* sheaf_status_name(sheaf_status status) {
  static constexpr const char* kNames[] = {
      "SHEAF_OK",
      "SHEAF_ERROR_ARGUMENT",
      "SHEAF_ERROR_SHAPE",
      "SHEAF_ERROR_DTYPE",
      "SHEAF_ERROR_TOO_LARGE",
      "SHEAF_ERROR_MEMORY",
      "SHEAF_ERROR_CONVERGENCE",
      "SHEAF_ERROR_CANCELLED",
      "SHEAF_ERROR_UNSUPPORTED",
      "SHEAF_ERROR_INTERNAL",
  };
  return status >= 0 && status < std::ssize(kNames) ? kNames[status] : "an unknown status";
}
