#pragma once

#include <string>

namespace sheaf {

// The OpenBLAS build and the core that it chose, such as "OpenBLAS 0.3.21 DYNAMIC_ARCH ..., core Zen".
std::string blas_description();

}  // namespace sheaf
