#pragma once

#include <cstdint>

#include "core/matrix.h"

namespace sheaf::lu {

// The best scaling of a square matrix for elimination (Olschowka and Neumaier, 1996). Given log2 of the
// entries' magnitudes, with -infinity for a zero, it finds exponents such that logs(i, j) + rows[i] +
// columns[j] is at most 0, and is 0 for one entry in each row and column. Those entries have the largest
// product of any such choice. Returns false if every choice holds a zero, which makes the matrix singular.
bool scale_by_matching(const Matrix<const float>& logs, double* rows, double* columns);

}  // namespace sheaf::lu
