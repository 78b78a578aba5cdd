// link_options.txt sends the library's clock here, where it can run so fast that every chance to report is
// taken.
#include <atomic>
#include <chrono>

#include "support/catch.h"
#include "support/operations.h"
#include "support/refusal.h"

namespace {

std::atomic<bool> is_hurried = false;
std::atomic<int64_t> seconds_ahead = 0;

}  // namespace

// std::chrono::steady_clock::now, as the linker knows it.
std::chrono::steady_clock::time_point real_now() asm("__real__ZNSt6chrono3_V212steady_clock3nowEv");
std::chrono::steady_clock::time_point hurried_now() asm("__wrap__ZNSt6chrono3_V212steady_clock3nowEv");

std::chrono::steady_clock::time_point hurried_now() {
  return real_now() + std::chrono::seconds(seconds_ahead += is_hurried ? 1 : 0);
}

namespace sheaf::test {
namespace {

struct Reports {
  int count = 0;
  int last;  // the one that cancels

  static int32_t take(void* user, int64_t done, int64_t /*total*/) {
    Reports& reports = *static_cast<Reports*>(user);
    return done == 0 && ++reports.count == reports.last ? 1 : 0;
  }
};

TEST_CASE("one large matrix can be cancelled from inside, and the next call works", "[large]") {
  for (const Shape& shape : {Shape{300, 300}, {40000, 8}}) {
    const TensorHandle a = positive_tensor(SHEAF_F64, shape);
    for (const Operation& operation : kMatrixOperations) {
      if (shape[0] != shape[1] &&
          (operation.input == Operation::Input::kSquares || operation.into == kPivotedQr.into))
        continue;
      const std::string want = Results(operation, ContextHandle(1), a).bits();
      for (const auto& [threads, last] : {std::pair(1, 2), {1, 5}, {3, 2}}) {
        INFO(operation.name << " of " << shape[0] << " rows on " << threads << " threads, at report "
                            << last);
        const ContextHandle context(threads);
        Reports reports = {.last = last};
        ok(sheaf_context_set_progress(context, Reports::take, &reports));
        is_hurried = true;
        const Results results(operation, context, a);
        is_hurried = false;
        CHECK(refusal(results.status()).ends_with("cancelled by the progress callback after 0 of 1"));
        CHECK((reports.count == last && results[0] == nullptr));
      }
      CHECK((Results(operation, ContextHandle(1), a).bits() == want));
    }
  }
}

}  // namespace
}  // namespace sheaf::test
