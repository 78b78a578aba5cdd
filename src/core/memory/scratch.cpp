#include "core/memory/scratch.h"

#include <pthread.h>

#include <memory>
#include <new>
#include <vector>

#include "core/error.h"
#include "core/memory/buffer.h"

namespace sheaf {
namespace {

// A larger buffer goes back to the system when its scope ends: its job dwarfs the cost of allocating.
constexpr int64_t kLargestKeptBytes = int64_t{16} << 20;

}  // namespace

// The k-th live request of a thread is served by its k-th buffer.
struct Scratch::Pool {
  std::vector<Buffer> buffers;
  size_t in_use = 0;
};

// A pthread key rather than a thread_local object, which would be destroyed before exit handlers run.
Scratch::Pool& Scratch::thread_pool() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  static int key_error = 0;
  pthread_once(&once, [] {
    key_error = pthread_key_create(&key, [](void* pool) { delete static_cast<Pool*>(pool); });
  });
  if (key_error != 0) throw std::bad_alloc();
  if (void* pool = pthread_getspecific(key)) return *static_cast<Pool*>(pool);
  auto pool = std::make_unique<Pool>();
  if (pthread_setspecific(key, pool.get()) != 0) throw std::bad_alloc();
  return *pool.release();
}

Scratch::Scratch() : pool_(thread_pool()), first_buffer_(pool_.in_use) {}

Scratch::~Scratch() {
  for (; pool_.in_use > first_buffer_; --pool_.in_use) {
    Buffer& buffer = pool_.buffers[pool_.in_use - 1];
    if (buffer.bytes() > kLargestKeptBytes) buffer = Buffer();
  }
}

void* Scratch::take_bytes(int64_t count, int64_t element_bytes) {
  int64_t bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes)) {
    fail(SHEAF_ERROR_TOO_LARGE, "scratch: expected under 2^63 bytes, got ", count, " elements");
  }
  if (pool_.in_use == pool_.buffers.size()) pool_.buffers.emplace_back();
  Buffer& buffer = pool_.buffers[pool_.in_use];
  if (buffer.data() == nullptr || buffer.bytes() < bytes) {
    buffer = Buffer();  // so that the old and the new block never exist together
    buffer = Buffer(bytes);
  }
  ++pool_.in_use;
  return buffer.data();
}

}  // namespace sheaf
