// QR, determinants, the SVD and the polar factors, for every element on every path.
#include "promises/calls.h"
#include "promises/paths.h"
#include "support/operations.h"

namespace sheaf::test {
namespace {

void for_each_hard_stack(const std::vector<Sides>& shapes,
                         const std::function<void(const sheaf_context*, const TensorHandle&)>& body) {
  for_each_case(
      shapes,
      [&](sheaf_dtype dtype, int64_t m, int64_t n) {
        const TensorHandle a = tensor_of(dtype, hard_stack(dtype, m, n));
        for_each_path([&](const sheaf_context* context) { body(context, a); });
      },
      true);
}

TEST_CASE("QR keeps its promises on hard matrices", "[qr]") {
  for_each_hard_stack(kAnyShapes, [](const sheaf_context* context, const TensorHandle& a) {
    CHECK_KEPT(try_qr(context, a));
    CHECK_KEPT(try_qr(context, a, SHEAF_QR_POSITIVE | (a.shape()[1] < 16 ? SHEAF_QR_COMPLETE : 0), true));
  });
}

TEST_CASE("R has geqrf's signs, and the pivots are the same, on every path", "[qr]") {
  for_each_case(
      {{2, 2}, {4, 4}, {7, 7}, {12, 5}, {5, 12}, {40, 35}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
        ExactStack stack = normal_stack(dtype, 2, m, n);
        for (const Kind kind : {Kind::kUpper, Kind::kIdentity}) stack.push_back(matrix_of(kind, dtype, m, n));
        const TensorHandle a = tensor_of(dtype, stack);
        for (const bool pivoted : {false, true}) {
          const QrCall want(context_for(Family::kLapack), a, 0, pivoted);
          const ExactStack want_r = stack_of(want.r);
          for_each_own_path([&](const sheaf_context* context) {
            const QrCall got(context, a, 0, pivoted);
            CHECK(bits_of(got.perm) == bits_of(want.perm));
            const ExactStack r = stack_of(got.r);
            // Pivoting may leave a triangle with columns that vanish, where rounding decides the signs.
            for (size_t i = 0; i < (pivoted ? 2 : r.size()); ++i)
              CHECK((r[i] - want_r[i]).norm() <= Precision(dtype).tolerance(m, n) * want_r[i].norm());
          });
        }
      });
}

TEST_CASE("determinants keep their promises on hard matrices", "[det]") {
  for_each_hard_stack(
      kSquares, [](const sheaf_context* context, const TensorHandle& a) { CHECK_KEPT(try_det(context, a)); });
}

TEST_CASE("the SVD keeps its promises on hard matrices", "[svd]") {
  for_each_hard_stack(kAnyShapes, [](const sheaf_context* context, const TensorHandle& a) {
    CHECK_KEPT(try_svd(context, a));
    if (a.shape()[1] < 16)
      CHECK_KEPT(try_svd(context, a, SHEAF_SVD_FULL | SHEAF_SVD_V | SHEAF_SVD_FIX_SIGNS));
  });
}

TEST_CASE("the SVD's outputs do not depend on which others are wanted", "[svd]") {
  for_each_case({{3, 3}, {7, 7}, {9, 4}, {4, 9}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    const TensorHandle a = tensor_of(dtype, mixed_stack(dtype, kKinds, m, n));
    for_each_own_path([&](const sheaf_context* context) {
      TensorHandle u, v, alone;
      ok(sheaf_svd(context, a, SHEAF_SVD_FIX_SIGNS, u.out(), nullptr, v.out()));
      ok(sheaf_svd(context, a, SHEAF_SVD_FIX_SIGNS, alone.out(), nullptr, nullptr));
      CHECK((bits_of(alone) == bits_of(u)));
      ok(sheaf_svd(context, a, SHEAF_SVD_FIX_SIGNS, nullptr, nullptr, alone.out()));
      CHECK((bits_of(alone) == bits_of(v)));
    });
  });
}

TEST_CASE("the polar factors keep their promises on hard matrices", "[polar]") {
  for_each_hard_stack(kAnyShapes, [](const sheaf_context* context, const TensorHandle& a) {
    CHECK_KEPT(try_polar(context, a));
  });
}

TEST_CASE("rotations come from singular, reflected and graded matrices", "[svd][polar]") {
  for_each_hard_stack({{1, 1}, {2, 2}, {3, 3}, {4, 4}, {6, 6}},
                      [](const sheaf_context* context, const TensorHandle& a) {
                        if (is_complex(sheaf_tensor_dtype(a))) return;
                        CHECK_KEPT(try_svd(context, a, SHEAF_SVD_ROTATIONS));
                        CHECK_KEPT(try_polar(context, a, SHEAF_POLAR_ROTATION));
                      });
}

TEST_CASE("the largest matrices that lanes take are accurate, as are those of several strips") {
  for_each_case(
      {{36, 36}, {64, 64}, {89, 87}, {120, 12}, {9, 100}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
        const TensorHandle a = tensor_of(
            dtype, {matrix_of(Kind::kNormal, dtype, m, n), matrix_of(Kind::kScaledColumns, dtype, m, n)});
        for_each_path([&](const sheaf_context* context) {
          CHECK_KEPT(try_qr(context, a, 0, m == 36));
          CHECK_KEPT(try_svd(context, a));
          if (m == n) CHECK_KEPT(try_det(context, a));
        });
      });
}

TEST_CASE("complex data need only be aligned to a component") {
  for_each_case({{2, 2}, {4, 4}, {9, 9}, {30, 30}}, [](sheaf_dtype dtype, int64_t m, int64_t n) {
    if (!is_complex(dtype)) return;
    const TensorHandle a = positive_tensor(dtype, {35, m, n});
    const int64_t shift = bytes_per_element(real_dtype(dtype));
    std::string memory = std::string(shift, 0) + bits_of(a);
    const TensorHandle shifted(memory.data() + shift, dtype, a.shape());
    for_each_simd_target([&] {
      for (const Operation& operation : kMatrixOperations)
        CHECK((Results(operation, nullptr, shifted).bits() == Results(operation, nullptr, a).bits()));
    });
  });
}

TEST_CASE("no result depends on the neighbours of its matrix, however bad they are") {
  for_each_case(
      {{2, 2}, {3, 3}, {4, 4}, {5, 5}, {7, 7}, {8, 8}, {16, 16}, {9, 4}, {4, 9}},
      [](sheaf_dtype dtype, int64_t m, int64_t n) {
        const ExactStack stack = hard_stack(dtype, m, n);
        const TensorHandle a = tensor_of(dtype, stack);
        for_each_own_path([&](const sheaf_context* context) {
          for (const Operation& operation : kMatrixOperations) {
            if (m != n && operation.input == Operation::Input::kSquares) continue;
            const Results together(operation, context, a);
            Shape changed;
            for (int64_t i = 0; i < std::ssize(stack); ++i) {
              if (!stack[i].is_finite()) continue;
              const Results alone(operation, context, tensor_of(dtype, {stack[i]}));
              for (int k = 0; k < kMostOutputs; ++k) {
                const std::string own = bits_of(alone[k]);
                if (bits_of(together[k]).compare(i * own.size(), own.size(), own) != 0 &&
                    stack_of(alone[k], 1)[0].is_finite())
                  changed.push_back(i);
              }
            }
            INFO(operation.name);
            CAPTURE(changed);
            CHECK(changed.empty());
          }
        });
      },
      true);
}

}  // namespace
}  // namespace sheaf::test
