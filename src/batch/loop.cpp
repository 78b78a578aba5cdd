#include "batch/loop.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>

#include "batch/copy.h"
#include "batch/walk.h"
#include "core/dtype.h"
#include "core/integer.h"
#include "core/memory/scratch.h"
#include "core/number.h"
#include "core/threads/threads.h"
#include "core/tuning.h"

namespace sheaf::batch {
namespace {

// One matrix of an operand, as lines in the order nearest to its layout.
struct Operand {
  void set(const Tensor& source, int inner_rank, bool as_double) {
    tensor = &source;
    batch_rank = source.rank() - inner_rank;
    const auto axis = [&](int k) {
      const int64_t extent = k < source.rank() ? source.shape()[k] : 1;
      return Copy::Axis{extent, extent > 1 ? source.strides()[k] : 1};
    };
    const Copy::Axis rows = axis(batch_rank);
    const Copy::Axis columns = axis(batch_rank + 1);
    by_columns = columns.extent == 1 || (rows.extent > 1 && std::abs(rows.stride) < std::abs(columns.stride));
    lines = by_columns ? columns : rows;
    line = by_columns ? rows : columns;
    if (lines.extent == 1) lines.stride = line.extent;
    computed = as_double ? SHEAF_F64 : compute_dtype(source.dtype());
    computed_bytes = computed == source.dtype() ? source.element_bytes() : element_bytes(computed);
  }

  // Along an axis of a batch of this rank.
  int64_t stride(int axis, int rank) const {
    const int own = axis - (rank - batch_rank);
    return own < 0 || tensor->shape()[own] == 1 ? 0 : tensor->strides()[own];
  }

  bool suits(Family family, int64_t step) const {
    if (computed != tensor->dtype()) return false;
    if (family != Family::kLanes) return line.stride == 1;
    return step == 1 || (line.stride == 1 && lines.stride == line.extent);
  }

  Stack<void> stack(void* data, int64_t lines_stride, int64_t line_stride, int64_t step) const {
    const Stack<void> by_rows = {{data, lines.extent, line.extent, lines_stride, line_stride}, step};
    return by_columns ? by_rows.transposed() : by_rows;
  }

  std::byte* address(int64_t offset) const { return tensor->data() + offset * tensor->element_bytes(); }
  int64_t entries() const { return lines.extent * line.extent; }

  const Tensor* tensor = nullptr;  // null if absent
  int batch_rank;
  Copy::Axis lines{1, 1}, line{1, 1};
  bool by_columns;
  sheaf_dtype computed;
  int64_t computed_bytes;
};

using Operands = std::array<Operand, kMostOperands>;

// The matrices of one run: consecutive items from `first`, or those that `items` lists.
struct Selection {
  int64_t count, first;
  const int64_t* items = nullptr;
  const Walk::Position* position = nullptr;  // null unless they are one run of the walk
};

class Loop {
 public:
  Loop(const Operands& operands, const Walk& walk, const Plan& plan, const Problem& problem)
      : operands_(operands), walk_(walk), plan_(plan), problem_(problem) {}

  // Whether each run has one first input, whose factors serve all of it.
  bool shares_factors() const {
    return plan_.reuses_factors && walk_.table(0) == nullptr && walk_.step(0) == 0;
  }
  int64_t solves_per_factoring() const {
    return tuning::kSolvesPerColumn * std::min(problem_.rows, problem_.columns);
  }
  int64_t lowest_failure() const { return lowest_failure_; }

