// A contest times a few calls in turn, and reports the least seconds that each took as a counter.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sheaf::bench {

struct Contender {
  std::string name;
  std::function<void()> call;
};

// `enter` runs only if the contest passes --benchmark_filter.
void add_contest(const std::string& name, const std::function<std::vector<Contender>()>& enter);

}  // namespace sheaf::bench
