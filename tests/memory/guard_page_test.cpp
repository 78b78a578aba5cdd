// Inputs and outputs touch a forbidden page at one end, so a SIMD load or store past them is a crash.
#include <sys/mman.h>
#include <unistd.h>

#include "support/catch.h"
#include "support/operations.h"
#include "support/simd_targets.h"

namespace sheaf::test {
namespace {

class GuardedMemory {
 public:
  GuardedMemory() {
    void* mapping = mmap(nullptr, kBytes + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mapping != MAP_FAILED);
    begin_ = static_cast<char*>(mapping) + page_;
    REQUIRE(mprotect(begin_, kBytes, PROT_READ | PROT_WRITE) == 0);
  }
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory() { munmap(begin_ - page_, kBytes + 2 * page_); }

  char* place(int64_t bytes, bool at_end) const { return at_end ? begin_ + kBytes - bytes : begin_; }

 private:
  static constexpr int64_t kBytes = 16 << 20;

  int64_t page_ = sysconf(_SC_PAGESIZE);
  char* begin_;
};

enum class Order { kRowMajor, kMatricesTransposed, kColumnMajor };

// A tensor with the shape and dtype of `model`, against a guard page.
TensorHandle guarded(const GuardedMemory& memory, const sheaf_tensor* model, Order order, bool at_end) {
  const int rank = sheaf_tensor_rank(model);
  const Shape shape(sheaf_tensor_shape(model), sheaf_tensor_shape(model) + rank);
  Shape strides(rank);
  for (int64_t i = 0, stride = 1; i < rank; ++i) {
    const bool swapped = order == Order::kMatricesTransposed && rank >= 2 && i < 2;
    const int64_t axis = order == Order::kColumnMajor ? i : rank - 1 - (swapped ? 1 - i : i);
    strides[axis] = stride;
    stride *= shape[axis];
  }
  const sheaf_dtype dtype = sheaf_tensor_dtype(model);
  return {memory.place(sheaf_tensor_size(model) * bytes_per_element(dtype), at_end), dtype, shape, strides};
}

void check_against_guards(const Job& job, sheaf_dtype dtype, bool same_bits) {
  static const GuardedMemory memory[1 + kMostOutputs];
  const TensorHandle dense = positive_tensor(dtype, job.shape);
  const ContextHandle context(0, job.lapack_threshold);
  const Results expected(job.operation, context, dense);
  for (const auto& [order, at_end] : {std::pair(Order::kRowMajor, true),
                                      {Order::kRowMajor, false},
                                      {Order::kMatricesTransposed, true},
                                      {Order::kColumnMajor, true}}) {
    INFO(job.name() << ", dtype " << dtype << ", order " << static_cast<int>(order) << ", at end " << at_end);
    const TensorHandle input = guarded(memory[kMostOutputs], dense, order, at_end);
    copy_elements(dense, input);
    std::vector<TensorHandle> outputs;
    sheaf_tensor* handles[kMostOutputs] = {};
    for (int i = 0; i < kMostOutputs && expected[i] != nullptr; ++i) {
      handles[i] = outputs.emplace_back(guarded(memory[i], expected[i], order, at_end));
    }
    REQUIRE(job.operation.into(context, input, handles) == SHEAF_OK);
    if (!same_bits) continue;
    std::string bits;
    for (const TensorHandle& output : outputs) bits += bits_of(output);
    REQUIRE((bits == expected.bits()));
  }
}

// One more than the most lanes in a tile.
constexpr int64_t kLongestBatch = 33;

}  // namespace

TEST_CASE("no remainder of a batch of matrices reaches past its elements") {
  for_each_simd_target([] {
    for (const Operation& operation : kMatrixOperations) {
      for (const auto& [m, n] : {std::pair(1, 1), {2, 2}, {3, 3}, {4, 4}, {5, 5}, {7, 3}, {2, 5}, {9, 9}}) {
        if (m != n && operation.input == Operation::Input::kSquares) continue;
        for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_F64, SHEAF_F16, SHEAF_C64, SHEAF_C128}) {
          const int64_t longest = is_complex(dtype) ? kLongestBatch / 2 + 1 : kLongestBatch;
          for (int64_t count = 1; count <= longest; ++count)
            check_against_guards({operation, {count, m, n}}, dtype, true);
        }
      }
    }
  });
}

TEST_CASE("no remainder of a batch of slices, or of a slice, reaches past its elements") {
  for_each_simd_target([] {
    for (const Operation& operation : {kLastAxisQuantile, kFirstAxisQuantile, kWeightedQuantile}) {
      for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_F64, SHEAF_BF16, SHEAF_U8, SHEAF_I16, SHEAF_I64}) {
        for (int64_t count = 1; count <= kLongestBatch; ++count) {
          for (const Shape& shape :
               {Shape{count, 5}, {5, count}, {count, 70}, {70, count}, {1, 3000 + count}}) {
            check_against_guards({operation, shape}, dtype, true);
          }
        }
      }
    }
  });
}

TEST_CASE("no other path reaches past its elements") {
  for (Job job : jobs_on_every_path()) {
    for (int64_t& extent : job.shape) extent |= 1;
    const bool same_bits = job.operation.input == Operation::Input::kSlices ||
                           std::max(job.shape.end()[-1], job.shape.end()[-2]) <= 64;
    if (is_complex(job.dtype)) {
      check_against_guards(job, job.dtype, same_bits);
    } else {
      for (const sheaf_dtype dtype : {SHEAF_F32, SHEAF_F64, SHEAF_F16})
        check_against_guards(job, dtype, same_bits);
    }
  }
}

}  // namespace sheaf::test
