#include "qr/job.h"
#include "support/catch.h"

namespace sheaf::test {
namespace {

int threads_inside(const Context& context, int64_t count, int64_t m, int64_t n) {
  return qr::plan(context, {{SHEAF_F64, count, m, n}, n, false, false}).threads_per_matrix;
}

TEST_CASE("threads go inside a matrix only when the batch cannot use them", "[schedule]") {
  const Context two{.threads = 2};
  CHECK(threads_inside(two, 1, 500, 500) == 2);
  CHECK(threads_inside(two, 1, 100000, 4) == 2);
  CHECK(threads_inside(two, 2, 500, 500) == 1);
  CHECK(threads_inside(two, 1, 30, 30) == 1);
  CHECK(threads_inside(two, 3, 2000, 16) == 1);
  CHECK(threads_inside({.threads = 1}, 1, 500, 500) == 1);
  CHECK(threads_inside({.threads = 2, .lapack_threshold = 0}, 1, 500, 500) == 1);
}

TEST_CASE("a few large matrices fill many threads", "[schedule]") {
  CHECK(threads_inside({.threads = 64}, 8, 2000, 2000) == 8);
  CHECK(threads_inside({.threads = 6}, 2, 1000, 1000) == 3);
  CHECK(threads_inside({.threads = 64}, 64, 2000, 2000) == 1);
}

}  // namespace
}  // namespace sheaf::test
