// libFuzzer's entry point. Each input is one call through the C ABI.
#include <hwy/highway.h>

#include <stdexcept>

#include "draw.h"
#include "support/contexts.h"

namespace sheaf::fuzz {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void check_call(std::span<const uint8_t> bytes) {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  Draw draw(bytes);
  hwy::SetSupportedTargetsForTest(targets[draw.between(0, std::ssize(targets) - 1)]);
  const auto threads = static_cast<int32_t>(draw.between(1, 3));
  const test::ContextHandle context =
      draw.one_in(2) ? test::ContextHandle(threads)
                     : test::context_for(static_cast<Family>(draw.between(0, 2)), threads);
  (draw.one_in(3) ? check_quantile_call : check_matrix_call)(draw, context);
}

}  // namespace sheaf::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sheaf::fuzz::check_call({data, size});
  return 0;
}
