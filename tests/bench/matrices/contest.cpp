#include "bench/matrices/contest.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace sheaf::bench {
namespace {

// Noise only ever adds time, so the least is the statistic. Taking turns spreads a burst of it over all.
constexpr int kTurns = 5;
constexpr double kSecondsPerTurn = 0.008;
// Shorter calls are timed several at once, so that reading the clock costs nothing.
constexpr double kLeastTimedSeconds = 10e-6;

double seconds_for(const Contender& contender, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) contender.call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double least_in_turn(const Contender& contender) {
  double least = INFINITY;
  for (double spent = 0; spent < kSecondsPerTurn;) {
    const int calls = 1 + static_cast<int>(kLeastTimedSeconds / least);
    const double seconds = seconds_for(contender, calls);
    least = std::min(least, seconds / calls);
    spent += seconds;
  }
  return least;
}

}  // namespace

void add_contest(const std::string& name, const std::function<std::vector<Contender>()>& enter) {
  const auto hold = [enter](benchmark::State& state) {
    const std::vector<Contender> contenders = enter();
    for (const Contender& contender : contenders) state.counters[contender.name] = INFINITY;
    while (state.KeepRunning()) {
      for (const Contender& contender : contenders) {
        double& least = state.counters[contender.name];
        least = std::min(least, least_in_turn(contender));
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), hold)->Iterations(kTurns)->Unit(benchmark::kMillisecond);
}

}  // namespace sheaf::bench
