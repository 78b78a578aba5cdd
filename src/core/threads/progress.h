// Calls the context's progress callback.
#pragma once

#include <chrono>
#include <cstdint>

#include "core/context.h"
#include "core/error.h"
#include "core/threads/float_mode.h"

namespace sheaf {

// For the calling thread only. Fails with SHEAF_ERROR_CANCELLED when the callback says so.
class Progress {
 public:
  Progress(const Context& context, int64_t total) : context_(context), total_(total) { update(0); }

  void update(int64_t done) {
    if (context_.report == nullptr || Clock::now() < next_report_) return;
    const DefaultFloatMode mode;  // undoes any change that the callback makes
    if (context_.report(context_.report_user, done, total_) != 0) {
      fail(SHEAF_ERROR_CANCELLED, "cancelled by the progress callback after ", done, " of ", total_);
    }
    next_report_ = Clock::now() + kInterval;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{100};

  const Context& context_;
  int64_t total_;
  Clock::time_point next_report_ = Clock::time_point::min();
};

}  // namespace sheaf
