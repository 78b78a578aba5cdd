// Hosts that care how many threads there are, where they run and what they do between calls.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "host.h"

namespace sheaf::test {
namespace {

std::vector<pid_t> all_threads() {
  std::vector<pid_t> threads;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    threads.push_back(std::stoi(entry.path().filename()));
  }
  return threads;
}

std::string status_of(pid_t thread, const std::string& field) {
  std::ifstream status("/proc/self/task/" + std::to_string(thread) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field + ":\t")) return line.substr(field.size() + 2);
  }
  return "";
}

std::vector<pid_t> workers() {
  std::vector<pid_t> threads = all_threads();
  std::erase_if(threads, [](pid_t thread) { return status_of(thread, "Name") != "sheaf"; });
  return threads;
}

// Enough work for any limit that these scenarios set.
void call_with(int threads) {
  static const TensorHandle stack = positive_tensor(SHEAF_F64, {4000, 8, 8});
  ok(Results(kSvd, ContextHandle(threads), stack).status());
}

void in_child(const std::string& what, bool (*holds)()) {
  const pid_t child = fork();
  if (child == 0) std::_Exit(holds() ? EXIT_SUCCESS : EXIT_FAILURE);
  int status = -1;
  require(waitpid(child, &status, 0) == child && status == 0, what);
}

void pin(pid_t thread, int cpu) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  require(sched_setaffinity(thread, sizeof cpus, &cpus) == 0, "an affinity mask");
}

void many_callers() {
  constexpr int kCallers = 300;
  static const Workload workload;
  static pthread_barrier_t start;
  static std::atomic<size_t> next = 0;
  pthread_barrier_init(&start, nullptr, kCallers);

  // glibc takes thread-local storage out of the stack, and OpenBLAS has some 60 KiB of it.
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  pthread_attr_setstacksize(&small_stack, (256 + 64) << 10);
  const auto call = [](void*) -> void* {
    pthread_barrier_wait(&start);
    workload.check(next++);
    return nullptr;
  };
  std::vector<pthread_t> callers(kCallers);
  for (pthread_t& caller : callers)
    require(pthread_create(&caller, &small_stack, call, nullptr) == 0, "a thread");
  for (const pthread_t caller : callers) pthread_join(caller, nullptr);
}

// Large matrices promise only the same values, and their vectors not even that.
void check_large_matrix(const Job& job, int output) {
  const TensorHandle input = positive_tensor(SHEAF_F64, job.shape);
  const Results alone(job.operation, ContextHandle(1), input);
  ok(alone.status());
  const auto* expected = static_cast<const double*>(sheaf_tensor_data(alone[output]));
  const auto agree = [](double a, double b) { return std::abs(std::abs(a) - std::abs(b)) < 1e-8; };
  for (const int threads : {3, 8, 64}) {
    const Results together(job.operation, ContextHandle(threads), input);
    ok(together.status());
    const auto* got = static_cast<const double*>(sheaf_tensor_data(together[output]));
    require(std::equal(got, got + sheaf_tensor_size(alone[output]), expected, agree), job.name());
  }
}

void teams() {
  Workload workload(1, 1);
  for (const int threads : {3, 8, 64}) {
    workload.set_threads(threads);
    workload.check_all();
  }
  for (const Job& job : {Job{kQr, {400, 300}},
                         {kPivotedQr, {300, 300}},
                         {kSlogdet, {2, 400, 400}},
                         {kSvd, {260, 260}},
                         {kPolar, {2, 200, 200}}}) {
    check_large_matrix(job, 1);
  }
  for (const Job& job :
       {Job{kSolve, {2, 300, 300}}, {kInverse, {300, 300}}, {kLstsq, {2, 400, 200}}, {kPinv, {3000, 40}}}) {
    check_large_matrix(job, 0);
  }
}

void limits() {
  for (const int limit : {1, 2, 7}) {
    call_with(limit);
    Workload(1, limit).check_all();
    require(std::ssize(workers()) == limit - 1, "the workers under a limit of " + std::to_string(limit));
  }
  in_child("the workers of a forked child", [] {
    call_with(3);
    return workers().size() == 2;
  });
}

void idle_workers() {
  const std::string own_mask = status_of(gettid(), "SigBlk");
  call_with(4);
  require(workers().size() == 3 && status_of(gettid(), "SigBlk") == own_mask, "the caller's signal mask");
  alarm(60);
  for (const pid_t worker : workers()) {
    const uint64_t blocked = std::stoull(status_of(worker, "SigBlk"), nullptr, 16);
    for (const int signal : {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGPROF, SIGUSR1, SIGRTMIN}) {
      require((blocked >> (signal - 1) & 1) != 0, "a worker blocks signal " + std::to_string(signal));
    }
    while (!status_of(worker, "State").starts_with("S")) std::this_thread::yield();
  }
}

void no_threads_to_be_had() {
  Workload workload(1, 1);
  workload.set_threads(16);
  constexpr uid_t kNobody = 65534;
  require(getuid() != 0 || setuid(kNobody) == 0, "a user to whom limits apply");
  rlimit limit;
  getrlimit(RLIMIT_NPROC, &limit);
  const rlim_t plenty = limit.rlim_cur;
  for (const rlim_t allowed : {rlim_t{0}, rlim_t{all_threads().size() + 2}, plenty}) {
    limit.rlim_cur = allowed;
    require(setrlimit(RLIMIT_NPROC, &limit) == 0, "a limit on threads");
    call_with(16);
    workload.check_all();
    require(allowed == plenty ? workers().size() == 15 : workers().size() <= 2, "the number of workers");
  }
}

void one_cpu() {
  const int cpu = sched_getcpu();
  for (const pid_t thread : all_threads()) pin(thread, cpu);
  Workload().check_all();
  require(std::string(sheaf_runtime_info()).ends_with("threads 1") && workers().empty(),
          sheaf_runtime_info());
}

void pinned_main_thread() {
  const std::string all_cpus = status_of(gettid(), "Cpus_allowed");
  std::thread(pause).detach();
  pin(0, sched_getcpu());
  call_with(2);
  require(status_of(workers().at(0), "Cpus_allowed") == all_cpus, "a worker's CPUs");
}

// The system's OpenBLAS has threads on every CPU, so this plays in a child, which has none of them.
void bound_by_openmp() {
  in_child("a worker's CPUs", [] {
    const std::string all_cpus = status_of(gettid(), "Cpus_allowed");
    setenv("OMP_PROC_BIND", "true", 1);
    require(dlopen("libgomp.so.1", RTLD_NOW) != nullptr, "libgomp");
    call_with(2);
    return status_of(workers().at(0), "Cpus_allowed") == all_cpus;
  });
}

}  // namespace

Scenarios thread_scenarios() {
  return {{"many_callers", many_callers},
          {"teams", teams},
          {"limits", limits},
          {"idle_workers", idle_workers},
          {"no_threads", no_threads_to_be_had},
          {"one_cpu", one_cpu},
          {"pinned_main", pinned_main_thread},
          {"openmp", bound_by_openmp}};
}

}  // namespace sheaf::test
