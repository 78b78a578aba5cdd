// Teams, nesting, waiting and checkpoints, with fewer and more threads than the machine has CPUs.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "core/error.h"
#include "core/threads/float_mode.h"
#include "core/threads/threads.h"
#include "support/catch.h"

namespace sheaf::test {
namespace {

using namespace std::chrono_literals;

// Dear enough that every item gets a chunk, and every chunk a thread.
constexpr double kLongItemNanoseconds = 1e9;

int team_size() { return GENERATE(1, 3, 8, 64); }

template <class Body>
sheaf_status status_of(const Body& body) {
  try {
    body();
    return SHEAF_OK;
  } catch (const Error& error) {
    return error.status();
  }
}

Context reporting_to(std::function<bool(int64_t done)>& cancels, int threads) {
  const auto report = [](void* user, int64_t done, int64_t /*total*/) -> int32_t {
    return (*static_cast<std::function<bool(int64_t)>*>(user))(done) ? 1 : 0;
  };
  return {.threads = threads, .report = report, .report_user = &cancels};
}

[[noreturn]] void work_until_cancelled() {
  for (;; checkpoint()) std::this_thread::sleep_for(1ms);
}

bool keeps_subnormals() {
  const volatile float tiny = 1e-30F;
  const volatile float product = tiny * 1e-10F;
  return product != 0;
}

}  // namespace

TEST_CASE("after a barrier, each member sees what all wrote before it") {
  const int threads = team_size();
  std::vector<int> rounds(threads, -1);
  std::atomic<int> faults = 0;
  std::thread::id leader;
  run_together(threads, [&](Team& team) {
    if (team.member() == 0) leader = std::this_thread::get_id();
    for (int round = 0; round < 50; ++round) {
      if (round == 10 && team.member() == 0) std::this_thread::sleep_for(2ms);  // the others fall asleep
      rounds[team.member()] = round;
      team.barrier();
      if (std::count(rounds.begin(), rounds.end(), round) != team.size() || team.size() != threads) ++faults;
      team.barrier();
    }
  });
  CHECK(faults == 0);
  CHECK(leader == std::this_thread::get_id());
}

TEST_CASE("a member's exception frees the others from their barrier") {
  const int threads = team_size();
  const int culprit = GENERATE(0, 1) * (threads - 1);
  std::atomic<int> passed = 0;
  const auto work = [&](Team& team) {
    if (team.member() == culprit) fail(SHEAF_ERROR_CONVERGENCE, "from a member");
    team.barrier();
    ++passed;
  };
  CHECK(status_of([&] { run_together(threads, work); }) == SHEAF_ERROR_CONVERGENCE);
  CHECK(passed == 0);
}

TEST_CASE("a task may wait for an earlier one, and is freed if that one fails") {
  const int threads = team_size();
  const int64_t culprit = GENERATE(-1, 70);
  std::atomic<int64_t> finished = 0;
  int64_t sum = 0;
  const auto task = [&](int64_t index) {
    wait_until([&] { return finished == index; });
    if (index == culprit) fail(SHEAF_ERROR_MEMORY, "from a task");
    sum += index;
    ++finished;
  };
  CHECK(status_of([&] { parallel_for(threads, 100, task); }) ==
        (culprit < 0 ? SHEAF_OK : SHEAF_ERROR_MEMORY));
  CHECK(sum == (culprit < 0 ? 99 * 50 : 69 * 35));
}

TEST_CASE("items get whole teams, and the call stays within its limit") {
  const int limit = team_size();
  const int per_item = GENERATE(2, 3, 100);
  std::atomic<int> busy = 0, too_many = 0, short_teams = 0;
  const auto item = [&](Team& team) {
    if (team.size() != std::min(per_item, limit)) ++short_teams;
    if (++busy > limit) ++too_many;
    team.barrier();
    --busy;
  };
  for_each_chunk({.threads = limit}, {40, kLongItemNanoseconds, 1, per_item},
                 [&](int64_t, int64_t) { run_together(per_item, item); });
  CHECK(too_many == 0);
  CHECK(short_teams == 0);
}

TEST_CASE("regions that ask for too much still finish within the limit") {
  const int limit = team_size();
  std::atomic<int> busy = 0, too_many = 0, leaves = 0;
  const auto leaf = [&](int64_t) {
    if (++busy > limit) ++too_many;
    std::this_thread::yield();
    ++leaves;
    --busy;
  };
  for_each_chunk({.threads = limit}, {8, kLongItemNanoseconds, 1, 2}, [&](int64_t, int64_t) {
    parallel_for(100, 8, [&](int64_t) { parallel_for(100, 8, leaf); });
  });
  CHECK(leaves == 8 * 8 * 8);
  CHECK(too_many == 0);
}

TEST_CASE("concurrent callers share the workers") {
  const int threads = team_size();
  std::atomic<int> faults = 0;
  const auto call = [&] {
    for (int repeat = 0; repeat < 20; ++repeat) {
      std::vector<int> visits(100);
      parallel_for(threads, 100, [&](int64_t index) { ++visits[index]; });
      run_together(threads, [&](Team& team) {
        for (int index = team.member(); index < 100; index += team.size()) ++visits[index];
        team.barrier();
        if (std::count(visits.begin(), visits.end(), 2) != 100) ++faults;
      });
    }
  };
  std::thread callers[] = {std::thread(call), std::thread(call), std::thread(call)};
  for (std::thread& caller : callers) caller.join();
  CHECK(faults == 0);
}

TEST_CASE("one long item reports on the calling thread, and is cancelled on all") {
  const int threads = team_size();
  const std::function<void()> items[] = {
      work_until_cancelled, [] { wait_until([] { return false; }); },
      [&] { parallel_for(threads, INT64_MAX, [](int64_t) { std::this_thread::sleep_for(1ms); }); },
      // The caller has nothing left to do but wait, at a barrier or for the workers to leave.
      [&] {
        run_together(threads, [](Team& team) {
          team.member() == team.size() - 1 ? work_until_cancelled() : team.barrier();
        });
      },
      [&] {
        run_together(threads, [](Team& team) {
          if (team.member() == team.size() - 1) work_until_cancelled();
        });
      }};
  const std::function<void()>& item = items[GENERATE(range(0, 5))];

  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> reports = 0, strays = 0;
  std::function<bool(int64_t)> cancels = [&](int64_t done) {
    if (done != 0 || std::this_thread::get_id() != caller) ++strays;
    return ++reports == 2;
  };
  const auto call = [&] {
    for_each_chunk(reporting_to(cancels, threads), {1, kLongItemNanoseconds, 1, threads},
                   [&](int64_t, int64_t) { item(); });
  };
  CHECK(status_of(call) == SHEAF_ERROR_CANCELLED);
  CHECK(reports == 2);
  CHECK(strays == 0);
}

TEST_CASE("a call that the callback makes has its own callback, or none") {
  int outer_reports = 0, inner_reports = 0;
  std::function<bool(int64_t)> inner = [&](int64_t) { return ++inner_reports > 0; };
  sheaf_status inner_status = SHEAF_OK;
  std::function<bool(int64_t)> outer = [&](int64_t) {
    parallel_for(3, 10, [](int64_t) { checkpoint(); });
    inner_status = status_of([&] {
      for_each_chunk(reporting_to(inner, 3), {1, 1}, [](int64_t, int64_t) {});
    });
    return ++outer_reports == 3;
  };
  const auto call = [&] {
    for_each_chunk(reporting_to(outer, 1), {1, 1}, [&](int64_t, int64_t) { work_until_cancelled(); });
  };
  CHECK(status_of(call) == SHEAF_ERROR_CANCELLED);
  CHECK((outer_reports == 3 && inner_reports == 3 && inner_status == SHEAF_ERROR_CANCELLED));
}

#if defined(__x86_64__)
TEST_CASE("flushing subnormals carries over to helpers, but not to the callback or the next job") {
  const auto members_that_keep = [] {
    std::atomic<int> count = 0;
    run_together(3, [&](Team&) { count += keeps_subnormals() ? 1 : 0; });
    return count.load();
  };
  int reports = 0;
  bool callback_kept = true;
  std::function<bool(int64_t)> watch = [&](int64_t) {
    callback_kept = callback_kept && keeps_subnormals();
    ++reports;
    return false;
  };
  std::vector<int> counts;
  for_each_chunk(reporting_to(watch, 3), {1, 1, 1, 3}, [&](int64_t, int64_t) {
    const FlushSubnormals flush;
    wait_until([&] { return reports == 2; });
    counts.push_back(members_that_keep());
  });
  counts.push_back(members_that_keep());
  CHECK(counts == std::vector<int>{0, 3});
  CHECK(callback_kept);
}
#endif

}  // namespace sheaf::test
