#pragma once

namespace sheaf::simd {

// The instruction set that the kernels run on, such as "AVX2".
const char* target_in_use();

}  // namespace sheaf::simd
