// What the benchmarks of quantiles share.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <string>

namespace sheaf::test {

// In each case, unless it says otherwise.
constexpr int64_t kElements = 1 << 21;

template <class... Arguments>
benchmark::internal::Benchmark* add(const std::string& name, const Arguments&... arguments) {
  return benchmark::RegisterBenchmark(name.c_str(), arguments...)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace sheaf::test
