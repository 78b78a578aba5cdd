// What the threads of one call share. threads.h is the interface that operations use.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <thread>

#include "core/context.h"
#include "core/function_ref.h"
#include "core/threads/float_mode.h"
#include "core/threads/pool.h"

namespace sheaf {

// A call's allowance of threads, and its progress. It is made on the calling thread.
class Call {
 public:
  Call(int limit, const Context& context, int64_t total);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  int limit() const { return limit_; }
  // Gives how many of `wanted` further threads the limit allows.
  int reserve_threads(int wanted);
  void release_threads(int count) { spare_threads_ += count; }

  void count_done(int64_t items) {
    if (context_.report != nullptr) done_ += items;
  }
  // See checkpoint().
  void report_or_stop();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int64_t kNotCancelled = -1;

  const int limit_;
  const Context context_;
  const int64_t total_;
  const std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<int> spare_threads_;
  std::atomic<int64_t> done_{0};
  std::atomic<int64_t> cancelled_after_{kNotCancelled};
  Clock::time_point next_report_ = Clock::time_point::min();
};

// One job on the current thread and some helpers: a parallel region. Regions nest, on any of their threads.
class Region {
 public:
  // The innermost one that this thread works in, or null.
  static Region* current();

  // Joins the call that this thread works for. If there is none, it begins one with this limit and callback.
  // Each thread calls `job` with its number; this one has 0.
  Region(FunctionRef<void(int member)> job, int limit, const Context& context = {}, int64_t total = 0);

  Call& call() const { return call_; }
  bool is_outermost() const { return parent_ == nullptr; }
  int threads() const { return 1 + crew_->size(); }
  bool has_failed() const { return has_failed_; }

  enum class Helpers {
    kOptional,  // the job is done when this thread's part is, so helpers that have not begun by then never do
    kRequired,  // each helper that could be had takes part
  };
  // Runs the job on up to `threads` threads. Throws its first exception, after every thread has left it.
  void run(int threads, Helpers helpers);

  // For member 0: brings in workers that other calls have freed since `run` began.
  void top_up();

  // For a thread that waits on others: a checkpoint that also throws if this region or an outer one has
  // failed.
  void stop_if_abandoned() const;

 private:
  struct Help {
    Region& region;
    void operator()(int member) const;
  };

  void attempt(FunctionRef<void()> step) noexcept;

  FunctionRef<void(int)> job_;
  Region* const parent_ = current();
  std::optional<Call> own_call_;
  Call& call_;
  const Help help_{*this};
  const float_control::Word float_mode_ = float_control::read();
  Crew* crew_ = nullptr;  // during `run`
  int reserved_threads_ = 0;
  std::atomic<bool> has_failed_{false};
  std::exception_ptr failure_;
};

}  // namespace sheaf
