#include "support/catch.h"
#include "support/handles.h"

namespace sheaf::test {

TEST_CASE("a created tensor is dense, row-major and zero") {
  const TensorHandle tensor(SHEAF_I16, {2, 3, 4});
  CHECK(sheaf_tensor_dtype(tensor) == SHEAF_I16);
  CHECK(tensor.shape() == Shape{2, 3, 4});
  CHECK(Shape(sheaf_tensor_strides(tensor), sheaf_tensor_strides(tensor) + 3) == Shape{12, 4, 1});
  CHECK(tensor.values<int16_t>() == std::vector<int16_t>(24));
}

}  // namespace sheaf::test
