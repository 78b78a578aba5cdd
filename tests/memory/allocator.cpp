// link_options.txt sends the library's malloc, calloc and free here, and so do these operators.
#include "allocator.h"

#include <cstdlib>
#include <new>

sheaf::test::Heap sheaf::test::heap;

namespace {

using sheaf::test::heap;

template <class Allocate>
void* counted(size_t bytes, const Allocate& allocate) {
  heap.requested_bytes += static_cast<int64_t>(bytes);
  void* block = heap.requests++ == heap.refused_request ? nullptr : allocate();
  if (block != nullptr) ++heap.live_blocks;
  return block;
}

}  // namespace

extern "C" {

void* __real_malloc(size_t bytes);
void* __real_calloc(size_t count, size_t bytes);
void __real_free(void* block);

void* __wrap_malloc(size_t bytes) {
  return counted(bytes, [&] { return __real_malloc(bytes); });
}

void* __wrap_calloc(size_t count, size_t bytes) {
  return counted(count * bytes, [&] { return __real_calloc(count, bytes); });
}

void __wrap_free(void* block) {
  if (block != nullptr) --heap.live_blocks;
  __real_free(block);
}

}  // extern "C"

void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return __wrap_malloc(bytes); }
void* operator new(size_t bytes) {
  if (void* block = __wrap_malloc(bytes)) return block;
  throw std::bad_alloc();
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete(void* block) noexcept { __wrap_free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { __wrap_free(block); }
void operator delete[](void* block) noexcept { __wrap_free(block); }
void operator delete[](void* block, size_t /*bytes*/) noexcept { __wrap_free(block); }
