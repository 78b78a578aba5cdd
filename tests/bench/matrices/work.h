// A stack of matrices with room for its results, and sheaf's call that fills them.
#pragma once

#include <array>
#include <complex>
#include <string>

#include "support/handles.h"

namespace sheaf::bench {

using test::Shape;
using test::TensorHandle;

enum class Operation { kDet, kSolve, kInverse, kQr, kPivotedQr, kLstsq, kSvd, kPinv, kPolar };

struct Case {
  Operation operation;
  int64_t count, m, n;
  sheaf_dtype dtype = SHEAF_F64;
  int64_t right_sides = 1;

  std::string name() const;
};

class Work {
 public:
  // The entries are uniform in (-1, 1).
  explicit Work(const Case& job);

  void run(const sheaf_context* context = nullptr) const;
  void run_allocating();

  // Of the last matrix, the sum of the magnitudes in each result. No layout or choice of signs changes it.
  std::array<double, 3> checksums() const;

  Case job;
  uint32_t flags = 0;
  TensorHandle a, b, weights;
  std::array<TensorHandle, 3>
      results;  // in the order of sheaf.h; lstsq's residual and the ranks are left out
};

// Matrix `index` of a dense stack.
template <class T>
class Matrices {
 public:
  Matrices(const TensorHandle& stack, int64_t count) : data_(stack.data<T>()), step_(stack.size() / count) {}
  T* operator[](int64_t index) const { return data_ + index * step_; }

 private:
  T* data_;
  int64_t step_;
};

// What a peer reads and writes. It may take the matrices as column-major.
template <class T>
struct Operands {
  explicit Operands(const Work& work)
      : a(work.a, work.job.count),
        b(work.b, work.job.count),
        first(work.results[0], work.job.count),
        second(work.results[1], work.job.count),
        third(work.results[2], work.job.count),
        values(work.results[1], work.job.count) {}

  Matrices<T> a, b, first, second, third;
  Matrices<double> values;  // an SVD's second result
};

using Complex = std::complex<double>;

}  // namespace sheaf::bench
