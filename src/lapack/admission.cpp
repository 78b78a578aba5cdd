#include "lapack/admission.h"

#include <cblas.h>
#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

#include "core/error.h"
#include "core/threads/cpus.h"
#include "lapack/private_blas.h"

namespace sheaf::lapack {
namespace {

// A few long calls must not shut out the short ones, however few the CPUs.
constexpr int kLeastCapacity = 8;
// Each caller takes one of OpenBLAS's 128 buffers, its idle pool may hold 64, and running out crashes.
constexpr int kMostCapacity = 64;

#ifdef SHEAF_SHARED_BLAS
constexpr bool kHostSharesBlas = true;
#else
constexpr bool kHostSharesBlas = false;
#endif

struct Gate {
  void pass_place_on() {
    ++departed;
    changed.notify_all();
  }

  std::mutex mutex;
  std::condition_variable changed;
  int64_t arrived = 0;
  int64_t departed = 0;
  int inside = 0;
  int forks_waiting = 0;
  int host_blas_threads = 1;
};

// Never destroyed, so that calls during exit find it.
Gate& gate() {
  static auto* const instance = new Gate;
  return *instance;
}

// A child would inherit OpenBLAS's allocator locked by a thread that it does not have.
void empty_and_lock() {
  std::unique_lock lock(gate().mutex);
  ++gate().forks_waiting;
  gate().changed.wait(lock, [] { return gate().inside == 0; });
  lock.release();
}

void reopen_in_parent() {
  --gate().forks_waiting;
  gate().mutex.unlock();
  gate().changed.notify_all();
}

// The callers that were waiting do not exist in the child.
void reopen_in_child() { std::construct_at(&gate()); }

[[gnu::constructor]] void guard_forks() {
  gate();
  pthread_atfork(empty_and_lock, reopen_in_parent, reopen_in_child);
}

// The destructor of a shared OpenBLAS runs after this one, and unmaps its buffers.
[[gnu::destructor]] void close_at_exit() {
  if (kHostSharesBlas) empty_and_lock();
}

}  // namespace

int Admission::capacity() { return std::clamp(available_cpus(), kLeastCapacity, kMostCapacity); }

Admission::Admission() {
  if (openblas_get_parallel() != OPENBLAS_THREAD) {
    fail(SHEAF_ERROR_UNSUPPORTED, "OpenBLAS: expected its pthread build, which alone is safe under ",
         "concurrent calls and fork, got ", openblas_get_config());
  }
  const int places = capacity();
  Gate& state = gate();
  std::unique_lock lock(state.mutex);
  const int64_t ticket = state.arrived++;
  state.changed.wait(lock, [&] { return state.forks_waiting == 0 && ticket < state.departed + places; });
  try {
    reserve_blas_buffer();
  } catch (...) {
    state.pass_place_on();
    throw;
  }
  if (state.inside++ == 0) {
    state.host_blas_threads = openblas_get_num_threads();
    if (state.host_blas_threads != 1) openblas_set_num_threads(1);
  }
}

Admission::~Admission() {
  Gate& state = gate();
  const std::lock_guard lock(state.mutex);
  release_blas_buffer();
  if (--state.inside == 0 && kHostSharesBlas) openblas_set_num_threads(state.host_blas_threads);
  state.pass_place_on();
}

}  // namespace sheaf::lapack
