// The process's worker threads. They start when first needed, take no signals, and never end.
#pragma once

#include "core/function_ref.h"

namespace sheaf {

struct Worker;

// Workers on loan to one thread, for one job.
class Crew {
 public:
  // Each worker calls `job` with its number, from 1. It must not throw.
  explicit Crew(FunctionRef<void(int member)> job) : job_(job) {}
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  int size() const { return size_; }

  // Adds up to `count` workers, or as many as can be had: idle ones, then new ones while the pool has fewer
  // than `largest_pool`.
  void hire(int count, int largest_pool);

  // Offers the job to those hired since the last offer.
  void offer();

  // Takes the job back from those that have not begun it.
  void withdraw();

  // Returns when no worker has the job. Calls `meanwhile`, which must not throw, every few milliseconds.
  void wait(FunctionRef<void()> meanwhile);

 private:
  void add(Worker& worker);

  FunctionRef<void(int)> job_;
  Worker* first_ = nullptr;
  Worker* last_ = nullptr;
  Worker* first_without_offer_ = nullptr;
  int size_ = 0;
};

}  // namespace sheaf
