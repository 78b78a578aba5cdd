#include "lapack/admission.h"

#include <cblas.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <thread>
#include <vector>

#include "support/catch.h"

namespace sheaf::lapack {
namespace {

// Long enough for a thread that is not held back to get ahead. A shorter one could only hide a fault.
constexpr std::chrono::milliseconds kPause{50};

TEST_CASE("OpenBLAS runs on the caller alone") {
  openblas_set_num_threads(2);
  const Admission admission;
  CHECK(openblas_get_num_threads() == 1);
}

TEST_CASE("callers past the capacity wait for a place") {
  const int capacity = Admission::capacity();
  std::atomic<int> entered = 0;
  std::latch may_leave(1);
  std::vector<std::thread> callers(capacity + 5);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      const Admission admission;
      ++entered;
      may_leave.wait();
    });
  }
  while (entered < capacity) std::this_thread::yield();
  std::this_thread::sleep_for(kPause);
  CHECK(entered == capacity);
  may_leave.count_down();
  for (std::thread& caller : callers) caller.join();
  CHECK(entered == capacity + 5);
}

TEST_CASE("a fork waits for the callers inside, and both processes may enter afterwards") {
  std::latch has_entered(1);
  std::atomic<bool> has_finished = false;
  std::thread caller([&] {
    const Admission admission;
    has_entered.count_down();
    std::this_thread::sleep_for(kPause);
    has_finished = true;
  });
  has_entered.wait();
  const pid_t child = fork();
  const Admission admission;
  if (child == 0) _exit(has_finished ? 0 : 1);
  caller.join();
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
}

}  // namespace
}  // namespace sheaf::lapack
