#include "bench/matrices/eigen.h"

namespace sheaf::bench {

template <>
Loop eigen_loop<double>(const Case& job) {
  if (job.m != job.n) return {};
  if (job.n == 2) return EigenLoops<double, 2>::any(job.operation);
  if (job.n == 3) return EigenLoops<double, 3>::any(job.operation);
  if (job.n == 4) return EigenLoops<double, 4>::any(job.operation);
  if (job.n == 8) return EigenLoops<double, 8>::any(job.operation);
  return job.count > 1 ? EigenLoops<double, Eigen::Dynamic>::by_lu(job.operation) : Loop();
}

}  // namespace sheaf::bench
