#include <sheaf/sheaf.h>

#include <atomic>
#include <exception>
#include <memory>
#include <sstream>
#include <string>

#include "core/threads/threads.h"
#include "lapack/blas_info.h"
#include "simd/target.h"

namespace {

std::string describe_runtime() {
  std::ostringstream line;
  line.exceptions(std::ios::badbit);
  line << "sheaf " << SHEAF_MAJOR << '.' << SHEAF_MINOR << '.' << SHEAF_PATCH << "; SIMD "
       << sheaf::simd::target_in_use() << "; " << sheaf::blas_description() << "; threads "
       << sheaf::thread_limit(sheaf::Context());
  return line.str();
}

}  // namespace

uint32_t sheaf_version() { return SHEAF_MAJOR * 10000 + SHEAF_MINOR * 100 + SHEAF_PATCH; }

// The line is never freed, and is published without a lock that a fork could leave held.
const char* sheaf_runtime_info() {
  static std::atomic<const std::string*> published{nullptr};
  try {
    if (published == nullptr) {
      auto line = std::make_unique<const std::string>(describe_runtime());
      const std::string* none = nullptr;
      if (published.compare_exchange_strong(none, line.get())) return line.release()->c_str();
    }
    return published.load()->c_str();
  } catch (const std::exception&) {
    return "sheaf (no memory to say more)";
  }
}
