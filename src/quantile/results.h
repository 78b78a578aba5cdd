// Turns picked neighbours into results in the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/memory/scratch.h"
#include "quantile/job.h"
#include "quantile/kernels.h"

namespace sheaf::quantile {

template <class Key>
class Results {
 public:
  static constexpr int64_t kBytesEach = 3 * sizeof(Key) + sizeof(double);

  // With room for `pitch` picks of each q, from an input of this dtype.
  Results(sheaf_dtype dtype, int64_t q_count, const Destination& out, int64_t pitch, Scratch& scratch);
  Results(const Job& job, int64_t pitch, Scratch& scratch)
      : Results(job.slices.dtype, job.q_count(), job.out, pitch, scratch) {}

  const Picks<Key>& picks() const { return picks_; }

  // What `interpolate` sets and `store` reads, for whoever interpolates by other means.
  void* values() const { return values_; }

  // Interpolates the first picks, and stores them at these places, plus `offset`.
  void write(const Index& places, Interval which, int64_t offset = 0) const;

  // The same in two steps, for picks that form grids. Element [i, j] takes pick first + i * row_pitch + j *
  // column_pitch.
  void interpolate(int64_t count) const;
  void store(int64_t first, int64_t row_pitch, int64_t column_pitch, int64_t offset, const Run& rows,
             const Run& columns) const;

 private:
  void interpolate(Interval picks) const;

  const Kernels<Key>& kernels_;
  Codec<Key> codec_;
  Destination out_;
  bool keeps_dtype_;
  int64_t out_bytes_;
  RoundDoubles round_doubles_;
  Picks<Key> picks_;
  std::byte* values_;  // in the output's dtype, and laid out as the picks
};

}  // namespace sheaf::quantile
