#include "core/error.h"
#include "core/threads/threads.h"
#include "support/catch.h"
#include "support/kernels.h"

namespace sheaf::test {
namespace {

template <class Choose>
sheaf_status status_of(const Choose& choose) {
  try {
    choose();
  } catch (const Error& error) {
    return error.status();
  }
  return SHEAF_OK;
}

TEST_CASE("threads go inside a matrix only when the batch cannot use them", "[schedule]") {
  const auto is_inside = [](const Context& context, const BatchShape& shape) {
    return qr_by_matrix<double>(context, {shape, shape.columns, false}).schedule.threads_inside;
  };
  const Context two{.threads = 2};
  const bool has_two = thread_limit(two) == 2;
  CHECK(is_inside(two, {1, 500, 500}) == has_two);
  CHECK(is_inside(two, {1, 100000, 4}) == has_two);
  CHECK(!is_inside(two, {2, 500, 500}));
  CHECK(!is_inside(two, {1, 30, 30}));
  CHECK(!is_inside(two, {3, 2000, 16}));
  CHECK(!is_inside({.threads = 1}, {1, 500, 500}));
  CHECK(!is_inside({.lapack_threshold = 0}, {1, 500, 500}));
}

TEST_CASE("a problem past LAPACK's integers is refused when its kernel is chosen", "[schedule]") {
  constexpr int64_t kPast = int64_t{1} << 31;
  const auto qr = [](int64_t m, int64_t n, bool pivoted) {
    return status_of([&] { qr_by_matrix<float>({}, {{1, m, n}, 0, pivoted}); });
  };
  const auto svd = [](int64_t m, int64_t n, bool vectors) {
    return status_of([&] { svd_by_matrix<float>({}, {{1, m, n}, vectors, false}); });
  };
  CHECK(qr(kPast - 1, 2, false) == SHEAF_OK);
  CHECK(qr(kPast, 2, false) == SHEAF_ERROR_TOO_LARGE);
  CHECK(qr(2, kPast / 2, true) == SHEAF_ERROR_TOO_LARGE);
  CHECK(svd(23169, 23169, true) == SHEAF_OK);
  CHECK(svd(23170, 23170, true) == SHEAF_ERROR_TOO_LARGE);
  CHECK(svd(100000, 100000, false) == SHEAF_OK);
  CHECK(svd(kPast - 1, kPast - 1, true) == SHEAF_ERROR_TOO_LARGE);
  CHECK(status_of([] { det_by_matrix<float>({}, {1, kPast, kPast}); }) == SHEAF_ERROR_TOO_LARGE);
}

}  // namespace
}  // namespace sheaf::test