  void run_chunk(int64_t begin, int64_t end) {
    const Kernel& kernel = plan_.usual;
    const bool may_defer = plan_.careful.run != nullptr || plan_.last_resort.run != nullptr;
    Queue careful;
    Queue last_resort;
    while (begin < end) {
      const Walk::Position position = walk_.locate(begin);
      const int64_t in_run = std::min(position.run, end - begin);
      // A lone matrix fills its granule with a step of 0.
      const bool is_one_run = in_run >= kernel.granule || end - begin == 1;
      Selection selection = {is_one_run ? std::max<int64_t>(round_down(in_run, kernel.granule), 1)
                                        : std::min(end - begin, kernel.granule),
                             begin, nullptr, is_one_run ? &position : nullptr};
      if (may_defer) selection.count = std::min(selection.count, Queue::kLongestRun);
      begin += run(kernel, selection, careful, last_resort);
      if (careful.size + last_resort.size >= Queue::kLongestRun / 8) finish(careful, last_resort);
    }
    if (careful.size > 0 && plan_.careful.granule > 1) pool(careful);
    finish(careful, last_resort);
  }

  // After all the chunks.
  void run_leftovers() {
    if (leftover_count_ == 0) return;
    Queue careful;
    Queue last_resort;
    careful.size = std::copy_n(leftovers_, leftover_count_, careful.items) - careful.items;
    finish(careful, last_resort);
  }

 private:
  // Leaves `queue` with whole tiles only. The rest wait for those of other chunks.
  void pool(Queue& queue) {
    const std::lock_guard lock(mutex_);
    queue.size = std::copy_n(leftovers_, leftover_count_, queue.items + queue.size) - queue.items;
    leftover_count_ = queue.size % plan_.careful.granule;
    queue.size -= leftover_count_;
    std::copy_n(queue.items + queue.size, leftover_count_, leftovers_);
  }

  void finish(Queue& careful, Queue& last_resort) {
    drain(plan_.careful, careful, last_resort);
    if (last_resort.size > 0) try_last_resort(last_resort);
  }

  void drain(const Kernel& kernel, Queue& queue, Queue& next) {
    for (int64_t done = 0; done < queue.size;) {
      // One matrix at a time is passed in place.
      const int64_t count = kernel.family == Family::kLanes ? queue.size - done : 1;
      const Walk::Position position = walk_.locate(queue.items[done]);
      done += run(kernel, {count, queue.items[done], queue.items + done, count == 1 ? &position : nullptr},
                  next, next);
    }
    queue.size = 0;
  }

  [[gnu::noinline]] void try_last_resort(Queue& queue) {
    Queue failed;
    drain(plan_.last_resort, queue, failed);
    for (int64_t i = 0; i < failed.size; ++i) {
      const int64_t index = walk_.row_major_index(failed.items[i]);
      for (int64_t lowest = lowest_failure_;
           index < lowest && !lowest_failure_.compare_exchange_weak(lowest, index);) {
      }
    }
  }

  bool is_in_place(int k, const Kernel& kernel, const Selection& selection) const {
    if (selection.position == nullptr) return false;
    if (selection.count == 1) return operands_[k].suits(kernel.family, 0);
    return walk_.table(k) == nullptr && operands_[k].suits(kernel.family, walk_.step(k));
  }

  // One copy of an input serves a run in which it stands still.
  bool stands_still(int k, const Selection& selection) const {
    return selection.count == 1 ||
           (selection.position != nullptr && walk_.table(k) == nullptr && walk_.step(k) == 0);
  }

  // How many of the selection fit the buffers.
  int64_t capacity(const Kernel& kernel, const Selection& selection) const {
    double bytes = 0;
    double room = tuning::kBufferedBytes;
    for (int k = 0; k < kMostOperands; ++k) {
      const Operand& operand = operands_[k];
      if (operand.tensor == nullptr || stands_still(k, selection) || is_in_place(k, kernel, selection))
        continue;
      const double own = static_cast<double>(operand.entries()) * static_cast<double>(operand.computed_bytes);
      bytes += own;
      const int64_t step_bytes = std::abs(walk_.step(k)) * operand.tensor->element_bytes();
      const int64_t together = shares_factors() ? solves_per_factoring()
                                                : tuning::kCacheLineBytes / std::max<int64_t>(step_bytes, 1);
      room = std::max(room,
                      std::min<double>(own * static_cast<double>(together), tuning::kMostInterleavedBytes));
    }
    if (bytes == 0) return selection.count;
    return std::max(kernel.granule, round_down(static_cast<int64_t>(room / bytes), kernel.granule));
  }

