// What a QR kernel is asked to do.
#pragma once

#include <cstdint>

#include "batch/kernel.h"

namespace sheaf::qr {

struct Shape {
  int64_t rows, columns;
  int64_t q_columns;  // the most of Q's own that will be formed; 0 if Q is neither formed nor applied
  bool pivoted = false;
};

struct Problem : batch::Problem {
  int64_t q_columns;
  bool pivoted, positive;

  Shape shape() const { return {rows, columns, q_columns, pivoted}; }
};

template <class T>
struct Job {
  explicit Job(const batch::Run& run)
      : a(run.input<T>(0)), q(run.output<T>(0)), r(run.output<T>(1)), places(run.output<int64_t>(2)) {}

  Stack<const T> a;
  Stack<T> q, r;  // reduced or complete, as their shapes say
  Stack<int64_t> places;
};

batch::Plan plan(const Context& context, const Problem& problem);

}  // namespace sheaf::qr
