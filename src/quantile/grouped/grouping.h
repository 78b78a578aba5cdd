// Sorts the elements of an axis by their labels: a counting sort.
#pragma once

#include <cstdint>

#include "core/memory/scratch.h"
#include "core/tensor/tensor.h"
#include "quantile/slices/grid.h"

namespace sheaf::quantile {

// In the order of the labels, the elements that are left out come first, and then the groups.
class Grouping {
 public:
  // `labels` is a vector of integers.
  Grouping(const Tensor& labels, int64_t group_count, int threads, Scratch& scratch);

  // Counts the labels, and refuses any that is too large. All else needs this first.
  void count();

  int64_t group_count() const { return group_count_; }
  // Whether the elements are in that order already.
  bool is_sorted() const { return is_sorted_; }
  Interval group(int64_t index) const { return {ends_[index], ends_[index + 1] - ends_[index]}; }

  // Lists each element's place in that order, and borrows the list to speed up `scatter`. For fewer than 2^31
  // elements.
  void list_places(int32_t* places);
  // Null until then.
  const int32_t* places() const { return places_; }

  // Copies a series in that order.
  void scatter(const void* series, int64_t stride, int64_t element_bytes, void* sorted, int threads) const;
  // Lists, in that order, the offsets of a series' elements.
  void list_offsets(int64_t stride, int64_t* offsets) const;

 private:
  template <class Label>
  class Labels;

  template <class Visitor>
  void visit_labels(const Visitor& visit) const;
  template <class Label>
  bool ascend(const Labels<Label>& labels) const;
  template <class Label>
  void find_ends(const Labels<Label>& labels);
  template <class Label>
  void count_parts(const Labels<Label>& labels);
  // Calls `visit(element, place)`.
  template <class Visit>
  void for_each_place(int threads, const Visit& visit) const;
  template <class Value, class ValueOf>
  void scatter_values(const ValueOf& value_of, Value* sorted, int threads) const;

  const Tensor& labels_;
  int64_t length_, group_count_;
  int threads_;
  bool is_sorted_ = false;
  // A slot is a group's index plus 1, or 0 for the elements that are left out.
  int64_t* ends_;    // of each slot
  int64_t parts_;    // of the axis, which are counted apart so that threads can scatter them
  int64_t pitch_;    // keeps their counters off each other's cache lines
  int64_t* starts_;  // where each part's elements of each slot go, at [part * pitch_ + slot]
  const int32_t* places_ = nullptr;
};

}  // namespace sheaf::quantile
