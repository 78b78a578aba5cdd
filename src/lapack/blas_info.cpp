#include "lapack/blas_info.h"

#include <cblas.h>

namespace sheaf {

std::string blas_description() {
  return std::string(openblas_get_config()) + ", core " + openblas_get_corename();
}

}  // namespace sheaf
