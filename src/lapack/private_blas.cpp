// pkgconfig/dependencies.cmake has the linker options that send OpenBLAS here.
#include "lapack/private_blas.h"

#include <sys/mman.h>

#include <cstddef>
#include <utility>

#include "core/error.h"

#ifdef SHEAF_SHARED_BLAS

void sheaf::lapack::reserve_blas_buffer() {}
void sheaf::lapack::release_blas_buffer() {}

#else

namespace {

// OpenBLAS's BUFFER_SIZE on x86-64, and its padding. That on arm64 is smaller.
constexpr size_t kBufferBytes = size_t{129} << 20;

// How OpenBLAS's own pool asks for a buffer. It has no threads here, but in 0.3.29 it would map one on
// loading.
constexpr int kPoolPosition = 2;

// OpenBLAS keeps what it has mapped, so it maps again only when more are reserved than ever before.
int reserved_buffers = 0;
int mapped_buffers = 0;

thread_local void* own_buffer = nullptr;
thread_local bool own_buffer_is_free = false;

}  // namespace

extern "C" {

void* __real_blas_memory_alloc(int position);
void __real_blas_memory_free(void* buffer);

void* __wrap_blas_memory_alloc(int position) {
  if (position == kPoolPosition) return nullptr;
  return std::exchange(own_buffer_is_free, false) ? own_buffer : __real_blas_memory_alloc(position);
}

void __wrap_blas_memory_free(void* buffer) {
  if (buffer != own_buffer) return __real_blas_memory_free(buffer);
  own_buffer_is_free = true;
}

// Stands for OPENBLAS_NUM_THREADS. At 1 OpenBLAS starts no pool, which would spin on loading and hold a
// buffer for each CPU.
int __wrap_openblas_num_threads_env() { return 1; }

// Stands for OpenBLAS's destructor, which at exit unmaps the buffers under any thread that is still using
// them.
void keep_openblas_at_exit() {}

}  // extern "C"

void sheaf::lapack::reserve_blas_buffer() {
  if (reserved_buffers == mapped_buffers) {
    void* room = mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) fail(SHEAF_ERROR_MEMORY, "could not map ", kBufferBytes, " bytes for OpenBLAS");
    munmap(room, kBufferBytes);
    ++mapped_buffers;
  }
  ++reserved_buffers;
  own_buffer = __real_blas_memory_alloc(0);
  own_buffer_is_free = true;
}

void sheaf::lapack::release_blas_buffer() {
  own_buffer_is_free = false;
  __real_blas_memory_free(std::exchange(own_buffer, nullptr));
  --reserved_buffers;
}

#endif
