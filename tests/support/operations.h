// Every operation behind one signature, for tests of what they all promise.
#pragma once

#include <sheaf/sheaf.h>

#include <cstdint>
#include <cstring>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/dtype.h"
#include "support/handles.h"

namespace sheaf::test {

constexpr int kMostOutputs = 3;

struct Operation {
  enum class Input { kMatrices, kSquares, kSlices };

  const char* name;
  Input input;
  sheaf_status (*allocating)(const sheaf_context*, const sheaf_tensor*, sheaf_tensor** outputs);
  sheaf_status (*into)(const sheaf_context*, const sheaf_tensor*, sheaf_tensor** outputs);
};

inline constexpr double kSomeQ[] = {0.5, 0, 0.99};
inline constexpr int32_t kFirstAxis = 0;
inline constexpr int32_t kLastAxis = -1;

// clang-format off
inline constexpr Operation kQr = {"qr", Operation::Input::kMatrices,
    [](auto* c, auto* a, auto* o) { return sheaf_qr(c, a, 0, o, o + 1); },
    [](auto* c, auto* a, auto* o) { return sheaf_qr_into(c, a, 0, o[0], o[1]); }};
inline constexpr Operation kPivotedQr = {"qr_pivoted", Operation::Input::kMatrices,
    [](auto* c, auto* a, auto* o) { return sheaf_qr_pivoted(c, a, SHEAF_QR_COMPLETE, o, o + 1, o + 2); },
    [](auto* c, auto* a, auto* o) { return sheaf_qr_pivoted_into(c, a, SHEAF_QR_COMPLETE, o[0], o[1], o[2]); }};
inline constexpr Operation kDet = {"det", Operation::Input::kSquares,
    [](auto* c, auto* a, auto* o) { return sheaf_det(c, a, 0, o); },
    [](auto* c, auto* a, auto* o) { return sheaf_det_into(c, a, 0, o[0]); }};
inline constexpr Operation kSlogdet = {"slogdet", Operation::Input::kSquares,
    [](auto* c, auto* a, auto* o) { return sheaf_slogdet(c, a, 0, o, o + 1); },
    [](auto* c, auto* a, auto* o) { return sheaf_slogdet_into(c, a, 0, o[0], o[1]); }};
inline constexpr Operation kSvd = {"svd", Operation::Input::kMatrices,
    [](auto* c, auto* a, auto* o) { return sheaf_svd(c, a, 0, o, o + 1, o + 2); },
    [](auto* c, auto* a, auto* o) { return sheaf_svd_into(c, a, 0, o[0], o[1], o[2]); }};
// The solvers take the matrix as its own right-hand sides.
inline constexpr Operation kSolve = {"solve", Operation::Input::kSquares,
    [](auto* c, auto* a, auto* o) { return sheaf_solve(c, a, a, 0, o); },
    [](auto* c, auto* a, auto* o) { return sheaf_solve_into(c, a, a, 0, o[0]); }};
inline constexpr Operation kInverse = {"inverse", Operation::Input::kSquares,
    [](auto* c, auto* a, auto* o) { return sheaf_inverse(c, a, 0, o, o + 1); },
    [](auto* c, auto* a, auto* o) { return sheaf_inverse_into(c, a, 0, o[0], o[1]); }};
inline constexpr Operation kLstsq = {"lstsq", Operation::Input::kMatrices,
    [](auto* c, auto* a, auto* o) { return sheaf_lstsq(c, a, a, nullptr, -1, SHEAF_LSTSQ_SKIP_NAN, o, o + 1, o + 2); },
    [](auto* c, auto* a, auto* o) { return sheaf_lstsq_into(c, a, a, nullptr, -1, SHEAF_LSTSQ_SKIP_NAN, o[0], o[1], o[2]); }};
// At this tolerance a positive stack has matrices of full and of low rank.
inline constexpr Operation kPinv = {"pinv", Operation::Input::kMatrices,
    [](auto* c, auto* a, auto* o) { return sheaf_pinv(c, a, 0.01, 0, o, o + 1); },
    [](auto* c, auto* a, auto* o) { return sheaf_pinv_into(c, a, 0.01, 0, o[0], o[1]); }};
inline constexpr Operation kPolar = {"polar", Operation::Input::kMatrices,
    [](auto* c, auto* a, auto* o) { return sheaf_polar(c, a, 0, o, o + 1); },
    [](auto* c, auto* a, auto* o) { return sheaf_polar_into(c, a, 0, o[0], o[1]); }};
inline constexpr Operation kLastAxisQuantile = {"quantile along the last axis", Operation::Input::kSlices,
    [](auto* c, auto* x, auto* o) { return sheaf_quantile(c, x, kSomeQ, 3, &kLastAxis, 1, SHEAF_METHOD_LINEAR, 0, o); },
    [](auto* c, auto* x, auto* o) { return sheaf_quantile_into(c, x, kSomeQ, 3, &kLastAxis, 1, SHEAF_METHOD_LINEAR, 0, *o); }};
inline constexpr Operation kFirstAxisQuantile = {"quantile along the first axis", Operation::Input::kSlices,
    [](auto* c, auto* x, auto* o) { return sheaf_quantile(c, x, kSomeQ, 1, &kFirstAxis, 1, SHEAF_METHOD_HAZEN, 0, o); },
    [](auto* c, auto* x, auto* o) { return sheaf_quantile_into(c, x, kSomeQ, 1, &kFirstAxis, 1, SHEAF_METHOD_HAZEN, 0, *o); }};
inline constexpr Operation kWeightedQuantile = {"quantile_weighted", Operation::Input::kSlices,
    [](auto* c, auto* x, auto* o) { return sheaf_quantile_weighted(c, x, x, kSomeQ, 3, &kLastAxis, 1, 0, o); },
    [](auto* c, auto* x, auto* o) { return sheaf_quantile_weighted_into(c, x, x, kSomeQ, 3, &kLastAxis, 1, 0, *o); }};
// clang-format on

inline constexpr Operation kMatrixOperations[] = {kQr,    kPivotedQr, kDet,   kSlogdet, kSvd,
                                                  kSolve, kInverse,   kLstsq, kPinv,    kPolar};
inline constexpr Operation kOperations[] = {kQr,
                                            kPivotedQr,
                                            kDet,
                                            kSlogdet,
                                            kSvd,
                                            kSolve,
                                            kInverse,
                                            kLstsq,
                                            kPinv,
                                            kPolar,
                                            kLastAxisQuantile,
                                            kFirstAxisQuantile,
                                            kWeightedQuantile};

inline int64_t bytes_per_element(sheaf_dtype dtype) {
  static constexpr int64_t kBytes[] = {4, 8, 2, 2, 1, 2, 4, 8, 1, 2, 4, 8, 8, 16};
  return kBytes[dtype - SHEAF_F32];
}

// Calls `visit(address)` for each element, in row-major order.
template <class Visit>
void for_each_element(const sheaf_tensor* tensor, const Visit& visit) {
  if (sheaf_tensor_size(tensor) == 0) return;
  const int64_t* shape = sheaf_tensor_shape(tensor);
  const int64_t* strides = sheaf_tensor_strides(tensor);
  const int64_t bytes = bytes_per_element(sheaf_tensor_dtype(tensor));
  const int rank = sheaf_tensor_rank(tensor);
  char* data = static_cast<char*>(sheaf_tensor_data(tensor));
  int64_t index[SHEAF_MAX_RANK] = {};
  for (int64_t offset = 0, left = sheaf_tensor_size(tensor); left > 0; --left) {
    visit(data + offset * bytes);
    for (int axis = rank - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
}

// The elements in row-major order, or none for NULL.
inline std::string bits_of(const sheaf_tensor* tensor) {
  if (tensor == nullptr) return "";
  const int64_t bytes = bytes_per_element(sheaf_tensor_dtype(tensor));
  std::string bits(sheaf_tensor_size(tensor) * bytes, 0);
  char* next = bits.data();
  for_each_element(tensor, [&](const char* element) { next = std::copy_n(element, bytes, next); });
  return bits;
}

inline void copy_elements(const TensorHandle& dense, sheaf_tensor* to) {
  const int64_t bytes = bytes_per_element(sheaf_tensor_dtype(to));
  const char* next = dense.data<char>();
  for_each_element(to,
                   [&](char* element) { std::memcpy(element, std::exchange(next, next + bytes), bytes); });
}

// Seeded, positive and finite, so that it can serve as weights too. F32, F64 and complex parts lie below
// `scale`.
inline TensorHandle positive_tensor(sheaf_dtype element, const Shape& shape, double scale = 1) {
  TensorHandle tensor(element, shape);
  std::mt19937_64 random(tensor.size());
  const sheaf_dtype dtype = real_dtype(element);
  const int64_t bytes = bytes_per_element(dtype);
  for (int64_t i = 0; i < tensor.size() * (is_complex(element) ? 2 : 1); ++i) {
    const uint64_t bits = 1 + (random() >> (66 - 8 * bytes));
    if (dtype == SHEAF_F32) {
      tensor.data<float>()[i] = static_cast<float>(scale * 0x1p-30 * static_cast<double>(bits));
    } else if (dtype == SHEAF_F64) {
      tensor.data<double>()[i] = scale * 0x1p-62 * static_cast<double>(bits);
    } else if (dtype == SHEAF_F16 || dtype == SHEAF_BF16) {
      tensor.data<uint16_t>()[i] = static_cast<uint16_t>(0x3e00 + bits % 0x200);
    } else {
      std::memcpy(tensor.data<char>() + i * bytes, &bits, bytes);
    }
  }
  return tensor;
}

// The outcome of an allocating call.
class Results {
 public:
  Results(const Operation& operation, const sheaf_context* context, const sheaf_tensor* input)
      : status_(operation.allocating(context, input, tensors_)) {}
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results() {
    for (sheaf_tensor* tensor : tensors_) sheaf_tensor_free(tensor);
  }

  sheaf_status status() const { return status_; }
  const sheaf_tensor* operator[](int index) const { return tensors_[index]; }

  // The elements of all outputs. Throws if the call failed.
  std::string bits() const {
    ok(status_);
    std::string all;
    for (const sheaf_tensor* tensor : tensors_) {
      if (sheaf_tensor_size(tensor) == 0) continue;
      all.append(static_cast<const char*>(sheaf_tensor_data(tensor)),
                 sheaf_tensor_size(tensor) * bytes_per_element(sheaf_tensor_dtype(tensor)));
    }
    return all;
  }

 private:
  sheaf_tensor* tensors_[kMostOutputs] = {};
  sheaf_status status_;
};

struct Job {
  const Operation& operation;
  Shape shape;
  int64_t lapack_threshold = -1;
  sheaf_dtype dtype = SHEAF_F32;  // for a test that takes only one

  std::string name() const {
    std::string text = operation.name;
    for (const int64_t extent : shape) text += " " + std::to_string(extent);
    return text + " " + dtype_name(dtype) + (lapack_threshold == 0 ? " on LAPACK" : "");
  }
};

// Short jobs that between them reach each kind of kernel, most with enough work to wake a second thread.
inline std::vector<Job> jobs_on_every_path() {
  std::vector<Job> jobs;
  for (const Operation& operation : kOperations) {
    if (operation.input == Operation::Input::kSlices) {
      for (const Shape& shape : {Shape{5000, 9}, {9, 5000}, {200, 200}, {1, 300000}})
        jobs.push_back({operation, shape});
      continue;
    }
    for (const Shape& shape : {Shape{3000, 3, 3}, {20, 20, 20}, {2, 70, 70}, {1, 150, 150}})
      jobs.push_back({operation, shape});
    jobs.push_back({operation, {4, 30, 30}, 0});
    jobs.push_back({operation, {20, 7, 7}, -1, SHEAF_C64});
    jobs.push_back({operation, {1, 40, 40}, -1, SHEAF_C128});
  }
  jobs.push_back({kQr, {20000, 6}});
  jobs.push_back({kSvd, {6, 20000}});
  jobs.push_back({kLstsq, {20000, 6}});
  jobs.push_back({kPinv, {6, 20000}});
  jobs.push_back({kLastAxisQuantile, {1, 200000}, -1, SHEAF_F64});  // threads share its bins
  return jobs;
}

}  // namespace sheaf::test
