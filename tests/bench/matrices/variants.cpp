// sheaf beside itself: what a dtype, an option, a layout or awkward data costs over the plain call.
#include <cmath>
#include <memory>

#include "bench/matrices/contest.h"
#include "bench/matrices/work.h"

namespace sheaf::bench {
namespace {

using enum Operation;
using Change = std::function<void(Work&)>;

Contender variant(const std::string& name, const Case& job, const Change& change = {}, int32_t threads = 0,
                  int64_t lapack_threshold = -1) {
  const auto work = std::make_shared<Work>(job);
  const auto context = std::make_shared<test::ContextHandle>(threads, lapack_threshold);
  if (change) change(*work);
  return {name, [=] { work->run(*context); }};
}

std::vector<Contender> options(const Case& job) {
  std::vector<Contender> all = {
      variant("plain", job),
      variant("one_thread", job, {}, 1),
      variant("lapack_threshold", job, {}, 0, 0),
      {"allocating", [work = std::make_shared<Work>(job)] { work->run_allocating(); }}};
  for (const auto& [name, dtype] :
       {std::pair{"f32", SHEAF_F32}, {"f16", SHEAF_F16}, {"c64", SHEAF_C64}, {"c128", SHEAF_C128}}) {
    all.push_back(variant(name, {job.operation, job.count, job.m, job.n, dtype}));
  }
  if (job.operation == kLstsq) {
    all.push_back(variant("weights", job, [&](Work& work) {
      work.weights = TensorHandle({job.count, job.m}, std::vector<double>(job.count * job.m, 2));
    }));
    all.push_back(variant("skip_nan", job, [](Work& work) { work.flags = SHEAF_LSTSQ_SKIP_NAN; }));
  } else {  // slogdet, R only, or singular values only
    all.push_back(variant("other_results", job, [&](Work& work) {
      if (job.operation == kDet) {
        work.results[1] = TensorHandle(SHEAF_F64, {job.count});
      } else {
        work.results[0] = {};
        work.results[2] = {};
      }
    }));
  }
  return all;
}

// Calls `change(entry, i, j, index)` for each entry of each matrix.
template <class Each>
Change each_entry(Each change) {
  return [=](Work& work) {
    double* entry = work.a.data<double>();
    for (int64_t index = 0; index < work.job.count; ++index) {
      for (int64_t i = 0; i < work.job.m; ++i) {
        for (int64_t j = 0; j < work.job.n; ++j) change(*entry++, i, j, index);
      }
    }
  };
}

std::vector<Contender> awkward(const Case& job) {
  const auto of = [&](const char* name, auto change) { return variant(name, job, each_entry(change)); };
  const int64_t last = job.n - 1;
  // From 1e-12 to 1e12, in no order.
  const auto unit = [](int64_t k) { return std::pow(10.0, static_cast<double>(k * 7 % 25 - 12)); };
  return {
      variant("plain", job),
      of("scaled_columns", [=](double& x, int64_t, int64_t j, int64_t) { x *= unit(j); }),
      of("scaled_rows", [=](double& x, int64_t i, int64_t, int64_t) { x *= unit(i); }),
      of("singular", [=](double& x, int64_t, int64_t j, int64_t) { x = j == last ? (&x)[-last] : x; }),
      of("tenth_singular", [=](double& x, int64_t, int64_t j,
                               int64_t index) { x = j == last && index % 10 == 0 ? (&x)[-last] : x; }),
      of("decaying",
         [](double& x, int64_t i, int64_t j, int64_t) { x = std::exp(-0.5 * (i - j) * (i - j)); }),
      of("tenth_nan", [](double& x, int64_t, int64_t, int64_t index) { x = index % 10 == 0 ? NAN : x; }),
  };
}

// Determinants of 65,536 F32 matrices of 3x3. They have the least arithmetic to hide a layout behind.
std::vector<Contender> layouts() {
  constexpr int64_t kCount = 1 << 16;
  const auto store = std::make_shared<Work>(Case{kDet, 2 * kCount, 3, 3, SHEAF_F32});
  const auto of = [&](const char* name, Shape shape, const Shape& strides) {
    return variant(name, {kDet, 1, 3, 3, SHEAF_F32}, [&](Work& work) {
      work.results[0] = TensorHandle(SHEAF_F32, shape);
      shape.insert(shape.end(), {3, 3});
      work.a = TensorHandle(store->a.data<float>(), SHEAF_F32, shape, strides);
    });
  };
  Shape reversed;
  for (int axis = 0; axis < 16; ++axis) reversed.push_back(9 << axis);
  reversed.insert(reversed.end(), {3, 1});
  std::vector<Contender> all = {
      of("plain", {kCount}, {}),
      of("transposed", {kCount}, {9, 1, 3}),
      of("fields", {kCount}, {16, 3, 1}),
      of("two_of_three", {kCount / 2, 2}, {27, 9, 3, 1}),
      of("reversed_axes", Shape(16, 2), reversed),
      of("reversed_long_axes", Shape(4, 16), {9, 9 << 4, 9 << 8, 9 << 12, 3, 1}),
      of("batch_innermost", {kCount}, {1, 3 * kCount, kCount}),
  };
  for (Contender& view : all) view.call = [store, call = view.call] { call(); };  // the views borrow from it
  return all;
}

const bool kRegistered = [] {
  for (const Operation operation : {kDet, kQr, kLstsq, kSvd}) {
    for (const auto& [count, n] : {std::pair<int64_t, int64_t>{1 << 14, 3}, {256, 32}, {1, 500}}) {
      const Case job = {operation, count, operation == kLstsq ? 2 * n : n, n};
      add_contest("options/" + job.name(), [=] { return options(job); });
      add_contest("awkward/" + job.name(), [=] { return awkward(job); });
    }
  }
  add_contest("layouts/det/65536x3x3", layouts);
  return true;
}();

}  // namespace
}  // namespace sheaf::bench