  // Runs the kernel on as many of the selection as fit the buffers, and returns how many.
  int64_t run(const Kernel& kernel, Selection selection, Queue& careful, Queue& last_resort) const {
    if (selection.count > kernel.granule)
      selection.count = std::min(selection.count, capacity(kernel, selection));
    const int64_t count = selection.count;
    Run run{round_up(count, kernel.granule),
            plan_.threads_per_matrix,
            kernel.family,
            {},
            count,
            selection.first,
            selection.items,
            &careful,
            &last_resort};
    std::optional<Scratch> scratch;
    std::array<std::byte*, kMostOperands> buffers{};
    for (int k = 0; k < kMostOperands; ++k) {
      const Operand& operand = operands_[k];
      if (operand.tensor == nullptr) continue;
      const bool is_one = stands_still(k, selection);
      if (is_in_place(k, kernel, selection)) {
        run.operands[k] =
            operand.stack(operand.address(offset_of(k, *selection.position)), operand.lines.stride,
                          operand.line.stride, is_one ? 0 : walk_.step(k));
        continue;
      }
      if (!scratch) scratch.emplace();
      const int64_t slots = is_one ? 1 : run.count;
      buffers[k] = scratch->take<std::byte>(slots * operand.entries(), operand.computed_bytes);
      run.operands[k] = operand.stack(buffers[k], operand.line.extent, 1, is_one ? 0 : operand.entries());
      if (k >= kMostInputs) continue;
      transfer(copy_to_dense, k, selection, std::min(count, slots), buffers[k]);
      const int64_t bytes = operand.entries() * operand.computed_bytes;
      for (int64_t i = count; i < slots; ++i)
        std::memcpy(buffers[k] + i * bytes, buffers[k] + (count - 1) * bytes, bytes);
    }
    kernel.run(run, problem_);
    for (int k = kMostInputs; k < kMostOperands; ++k) {
      if (buffers[k] != nullptr) transfer(copy_from_dense, k, selection, count, buffers[k]);
    }
    return count;
  }

  int64_t offset_of(int k, const Walk::Position& position) const {
    return position.offsets[k] + (walk_.table(k) != nullptr ? walk_.table(k)[position.in_table] : 0);
  }

  // Copies the first `count` of the selection, in pieces that each take one call.
  void transfer(void (*copy)(const Copy&), int k, const Selection& selection, int64_t count,
                std::byte* buffer) const {
    const Operand& operand = operands_[k];
    int64_t listed[64];
    for (int64_t done = 0; done < count;) {
      Copy piece = {operand.tensor->dtype(),
                    operand.computed,
                    operand.tensor->data(),
                    buffer + done * operand.entries() * operand.computed_bytes,
                    {Copy::Axis{count - done, walk_.step(k)}, operand.lines, operand.line},
                    listed};
      int64_t& matrices = piece.axes[0].extent;
      if (selection.items != nullptr) {
        matrices = std::min(matrices, std::ssize(listed));
        for (int64_t i = 0; i < matrices; ++i)
          listed[i] = offset_of(k, walk_.locate(selection.items[done + i]));
      } else {
        const Walk::Position position =
            selection.position != nullptr ? *selection.position : walk_.locate(selection.first + done);
        matrices = std::min(matrices, position.run);
        piece.strided = operand.address(position.offsets[k]);
        piece.offsets = walk_.table(k) != nullptr ? walk_.table(k) + position.in_table : nullptr;
        if (piece.offsets != nullptr && walk_.step(k) == operand.entries())
          piece.span = std::gcd(walk_.span(k), std::gcd(position.in_table, matrices));
      }
      copy(piece);
      done += matrices;
    }
  }

