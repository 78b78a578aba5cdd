// Turns the picked neighbours of a group of slices into results in the output.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/dtype.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "quantile/job.h"
#include "quantile/kernels.h"

namespace sheaf::quantiles {

template <class Key>
class Results {
 public:
  static constexpr int64_t kBytesEach = 2 * sizeof(Key) + 3 * sizeof(double);

  Results(const Job& job, int64_t most_slices, Scratch& scratch)
      : job_(job),
        kernels_(kernels_for<Key>()),
        codec_(kernels_.codec(job.slices.x.dtype())),
        store_doubles_(kernels_.store_doubles(job.out.dtype())),
        size_(round_up(job.q_count() * most_slices, kernels_.lanes)),
        picks_{scratch.take<Key>(size_), scratch.take<Key>(size_), scratch.take<double>(size_), job.q_count(),
               most_slices},
        lower_(scratch.take<double>(size_)),
        upper_(scratch.take<double>(size_)) {
    // A short group leaves some picks unset, and they are interpolated with the rest.
    std::fill_n(picks_.lower, size_, 0);
    std::fill_n(picks_.upper, size_, 0);
    std::fill_n(picks_.fraction, size_, 0);
  }

  const Picks<Key>& picks() const { return picks_; }

  void write(Interval slices) const {
    if (!is_float(job_.out.dtype())) return store(slices, picks_.lower, codec_.store);
    const auto to_doubles = job_.out.dtype() == SHEAF_F32 ? codec_.to_doubles_for_f32 : codec_.to_doubles;
    to_doubles(picks_.lower, size_, lower_);
    to_doubles(picks_.upper, size_, upper_);
    kernels_.interpolate(lower_, upper_, picks_.fraction, size_);
    store(slices, lower_, store_doubles_);
  }

 private:
  template <class Value>
  void store(Interval slices, const Value* values, void (*store_run)(const Value*, const OutputRun&)) const {
    visit_runs(job_.slices.kept, slices, [&](int64_t done, int64_t count, const auto& offsets) {
      const int64_t offset = job_.slices.origin[Slices::kOutput] + offsets[Slices::kOutput];
      for (int64_t q = 0; q < picks_.q_count; ++q) {
        store_run(values + q * picks_.pitch + done, {job_.out.data(), offset + q * job_.q_stride, count,
                                                     job_.slices.kept.steps()[Slices::kOutput]});
      }
    });
  }

  const Job& job_;
  const Kernels<Key>& kernels_;
  Codec<Key> codec_;
  StoreDoubles store_doubles_;
  int64_t size_;
  Picks<Key> picks_;
  double* lower_;
  double* upper_;
};

}  // namespace sheaf::quantiles
