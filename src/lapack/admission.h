// The gate in front of OpenBLAS.
//
// OpenBLAS runs on the calling thread alone. Its own threads would take a setting that the whole process
// shares, ignore the context's limit and the floating-point mode, and hang a call that meets a fork.
#pragma once

namespace sheaf::lapack {

// The right to call OpenBLAS until the scope ends. Callers enter in order of arrival, a bounded number at a
// time, and a fork waits until none is inside. Scopes must not nest.
class Admission {
 public:
  // How many callers may be inside at once.
  static int capacity();

  // Fails with SHEAF_ERROR_MEMORY if there is no room for OpenBLAS's work buffer.
  Admission();
  ~Admission();
  Admission(const Admission&) = delete;
  Admission& operator=(const Admission&) = delete;
};

}  // namespace sheaf::lapack
