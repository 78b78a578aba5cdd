#include "core/threads/call.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/threads/checkpoint.h"
#include "core/threads/cpus.h"
#include "core/threads/waiting.h"

namespace sheaf {
namespace {

constexpr std::chrono::milliseconds kReportInterval{100};

// Unwinds a thread whose work has lost its purpose. The failure that caused it is the one that is kept.
struct Abandoned {};

thread_local Region* current_region = nullptr;

class WorkingIn {
 public:
  explicit WorkingIn(Region* region) : outer_(std::exchange(current_region, region)) {}
  ~WorkingIn() { current_region = outer_; }
  WorkingIn(const WorkingIn&) = delete;
  WorkingIn& operator=(const WorkingIn&) = delete;

 private:
  Region* outer_;
};

}  // namespace

alignas(kFalseSharingBytes) std::atomic<int> detail::calls_with_callbacks{0};

void detail::report_or_stop() {
  if (current_region != nullptr) current_region->call().report_or_stop();
}

void wait_until(FunctionRef<bool()> is_ready) {
  checkpoint();
  while (!poll_briefly(is_ready)) {
    if (current_region != nullptr) current_region->stop_if_abandoned();
  }
}

Call::Call(int limit, const Context& context, int64_t total)
    : limit_(limit), context_(context), total_(total), spare_threads_(limit - 1) {
  if (context_.report != nullptr) ++detail::calls_with_callbacks;
}

Call::~Call() {
  if (context_.report != nullptr) --detail::calls_with_callbacks;
}

int Call::reserve_threads(int wanted) {
  int spare = spare_threads_;
  while (!spare_threads_.compare_exchange_weak(spare, spare - std::min(spare, wanted))) continue;
  return std::min(spare, wanted);
}

void Call::report_or_stop() {
  if (context_.report == nullptr) return;
  if (cancelled_after_ == kNotCancelled && std::this_thread::get_id() == caller_ &&
      Clock::now() >= next_report_) {
    const DefaultFloatMode mode;
    const WorkingIn none(nullptr);  // a call that the callback makes is no part of this one
    const int64_t done = done_;
    if (context_.report(context_.report_user, done, total_) != 0) cancelled_after_ = done;
    next_report_ = Clock::now() + kReportInterval;
  }
  if (const int64_t done = cancelled_after_; done != kNotCancelled) {
    fail(SHEAF_ERROR_CANCELLED, "cancelled by the progress callback after ", done, " of ", total_);
  }
}

Region* Region::current() { return current_region; }

Region::Region(FunctionRef<void(int)> job, int limit, const Context& context, int64_t total)
    : job_(job), call_(is_outermost() ? own_call_.emplace(limit, context, total) : parent_->call_) {}

void Region::Help::operator()(int member) const {
  const float_control::Scope mode(~float_control::Word{0}, region.float_mode_);
  region.attempt([&] { region.job_(member); });
}

void Region::attempt(FunctionRef<void()> step) noexcept {
  const WorkingIn working(this);
  try {
    step();
  } catch (...) {
    if (!has_failed_.exchange(true)) failure_ = std::current_exception();
  }
}

void Region::run(int threads, Helpers helpers) {
  reserved_threads_ = call_.reserve_threads(std::max(threads, 1) - 1);
  {
    Crew crew(help_);
    crew_ = &crew;
    // Concurrent calls share the workers, so that together they do not crowd the CPUs.
    if (reserved_threads_ > 0) crew.hire(reserved_threads_, std::max(call_.limit(), available_cpus()) - 1);
    crew.offer();
    attempt([&] { job_(0); });
    if (helpers == Helpers::kOptional) crew.withdraw();
    crew.wait([&] { attempt([] { checkpoint(); }); });
    crew_ = nullptr;
  }
  // Only now that the workers are idle again, or another region would start new ones in their place.
  call_.release_threads(reserved_threads_);
  if (failure_) std::rethrow_exception(failure_);
}

void Region::top_up() {
  crew_->hire(reserved_threads_ - crew_->size(), /*largest_pool=*/0);
  crew_->offer();
}

void Region::stop_if_abandoned() const {
  checkpoint();
  for (const Region* region = this; region != nullptr; region = region->parent_) {
    if (region->has_failed_) throw Abandoned();
  }
}

}  // namespace sheaf