  const Operands& operands_;
  const Walk& walk_;
  const Plan& plan_;
  const Problem& problem_;
  std::atomic<int64_t> lowest_failure_ = INT64_MAX;
  std::mutex mutex_;
  int64_t leftovers_[kLargestGranule];
  int64_t leftover_count_ = 0;
};

// A step is as cheap as its shortest stride in any operand, counted in matrices. So the inner axes of a run
// are the inner ones of each operand, and use up its cache lines.
Walk::Axis axis_of(const Operands& operands, const Extents& batch, int axis, bool reuses_factors) {
  Walk::Axis result = {batch[axis], {}, INFINITY};
  for (int k = 0; k < kMostOperands && batch[axis] > 1; ++k) {
    if (operands[k].tensor == nullptr) continue;
    const int64_t stride = result.strides[k] = operands[k].stride(axis, batch.size());
    if (stride != 0 || (k == 0 && reuses_factors)) {
      const auto entries = static_cast<double>(operands[k].entries());
      result.cost = std::min(result.cost, static_cast<double>(std::abs(stride)) / entries);
    }
  }
  return result;
}

}  // namespace

Extents broadcast(const Inputs& inputs) {
  Extents batch = inputs[0].tensor->shape().first(inputs[0].tensor->rank() - inputs[0].inner_rank);
  for (const InputOperand& input : std::span(inputs).subspan(1)) {
    if (input.tensor == nullptr) continue;
    const Extents own = input.tensor->shape().first(input.tensor->rank() - input.inner_rank);
    const Extents& shorter = own.size() < batch.size() ? own : batch;
    Extents joined = own.size() < batch.size() ? batch : own;
    for (int axis = 0; axis < shorter.size(); ++axis) {
      int64_t& extent = joined[joined.size() - shorter.size() + axis];
      if (extent == 1) extent = shorter[axis];
      if (shorter[axis] != 1 && shorter[axis] != extent) {
        fail(SHEAF_ERROR_SHAPE, input.name, ": expected batch axes that broadcast with ", batch, ", got ",
             own);
      }
    }
    batch = joined;
  }
  return batch;
}

void for_each_run(const Context& context, const Extents& batch, const Inputs& inputs, const Outputs& outputs,
                  const Plan& plan, const Problem& problem) {
  Operands operands;
  bool has_work = false;
  for (int k = 0; k < kMostOperands; ++k) {
    const bool is_input = k < kMostInputs;
    const Tensor* tensor = is_input ? inputs[k].tensor : outputs[k - kMostInputs];
    if (tensor == nullptr || tensor->size() == 0) continue;
    operands[k].set(*tensor, is_input ? inputs[k].inner_rank : tensor->rank() - batch.size(),
                    is_input && inputs[k].as_double);
    has_work = has_work || !is_input || outputs == Outputs{};
  }
  if (!has_work) return for_each_chunk(context, {0, 0}, [](int64_t /*begin*/, int64_t /*end*/) {});

  Walk::Axis axes[SHEAF_MAX_RANK];
  for (int axis = 0; axis < batch.size(); ++axis)
    axes[axis] = axis_of(operands, batch, axis, plan.reuses_factors);
  Walk walk({axes, axes + batch.size()});
  std::optional<Scratch> tables;
  if (plan.usual.family == Family::kLanes && walk.has_short_runs())
    walk.tabulate(tables.emplace(), operands[0].entries());

  Loop loop(operands, walk, plan, problem);
  int64_t granule = plan.usual.granule;
  if (loop.shares_factors()) {
    granule = round_up(std::min(loop.solves_per_factoring(), ceil_div(walk.count(), thread_limit(context))),
                       granule);
  }
  for_each_chunk(context, {walk.count(), plan.nanoseconds_per_matrix, granule, plan.threads_per_matrix},
                 [&](int64_t begin, int64_t end) { loop.run_chunk(begin, end); });
  loop.run_leftovers();
  if (loop.lowest_failure() != INT64_MAX) {
    fail(SHEAF_ERROR_CONVERGENCE, "a: the SVD of matrix ", loop.lowest_failure(), " did not converge");
  }
}

}  // namespace sheaf::batch
