#include "core/memory/thread_storage.h"

#include <pthread.h>

#include <cstdlib>
#include <exception>

namespace sheaf {
namespace {

// Twice what the library has, nearly all of it OpenBLAS's.
constexpr size_t kThreadStorageBytes = 124 << 10;

// Set on the threads that have their storage. Reading a key allocates nothing.
pthread_key_t has_claimed;
bool has_key = false;

[[gnu::constructor]] void create_key() { has_key = pthread_key_create(&has_claimed, nullptr) == 0; }

// One variable brings the library's whole block.
thread_local volatile int exceptions_in_flight;

}  // namespace

bool claim_thread_storage() noexcept {
  if (has_key && pthread_getspecific(has_claimed) != nullptr) return true;
  void* volatile room = std::malloc(kThreadStorageBytes);
  if (room == nullptr) return false;
  std::free(room);
  exceptions_in_flight = std::uncaught_exceptions();  // the C++ runtime has a block of its own
  if (has_key) pthread_setspecific(has_claimed, &has_claimed);
  return true;
}

}  // namespace sheaf
