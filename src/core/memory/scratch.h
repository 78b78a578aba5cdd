// Working memory that each thread keeps between calls.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sheaf {

// A scope of scratch on the current thread. Scopes nest, and only the innermost may take. Once a thread has
// run a job, running it again does not touch the heap.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // Uninitialised, aligned to a cache line, and valid until the scope ends.
  template <class T>
  T* take(int64_t count, int64_t element_bytes = sizeof(T)) {
    return static_cast<T*>(take_bytes(count, element_bytes));
  }

 private:
  struct Pool;

  static Pool& thread_pool();
  void* take_bytes(int64_t count, int64_t element_bytes);

  Pool& pool_;
  size_t first_buffer_;
};

}  // namespace sheaf
