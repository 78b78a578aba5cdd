// An operation's results, stated once for both the allocating and the _into form.
#pragma once

#include <initializer_list>
#include <memory>

#include "core/tensor/extents.h"
#include "core/tensor/tensor.h"

namespace sheaf {

class Output {
 public:
  // The _into form. A null tensor is not wanted.
  explicit Output(const Tensor* given) : tensor_(given), wanted_(given != nullptr) {}
  // The allocating form.
  explicit Output(bool wanted) : wanted_(wanted) {}

  bool wanted() const { return wanted_; }
  // Null if the result is not wanted, or has yet to be allocated.
  const Tensor* tensor() const { return tensor_; }

  void allocate(sheaf_dtype dtype, const Extents& shape);
  // Hands over what `allocate` made, if anything.
  Tensor* release() { return allocated_.release(); }

 private:
  const Tensor* tensor_ = nullptr;
  std::unique_ptr<Tensor> allocated_;
  bool wanted_;
};

struct NamedInput {
  const char* name;
  const Tensor* tensor;  // null is passed over
};

struct OutputSpec {
  const char* name;
  Output& output;
  sheaf_dtype dtype;
  const Extents& shape;
};

// Checks the caller's tensors against their specs, the inputs and each other, and allocates the rest.
// An operation calls this after all its other checks.
void prepare_outputs(std::initializer_list<NamedInput> inputs, std::initializer_list<OutputSpec> specs);

}  // namespace sheaf
