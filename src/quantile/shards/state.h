// Plans and summaries. Keys are the integer ones, widened to 64 bits.
#pragma once

#include <cstdint>
#include <vector>

#include "quantile/quantile.h"
#include "quantile/request.h"
#include "quantile/shards/words.h"

namespace sheaf::quantile::shards {

// What a pass does with the keys of a region. All are counted.
enum Treatment : int64_t {
  kSkipped,   // by the filter alone
  kExamined,  // the filter lets them through, and a search finds their region
  kKept,      // and they go into the summary
};

struct SlicePlan {
  // The regions of the next pass: each one's greatest key, and its treatment. The last is skipped and ends at
  // the highest key. None once the slice is finished.
  Integers bounds, treatments;
  int64_t capacity = 0;  // for kept keys
  int64_t nans = -1;     // until they have been counted
  // For each rank that the quantiles need: whether its key is known, and the key.
  Integers known, keys;

  bool is_finished() const { return bounds.empty(); }
  // Whether the filter must compare with the bound of this region.
  bool is_cut(size_t region) const {
    return treatments[region] == kSkipped || treatments[region + 1] == kSkipped;
  }
  int64_t cut_count() const;
};

struct Plan {
  // The first one.
  Plan(sheaf_dtype dtype, const Extents& shape, const Request& request, AxisSet reduced);
  explicit Plan(const Tensor& state);

  void write(const char* name, Output& out) const;

  Request request() const { return {q.data(), std::ssize(q), method, flags}; }
  Definition definition() const { return {q, method, (flags & SHEAF_QUANTILE_SKIP_NAN) != 0}; }
  bool samples() const { return pass == 0; }
  bool is_finished() const;
  void require_unfinished() const;
  int64_t lowest_key() const;
  int64_t highest_key() const { return -1 - lowest_key(); }
  // How many elements each one in the sample stands for.
  double sample_spacing() const;

  sheaf_dtype dtype;
  Extents shape;
  AxisSet reduced;
  std::vector<double> q;
  sheaf_method method;
  uint32_t flags;
  int64_t slice_count = 1, length = 1;
  int64_t pass = 0;
  std::vector<SlicePlan> slices;  // in row-major order, from the second pass on
  int64_t checksum = 0;           // of a plan that has been read

 private:
  void check_and_measure();
};

struct SliceSummary {
  int64_t nans = 0;
  Integers counts;       // of each region
  int64_t capacity = 0;  // as in the plan, or kOverflowed
  Integers keys;         // sampled or kept, in any order

  static constexpr int64_t kOverflowed = -1;

  // Drops the keys if they are too many. The counts still narrow the search.
  void enforce_capacity();
};

struct Summary {
  // Adds the summary in this tensor, whose argument has this name.
  void add(const char* name, const Tensor& state);
  void write(const char* name, Output& out) const;

  int64_t plan_checksum = 0;
  int64_t shards = 0;
  int64_t length = 0;  // of each slice, in those shards
  std::vector<SliceSummary> slices;
};

}  // namespace sheaf::quantile::shards
