// Life inside other people's processes. `host SCENARIO` plays one host, and exits with 0 if all went well.
#include <cblas.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <thread>

#include "support/operations.h"

namespace sheaf::test {
namespace {

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what.c_str());
  std::_Exit(EXIT_FAILURE);
}

// Jobs on every path, with the bits that they gave in a quiet process.
class Workload {
 public:
  explicit Workload(double scale = 1) {
    for (const Job& job : jobs_) {
      inputs_.push_back(positive_tensor(job.dtype, job.shape, scale));
      expected_.push_back(run(inputs_.size() - 1));
    }
  }

  void check(size_t index) const {
    index %= jobs_.size();
    const Job& job = jobs_[index];
    const std::string bits = run(index);
    const bool promised = job.operation.input == Operation::Input::kSlices ||
                          std::max(job.shape.end()[-1], job.shape.end()[-2]) <= 64;
    require(!promised || bits == expected_[index], "the same bits from " + job.name());
  }

  void check_all() const {
    for (size_t index = 0; index < jobs_.size(); ++index) check(index);
  }

 private:
  std::string run(size_t index) const {
    return Results(jobs_[index].operation, ContextHandle(0, jobs_[index].lapack_threshold), inputs_[index])
        .bits();
  }

  std::vector<Job> jobs_ = jobs_on_every_path();
  std::vector<TensorHandle> inputs_;
  std::vector<std::string> expected_;
};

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

void fork_during_calls() {
  const Workload workload;
  std::atomic<bool> done = false;
  const auto call = [&](size_t index) {
    while (!done) workload.check(index++);
  };
  std::thread callers[] = {std::thread(call, 0), std::thread(call, 20)};
  for (size_t index = 0; index < 40; ++index) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      workload.check(index);
      std::exit(EXIT_SUCCESS);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0, "child " + std::to_string(index));
  }
  done = true;
  for (std::thread& caller : callers) caller.join();
}

void calls_during_exit() {
  // Registered before sheaf's first use, so it runs after whatever that use registers.
  static const Workload* workload;
  std::atexit([] { workload->check_all(); });
  workload = new Workload;
  std::thread([] {
    thread_local struct AtThreadExit {
      // NOLINTNEXTLINE(bugprone-exception-escape): terminating fails the test, as it should
      ~AtThreadExit() { workload->check_all(); }
    } at_thread_exit;
    workload->check(0);
  }).join();
}

void own_openblas() {
  constexpr int kOrder = 200;
  openblas_set_num_threads(3);
  const Workload workload;
  std::atomic<bool> done = false;
  std::thread caller([&] {
    workload.check_all();
    done = true;
  });
  const std::vector<double> ones(kOrder * kOrder, 1);
  for (std::vector<double> product(ones.size()); !done;) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kOrder, kOrder, kOrder, 1, ones.data(), kOrder,
                ones.data(), kOrder, 0, product.data(), kOrder);
    require(product == std::vector<double>(ones.size(), kOrder), "the host's product");
  }
  caller.join();
  require(openblas_get_num_threads() == 3, "the host's number of BLAS threads");
}

void flush_subnormals() {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  uint64_t control;
  asm volatile("mrs %0, fpcr" : "=r"(control));
  asm volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

void odd_float_mode() {
  const Workload subnormal(1e-39);
  const Workload ordinary;
  flush_subnormals();
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  subnormal.check_all();
  ordinary.check_all();
  const volatile float tiny = 1e-30F;
  require(std::fegetround() == FE_UPWARD && tiny * 1e-10F == 0, "the host's floating-point mode");
}

void one_cpu() {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    require(sched_setaffinity(std::stoi(thread.path().filename()), sizeof cpus, &cpus) == 0,
            "an affinity mask");
  }
  Workload().check_all();
  require(std::string(sheaf_runtime_info()).ends_with("threads 1"), sheaf_runtime_info());
}

void capped_address_space() {
  const Workload workload;
  const rlim_t bytes = (rlim_t{4} << 30) + (rlim_t{256} << 20) * std::thread::hardware_concurrency();
  const rlimit cap = {bytes, bytes};
  require(setrlimit(RLIMIT_AS, &cap) == 0, "a cap");
  double entry = 1;
  const TensorHandle vast(&entry, SHEAF_F64, {200000, 200000}, {0, 0});
  for (const Operation& operation : {kQr, kPivotedQr, kDet, kSvd}) {
    const sheaf_status status = Results(operation, nullptr, vast).status();
    require(status == SHEAF_ERROR_MEMORY || status == SHEAF_ERROR_TOO_LARGE, operation.name);
  }
  workload.check_all();
}

}  // namespace
}  // namespace sheaf::test

int main(int argc, char** argv) try {
  using namespace sheaf::test;
  const std::map<std::string, void (*)()> scenarios = {
      {"many_callers", many_callers},       {"fork", fork_during_calls},    {"exit", calls_during_exit},
      {"own_openblas", own_openblas},       {"float_mode", odd_float_mode}, {"one_cpu", one_cpu},
      {"address_cap", capped_address_space}};
  require(argc == 2 && scenarios.contains(argv[1]), "usage: host SCENARIO");
  scenarios.at(argv[1])();
} catch (const std::exception& error) {
  std::fprintf(stderr, "failed: %s\n", error.what());
  return EXIT_FAILURE;
}
