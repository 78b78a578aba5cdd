#include "quantile/grouped/grouping.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "core/dtype.h"
#include "core/error.h"
#include "core/integer.h"
#include "core/threads/threads.h"
#include "quantile/progress.h"
#include "quantile/slices/slices.h"
#include "quantile/tuning.h"
#include "simd/prefetch.h"

namespace sheaf::quantile {

template <class Label>
class Grouping::Labels {
 public:
  Labels(const Tensor& labels, int64_t group_count)
      : data_(reinterpret_cast<const Label*>(labels.data())),
        stride_(effective_strides(labels)[0]),
        group_count_(group_count) {}

  Label operator[](int64_t i) const { return data_[i * stride_]; }

  // Of a label that has been checked.
  int64_t slot(int64_t i) const { return std::max<int64_t>((*this)[i], -1) + 1; }

  void check(int64_t i) const {
    if (std::cmp_greater_equal((*this)[i], group_count_)) refuse(+(*this)[i], i, group_count_);
  }

 private:
  template <class Number>
  [[noreturn, gnu::noinline]] static void refuse(Number label, int64_t i, int64_t group_count) {
    fail(SHEAF_ERROR_ARGUMENT, "labels: expected values below the group_count of ", group_count, ", got ",
         label, " at index ", i);
  }

