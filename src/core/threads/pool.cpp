#include "core/threads/pool.h"

#include <pthread.h>
#include <semaphore.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "core/memory/thread_storage.h"
#include "core/threads/cpus.h"
#include "core/threads/float_mode.h"
#include "core/threads/waiting.h"

namespace sheaf {

// Lives on its thread's stack. The crew writes the plain fields, and only while the state is kResting.
struct Worker {
  enum State : uint32_t { kResting, kOffered, kWorking };

  Beacon state;
  const FunctionRef<void(int)>* job = nullptr;
  int member = 0;
  std::array<Worker*, 2> followers{};  // whom it wakes
  Worker* next = nullptr;              // in its crew, or among the idle
};

namespace {

// A call needs 256 KiB. glibc takes the host's thread-local variables out of the stack too.
constexpr size_t kStackBytes = size_t{2} << 20;

struct Pool {
  std::mutex mutex;
  Worker* idle = nullptr;  // the last to have worked comes first, for it may be awake and its cache warm
  std::atomic<int> size = 0;
  std::atomic<int> hired = 0;
};

static_assert(std::is_trivially_destructible_v<Pool>, "calls during exit must find the pool");
constinit Pool pool;

[[gnu::constructor]] void start_afresh_in_children() {
  pthread_atfork(nullptr, nullptr, [] { std::construct_at(&pool); });
}

[[noreturn]] void serve(Worker& self) {
  for (;;) {
    self.state.wait_for_change(Worker::kResting, Beacon::Sleep::kUntilWoken);
    if (self.state.value() != Worker::kOffered || !self.state.replace(Worker::kOffered, Worker::kWorking))
      continue;
    for (Worker* follower : self.followers) {
      if (follower != nullptr) follower->state.wake();
    }
    (*self.job)(self.member);
    self.state.set(Worker::kResting);
    self.state.wake();
  }
}

struct Launch {
  const CpuSet& cpus;
  sem_t has_answered;
  Worker* worker;  // stays null if the thread cannot serve
};

void* thread_main(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  launch.cpus.apply_to_this_thread();
  pthread_setname_np(pthread_self(), "sheaf");
  const DefaultFloatMode mode;
  Worker self;
  const bool can_serve = claim_thread_storage();
  if (can_serve) launch.worker = &self;
  sem_post(&launch.has_answered);
  if (can_serve) serve(self);
  return nullptr;
}

// Null if the system has no thread or memory to give. std::thread can set neither stack nor signal mask.
Worker* start_worker(const CpuSet& cpus) {
  Launch launch{cpus, {}, nullptr};
  sem_init(&launch.has_answered, 0, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  // The thread inherits the mask. Faults stay open, so that the host's crash handler sees them.
  sigset_t blocked, callers_mask;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &callers_mask);
  pthread_t thread;
  const bool has_started = pthread_create(&thread, &attributes, thread_main, &launch) == 0;
  pthread_sigmask(SIG_SETMASK, &callers_mask, nullptr);

  while (has_started && sem_wait(&launch.has_answered) != 0) continue;  // a signal interrupted it
  pthread_attr_destroy(&attributes);
  sem_destroy(&launch.has_answered);
  return launch.worker;
}

// A follower that was woken before its offer would go back to sleep.
void offer_from_the_leaves(Worker& worker) {
  for (Worker* follower : worker.followers) {
    if (follower != nullptr) offer_from_the_leaves(*follower);
  }
  worker.state.set(Worker::kOffered);
}

}  // namespace

Crew::~Crew() {
  if (size_ == 0) return;
  const std::lock_guard lock(pool.mutex);
  last_->next = std::exchange(pool.idle, first_);
  pool.hired -= size_;
}

void Crew::add(Worker& worker) {
  worker.job = &job_;
  worker.member = ++size_;
  worker.next = nullptr;
  (last_ != nullptr ? last_->next : first_) = &worker;
  last_ = &worker;
  if (first_without_offer_ == nullptr) first_without_offer_ = &worker;
}

void Crew::hire(int count, int largest_pool) {
  if (count <= 0 || pool.hired >= std::max(pool.size.load(), largest_pool)) return;
  const int cpus = available_cpus();
  std::unique_lock lock(pool.mutex);
  for (; count > 0 && pool.idle != nullptr; --count, ++pool.hired)
    add(*std::exchange(pool.idle, pool.idle->next));
  int to_start = std::clamp(largest_pool - pool.size, 0, count);
  pool.size += to_start;
  pool.hired += to_start;
  set_cpus_are_crowded(pool.hired >= cpus);
  if (to_start == 0) return;

  lock.unlock();
  const CpuSet affinity = CpuSet::of_process();
  for (; to_start > 0; --to_start) {
    Worker* worker = start_worker(affinity);
    if (worker == nullptr) break;
    add(*worker);
  }
  lock.lock();
  pool.size -= to_start;
  pool.hired -= to_start;
}

// Waking a sleeper takes microseconds. So the caller wakes one, and each wakes two more.
void Crew::offer() {
  Worker* const root = std::exchange(first_without_offer_, nullptr);
  if (root == nullptr) return;
  Worker* unassigned = root->next;
  for (Worker* worker = root; worker != nullptr; worker = worker->next) {
    for (Worker*& follower : worker->followers) {
      follower = unassigned != nullptr ? std::exchange(unassigned, unassigned->next) : nullptr;
    }
  }
  offer_from_the_leaves(*root);
  root->state.wake();
}

void Crew::withdraw() {
  for (Worker* worker = first_; worker != nullptr; worker = worker->next) {
    worker->state.replace(Worker::kOffered, Worker::kResting);
  }
}

void Crew::wait(FunctionRef<void()> meanwhile) {
  for (Worker* worker = first_; worker != nullptr; worker = worker->next) {
    for (uint32_t state; (state = worker->state.value()) != Worker::kResting; meanwhile()) {
      worker->state.wait_for_change(state, Beacon::Sleep::kUntilNextCheckpoint);
    }
  }
}

}  // namespace sheaf
