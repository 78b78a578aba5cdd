// Hosts that fork, exit, trap, cap their memory or have an OpenBLAS of their own.
#include <cblas.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <thread>

#include "host.h"

namespace sheaf::test {
namespace {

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

void exit_during_lapack() {
  static std::atomic<int> calls = 0;
  std::thread([] {
    const TensorHandle matrix = positive_tensor(SHEAF_F64, {400, 400});
    for (const ContextHandle lapack(1, 0);; ++calls) ok(Results(kQr, lapack, matrix).status());
  }).detach();
  while (calls == 0) std::this_thread::yield();
  // Streams are flushed last of all, so the other thread runs on after every destructor.
  const auto linger = [](void*, const char*, size_t bytes) -> ssize_t {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return static_cast<ssize_t>(bytes);
  };
  std::fputc('.', fopencookie(nullptr, "w", {nullptr, linger, nullptr, nullptr}));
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

// Results that overflow, underflow or are NaN raise every flag, on the x87 too where OpenBLAS uses it.
void traps_stay_quiet() {
  const TensorHandle inputs[] = {positive_tensor(SHEAF_F64, {3, 3}, 1e300),
                                 positive_tensor(SHEAF_F64, {40, 40}, 1e-310),
                                 positive_tensor(SHEAF_F64, {40, 40}, 1.7e308)};
  for (const int traps : {0, FE_ALL_EXCEPT & ~FE_INEXACT}) {
    feenableexcept(traps);
    const int enabled = fegetexcept();  // most arm64 CPUs have none
    for (const int64_t threshold : {-1, 0}) {
      const ContextHandle context(0, threshold);
      for (const TensorHandle& input : inputs) {
        for (const Operation& operation : kOperations) {
          std::feclearexcept(FE_ALL_EXCEPT);
          std::feraiseexcept(FE_INEXACT);
          const Results results(operation, context, input);
          require(std::fetestexcept(FE_ALL_EXCEPT) == FE_INEXACT,
                  std::string("the flags after ") + operation.name);
          const volatile long double one = 1;  // a pending trap would fire here
          require(one + one == 2 && fegetexcept() == enabled, "the host's traps");
        }
      }
    }
  }
}

void capped_address_space() {
  const Workload workload;
  const rlim_t bytes = (rlim_t{4} << 30) + (rlim_t{256} << 20) * std::thread::hardware_concurrency();
  const rlimit cap = {bytes, bytes};
  require(setrlimit(RLIMIT_AS, &cap) == 0, "a cap");
  double entry = 1;
  const TensorHandle vast(&entry, SHEAF_F64, {200000, 200000}, {0, 0});
  for (const Operation& operation : kMatrixOperations) {
    const sheaf_status status = Results(operation, nullptr, vast).status();
    require(status == SHEAF_ERROR_MEMORY || status == SHEAF_ERROR_TOO_LARGE, operation.name);
  }
  workload.check_all();
}

}  // namespace

Scenarios process_scenarios() {
  return {{"fork", fork_during_calls},
          {"exit", calls_during_exit},
          {"exit_during_lapack", exit_during_lapack},
          {"own_openblas", own_openblas},
          {"float_mode", odd_float_mode},
          {"traps", traps_stay_quiet},
          {"address_cap", capped_address_space}};
}

}  // namespace sheaf::test
