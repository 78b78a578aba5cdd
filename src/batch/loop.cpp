#include "batch/loop.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <optional>

#include "batch/batch_index.h"
#include "batch/copy.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/threads/threads.h"

namespace sheaf {
namespace {

constexpr int kOperands = 1 + kMostOutputs;
using Index = BatchIndex<kOperands>;

// The buffers of one run stay in L1, beside the kernel's own tiles.
constexpr int64_t kBufferedBytes = 12 << 10;

// One matrix of an operand, as lines in the order nearest to its layout.
struct Operand {
  Operand() = default;

  Operand(const Tensor& source, int batch_rank) : tensor(&source) {
    const auto axis = [&](int k) {
      return k < source.rank() ? Copy::Axis{source.shape()[k], source.strides()[k]} : Copy::Axis{1, 0};
    };
    const Copy::Axis rows = axis(batch_rank);
    const Copy::Axis columns = axis(batch_rank + 1);
    const bool by_columns =
        columns.extent == 1 || (rows.extent > 1 && std::abs(rows.stride) < std::abs(columns.stride));
    lines = by_columns ? columns : rows;
    line = by_columns ? rows : columns;
    dense = {nullptr, rows.extent * columns.extent, rows.extent, columns.extent, by_columns};
    const bool is_half = compute_dtype(source.dtype()) != source.dtype();
    is_stack = !is_half && (line.extent == 1 || line.stride == 1) &&
               (lines.extent == 1 || lines.stride == line.extent);
    computed_bytes = is_half ? int64_t{sizeof(float)} : source.element_bytes();
  }

  std::byte* address(int64_t offset) const { return tensor->data() + offset * tensor->element_bytes(); }
  int64_t dense_bytes() const { return dense.step * computed_bytes; }

  const Tensor* tensor = nullptr;  // null if absent
  Copy::Axis lines{}, line{};
  Stack<void> dense{};  // how it lies in a buffer
  bool is_stack = true;
  int64_t computed_bytes = 0;
};

class Loop {
 public:
  Loop(const Matrices& input, const OutputTensors& outputs, int64_t granule, int threads,
       FunctionRef<void(const Run&)> kernel)
      : granule_(granule), threads_(threads), kernel_(kernel) {
    for (int k = 0; k < kOperands; ++k) {
      const Tensor* tensor = k == 0 ? &input.tensor() : outputs[k - 1];
      if (tensor == nullptr || tensor->size() == 0) continue;
      operands_[k] = Operand(*tensor, input.batch_rank());
      all_stacks_ = all_stacks_ && operands_[k].is_stack;
      dense_bytes_ +=
          static_cast<double>(operands_[k].dense.step) * static_cast<double>(operands_[k].computed_bytes);
    }
    for (int axis = 0; axis < input.batch_rank(); ++axis) {
      Index::Offsets strides{};
      for (int k = 0; k < kOperands; ++k) {
        if (operands_[k].tensor != nullptr) strides[k] = operands_[k].tensor->strides()[axis];
      }
      index_.add_axis(input.tensor().shape()[axis], strides);
    }
  }

  int64_t count() const { return dense_bytes_ > 0 ? index_.count() : 0; }

  void run_chunk(int64_t begin, int64_t end) const {
    while (begin < end) {
      const Index::Position position = index_.locate(begin);
      const int64_t in_line = std::min(position.run, end - begin);
      // A lone matrix fills its granule with a step of 0.
      const bool in_place = in_line >= granule_ || end - begin == 1;
      int64_t count = in_place ? std::max<int64_t>(round_down(in_line, granule_), 1) : end - begin;
      if (!in_place || !all_stacks_) count = std::min(count, buffer_capacity());
      run(begin, count, in_place ? &position : nullptr);
      begin += count;
    }
  }

 private:
  int64_t buffer_capacity() const {
    return std::max(granule_, round_down(static_cast<int64_t>(kBufferedBytes / dense_bytes_), granule_));
  }

  // Without a `position`, every operand is buffered.
  void run(int64_t first, int64_t count, const Index::Position* position) const {
    Run run{first, round_up(count, granule_), threads_, {}};
    const int64_t slots = count == 1 ? 1 : run.count;
    std::optional<Scratch> scratch;
    std::array<std::byte*, kOperands> buffers{};
    for (int k = 0; k < kOperands; ++k) {
      const Operand& operand = operands_[k];
      if (operand.tensor == nullptr) continue;
      Stack<void>& stack = run.operands[k] = operand.dense;
      if (position != nullptr && operand.is_stack) {
        stack.data = operand.address(position->offsets[k]);
        stack.step = index_.steps()[k];
      } else {
        if (!scratch) scratch.emplace();
        stack.data = buffers[k] = scratch->take<std::byte>(slots * stack.step, operand.computed_bytes);
      }
      if (count == 1) stack.step = 0;
    }

    if (buffers[0] != nullptr) {
      transfer(copy_to_dense, 0, first, count, buffers[0]);
      const int64_t bytes = operands_[0].dense_bytes();
      for (int64_t i = count; i < slots; ++i)
        std::memcpy(buffers[0] + i * bytes, buffers[0] + (count - 1) * bytes, bytes);
    }
    kernel_(run);
    for (int k = 1; k < kOperands; ++k) {
      if (buffers[k] != nullptr) transfer(copy_from_dense, k, first, count, buffers[k]);
    }
  }

  void transfer(void (*copy)(const Copy&), int k, int64_t first, int64_t count, std::byte* buffer) const {
    const Operand& operand = operands_[k];
    for (int64_t done = 0; done < count;) {
      const Index::Position position = index_.locate(first + done);
      const Copy::Axis matrices = {std::min(position.run, count - done), index_.steps()[k]};
      copy({operand.tensor->dtype(),
            operand.address(position.offsets[k]),
            buffer + done * operand.dense_bytes(),
            {matrices, operand.lines, operand.line}});
      done += matrices.extent;
    }
  }

  std::array<Operand, kOperands> operands_;
  Index index_;
  bool all_stacks_ = true;
  double dense_bytes_ = 0;  // of one matrix of every operand
  int64_t granule_;
  int threads_;
  FunctionRef<void(const Run&)> kernel_;
};

}  // namespace

void for_each_run(const Context& context, const Matrices& input, const OutputTensors& outputs,
                  const Schedule& schedule, FunctionRef<void(const Run&)> kernel) {
  const int threads_per_matrix = schedule.threads_inside ? thread_limit(context) : 1;
  const Loop loop(input, outputs, schedule.granule, threads_per_matrix, kernel);
  for_each_chunk(context,
                 {loop.count(), schedule.nanoseconds_per_matrix, schedule.granule, threads_per_matrix},
                 [&](int64_t begin, int64_t end) { loop.run_chunk(begin, end); });
}

}  // namespace sheaf
