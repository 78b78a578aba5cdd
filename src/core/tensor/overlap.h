// Cheap tests for shared elements. The exact question is NP-hard, so "true" is certain and "false" is not.
#pragma once

#include "core/tensor/tensor.h"

namespace sheaf {

bool visibly_overlaps_itself(const Tensor& tensor);
bool visibly_overlap(const Tensor& a, const Tensor& b);

}  // namespace sheaf
