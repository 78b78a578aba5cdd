#pragma once

namespace sheaf {

// The instruction set that the kernels run on, such as "AVX2".
const char* simd_target_name();

}  // namespace sheaf
