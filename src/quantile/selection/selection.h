// Selection among all the keys of a slice. The other methods for long slices narrow them down first.
#pragma once

#include <cstdint>

#include "core/function_ref.h"
#include "quantile/kernels.h"
#include "quantile/selection/wanted.h"
#include "quantile/slices/bundle.h"

namespace sheaf::quantile {

// A bundle whose picks are sought.
template <class Key>
struct Search {
  Bundle<Key> bundle;
  Wanted<Key>& wanted;  // for one thread
  Picks<Key> picks;

  const Definition& definition() const { return wanted.definition(); }
  Search only(int64_t index) const { return {bundle.only(index), wanted, picks.from(index)}; }

  // Calls `task(index, wanted, threads)` for each slice, with the threads that it has to itself.
  void for_each_slice(FunctionRef<void(int64_t, Wanted<Key>&, int)> task) const;
};

template <class Key>
void select(const Selection<Key>& selection) {
  kernels_for<Key>().select(selection, Guard<Key>::for_count(selection.keys.size()));
}

template <class Key>
void select_on_threads(const Selection<Key>& job, int threads);

// In a copy of the slices.
template <class Key>
void pick_by_selection(const Search<Key>& search);

}  // namespace sheaf::quantile
