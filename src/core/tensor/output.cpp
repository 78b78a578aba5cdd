#include "core/tensor/output.h"

#include <algorithm>

#include "core/dtype.h"
#include "core/error.h"
#include "core/tensor/overlap.h"

namespace sheaf {
namespace {

void check_against_spec(const OutputSpec& spec, const Tensor& given) {
  if (given.dtype() != spec.dtype) {
    fail(SHEAF_ERROR_DTYPE, spec.name, ": expected dtype ", dtype_name(spec.dtype), ", got ",
         dtype_name(given.dtype()));
  }
  if (given.shape() != spec.shape) {
    fail(SHEAF_ERROR_SHAPE, spec.name, ": expected shape ", spec.shape, ", got ", given.shape());
  }
  if (!given.writable()) {
    fail(SHEAF_ERROR_ARGUMENT, spec.name, ": expected a writable tensor, got a read-only one");
  }
  if (visibly_overlaps_itself(given)) {
    fail(SHEAF_ERROR_ARGUMENT, spec.name, ": expected distinct elements, got strides ", given.strides(),
         " that overlap for shape ", given.shape());
  }
}

void check_apart(const OutputSpec& spec, const char* other_name, const Tensor* other) {
  if (other != nullptr && visibly_overlap(*spec.output.tensor(), *other)) {
    fail(SHEAF_ERROR_ARGUMENT, spec.name, ": expected memory of its own, got an overlap with ", other_name);
  }
}

}  // namespace

void Output::allocate(sheaf_dtype dtype, const Extents& shape) {
  allocated_ = std::make_unique<Tensor>(dtype, shape, Buffer::Fill::kNothing);
  tensor_ = allocated_.get();
}

void prepare_outputs(std::initializer_list<NamedInput> inputs, std::initializer_list<OutputSpec> specs) {
  if (std::none_of(specs.begin(), specs.end(), [](const OutputSpec& spec) { return spec.output.wanted(); })) {
    fail(SHEAF_ERROR_ARGUMENT, "outputs: expected at least one, got only NULL");
  }
  for (const OutputSpec* spec = specs.begin(); spec != specs.end(); ++spec) {
    if (spec->output.tensor() == nullptr) continue;
    check_against_spec(*spec, *spec->output.tensor());
    for (const NamedInput& input : inputs) check_apart(*spec, input.name, input.tensor);
    for (const OutputSpec* earlier = specs.begin(); earlier != spec; ++earlier) {
      check_apart(*spec, earlier->name, earlier->output.tensor());
    }
  }
  for (const OutputSpec& spec : specs) {
    if (spec.output.wanted() && spec.output.tensor() == nullptr) spec.output.allocate(spec.dtype, spec.shape);
  }
}

}  // namespace sheaf