  const Label* data_;
  int64_t stride_, group_count_;
};

template <class Visitor>
void Grouping::visit_labels(const Visitor& visit) const {
  visit_dtype(labels_.dtype(), [&]<class Label>(std::type_identity<Label>) {
    if constexpr (std::is_integral_v<Label>) visit(Labels<Label>(labels_, group_count_));
  });
}

// The parts' counters together are at most half as many as the elements.
Grouping::Grouping(const Tensor& labels, int64_t group_count, int threads, Scratch& scratch)
    : labels_(labels),
      length_(labels.size()),
      group_count_(group_count),
      threads_(threads),
      ends_(scratch.take<int64_t>(group_count + 1)),
      parts_(std::clamp<int64_t>(length_ / std::max(2 * group_count, kKeysPerTask), 1, threads)),
      pitch_(group_count + 1 + 4 * kLineBytes / int64_t{sizeof(int64_t)}),
      starts_(scratch.take<int64_t>(parts_ * pitch_)) {}

void Grouping::count() {
  visit_labels([&](const auto& labels) {
    is_sorted_ = ascend(labels);
    is_sorted_ ? find_ends(labels) : count_parts(labels);
  });
}

template <class Label>
bool Grouping::ascend(const Labels<Label>& labels) const {
  std::atomic<bool> descends = false;
  const auto check = [&descends, labels](Interval pairs) {
    int descents = 0;
    for (int64_t i = pairs.first; i < pairs.end(); ++i) descents += labels[i] > labels[i + 1] ? 1 : 0;
    if (descents != 0) descends = true;
  };
  const int64_t pairs = std::max<int64_t>(length_ - 1, 0);
  check({0, std::min(pairs, kShortestRun)});
  const int64_t tasks = descends ? 0 : ceil_div(pairs, kKeysPerTask);
  parallel_for(threads_, tasks, [&](int64_t task) {
    if (!descends) check(even_part(pairs, tasks, task));
  });
  return !descends;
}

// Each element notes that its slot ends after it, and the last one is right. A block of elements that the
// next continues need not, and the others are listed first, without a branch. A task leaves its final slot to
// the next, if that goes on with it.
template <class Label>
void Grouping::find_ends(const Labels<Label>& labels) {
  if (length_ != 0) labels.check(length_ - 1);
  std::fill_n(ends_, group_count_ + 1, 0);
  const int64_t tasks = ceil_div(length_, kKeysPerTask);
  parallel_for(threads_, tasks, [this, tasks, labels, ends = ends_](int64_t task) {
    const Interval part = even_part(length_, tasks, task);
    int64_t end = part.end();
    if (end < length_ && labels.slot(part.first) == labels.slot(end)) return;
    while (part.end() < length_ && labels.slot(end - 1) == labels.slot(part.end())) --end;
    const Labels<Label> own = labels;  // which the stores cannot alias
    Scratch scratch;
    int64_t* blocks = scratch.take<int64_t>(part.count / kLabelsPerBlock + 1);
    int64_t listed = 0;
    int64_t first = part.first;
    for (; first + kLabelsPerBlock < end; first += kLabelsPerBlock) {
      blocks[listed] = first;
      listed += own[first] != own[first + kLabelsPerBlock] ? 1 : 0;
    }
    const auto note = [&](int64_t from, int64_t count) {
      for (int64_t i = from; i < from + count; ++i) ends[own.slot(i)] = i + 1;
    };
    for (int64_t block = 0; block < listed; ++block) note(blocks[block], kLabelsPerBlock);
    note(first, end - first);
  });
  std::inclusive_scan(ends_, ends_ + group_count_ + 1, ends_,
                      [](int64_t a, int64_t b) { return std::max(a, b); });
}

template <class Label>
void Grouping::count_parts(const Labels<Label>& labels) {
  const int64_t slots = group_count_ + 1;
  parallel_for(threads_, parts_, [&](int64_t part) {
    const Labels<Label> own = labels;
    const Interval elements = even_part(length_, parts_, part);
    int64_t* counts = starts_ + part * pitch_;
    std::fill_n(counts, slots, 0);
    for_each_with_checkpoints(elements.count, [&](int64_t i) {
      own.check(elements.first + i);
      ++counts[own.slot(elements.first + i)];
    });
  });
  int64_t end = 0;
  for_each_with_checkpoints(slots, [&](int64_t slot) {
    for (int64_t part = 0; part < parts_; ++part) end += std::exchange(starts_[part * pitch_ + slot], end);
    ends_[slot] = end;
  });
}

template <class Visit>
void Grouping::for_each_place(int threads, const Visit& visit) const {
  const int64_t slots = group_count_ + 1;
  parallel_for(threads, parts_, [&](int64_t part) {
    Scratch scratch;
    int64_t* next = scratch.take<int64_t>(slots);
    std::copy_n(starts_ + part * pitch_, slots, next);
    const Interval elements = even_part(length_, parts_, part);
    visit_labels([=](const auto labels) {
      for_each_with_checkpoints(elements.count, [=](int64_t i) {
        visit(elements.first + i, next[labels.slot(elements.first + i)]++);
      });
    });
  });
}

template <class Value, class ValueOf>
void Grouping::scatter_values(const ValueOf& value_of, Value* sorted, int threads) const {
  for_each_place(threads, [=](int64_t i, int64_t place) {
    sorted[place] = value_of(i);
    prefetch(sorted + place, kLineBytes, 1);  // the processor cannot follow so many streams by itself
  });
}

void Grouping::scatter(const void* series, int64_t stride, int64_t element_bytes, void* sorted,
                       int threads) const {
  visit_size(element_bytes, [&]<class T>(T) {
    const auto element = [=](int64_t i) { return static_cast<const T*>(series)[i * stride]; };
    if (places_ == nullptr) return scatter_values(element, static_cast<T*>(sorted), threads);
    parallel_for(threads, parts_, [&](int64_t part) {
      const Interval elements = even_part(length_, parts_, part);
      for_each_with_checkpoints(elements.count, [=, places = places_](int64_t i) {
        static_cast<T*>(sorted)[places[elements.first + i]] = element(elements.first + i);
      });
    });
  });
}

void Grouping::list_places(int32_t* places) {
  places_ = places;
  for_each_place(threads_, [=](int64_t i, int64_t place) { places[i] = static_cast<int32_t>(place); });
}

void Grouping::list_offsets(int64_t stride, int64_t* offsets) const {
  scatter_values([=](int64_t i) { return i * stride; }, offsets, threads_);
}

}  // namespace sheaf::quantile
