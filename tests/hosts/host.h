// What the scenarios share. Each plays one host program, and returns if all went well.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "support/operations.h"

namespace sheaf::test {

using Scenarios = std::map<std::string, void (*)()>;
Scenarios process_scenarios();
Scenarios thread_scenarios();

inline void require(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what.c_str());
  std::_Exit(EXIT_FAILURE);
}

// Jobs on every path, with the bits that they gave in a quiet process.
class Workload {
 public:
  explicit Workload(double scale = 1, int threads = 0) : threads_(threads) {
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
    require(bits == expected_[index] || (!promised && agree(bits, expected_[index])),
            "the same results from " + job.name());
  }

  void set_threads(int threads) { threads_ = threads; }

  void check_all() const {
    for (size_t index = 0; index < jobs_.size(); ++index) check(index);
  }

 private:
  // Large matrices, which are all F32 here, promise only the same values. A vector may change its sign.
  static bool agree(const std::string& got, const std::string& want) {
    for (size_t at = 0; at < want.size(); at += sizeof(float)) {
      float x, y;
      std::memcpy(&x, &got.at(at), sizeof x);
      std::memcpy(&y, &want[at], sizeof y);
      if (x != y && !(std::abs(std::abs(x) - std::abs(y)) <= 0.01F * (1 + std::abs(y)))) return false;
    }
    return true;
  }

  std::string run(size_t index) const {
    return Results(jobs_[index].operation, ContextHandle(threads_, jobs_[index].lapack_threshold),
                   inputs_[index])
        .bits();
  }

  int threads_;
  std::vector<Job> jobs_ = jobs_on_every_path();
  std::vector<TensorHandle> inputs_;
  std::vector<std::string> expected_;
};

}  // namespace sheaf::test
