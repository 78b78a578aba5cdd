// A checked request.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>

#include "quantile/positions.h"
#include "quantile/slices/slices.h"

namespace sheaf::quantile {

// The output's elements.
struct Destination {
  void* data;
  sheaf_dtype dtype;
  int64_t q_stride;
};

struct Job {
  Definition definition;
  const Slices& slices;
  Destination out;
  const Index& places;  // of each slice's first result

  int64_t q_count() const { return definition.q_count(); }
};

}  // namespace sheaf::quantile
