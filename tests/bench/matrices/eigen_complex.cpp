#include "bench/matrices/eigen.h"

namespace sheaf::bench {

template <>
Loop eigen_loop<Complex>(const Case& job) {
  if (job.m != job.n) return {};
  if (job.n == 2) return EigenLoops<Complex, 2>::any(job.operation);
  return job.n == 4 ? EigenLoops<Complex, 4>::any(job.operation) : Loop();
}

}  // namespace sheaf::bench
