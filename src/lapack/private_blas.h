// What sheaf changes in its private copy of OpenBLAS, through the linker. With a shared copy it changes
// nothing.
#pragma once

namespace sheaf::lapack {

// OpenBLAS maps a work buffer in the middle of a routine, and retries for ever or exits if it cannot. This
// takes the current thread's buffer beforehand, or fails with SHEAF_ERROR_MEMORY. The gate's lock must be
// held for both.
void reserve_blas_buffer();
void release_blas_buffer();

}  // namespace sheaf::lapack
