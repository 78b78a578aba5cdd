// The exponents are the dual of an assignment problem, solved by shortest augmenting paths. A row whose
// largest entry lies in a free column takes one pass, so a matrix with a clear pattern takes n² steps in all.
#include "lu/matching.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/memory/scratch.h"
#include "core/threads/checkpoint.h"

namespace sheaf::lu {

bool scale_by_matching(const Matrix<const float>& logs, double* rows, double* columns) {
  constexpr int64_t kNone = -1;
  const int64_t n = logs.rows;
  Scratch scratch;
  auto* owner = scratch.take<int64_t>(n);     // the row that each column is matched with
  auto* previous = scratch.take<int64_t>(n);  // the column before it on the shortest path
  auto* open = scratch.take<int64_t>(n);      // the columns not yet reached, then the others
  auto* distance = scratch.take<double>(n);
  std::fill_n(owner, n, kNone);
  std::fill_n(rows, n, 0);
  std::fill_n(columns, n, 0);
  for (int64_t j = 0; j < n; ++j) open[j] = j;

  for (int64_t start = 0; start < n; ++start) {
    checkpoint();
    std::fill_n(distance, n, INFINITY);
    int64_t unreached = n;
    int64_t column = kNone;
    double reach = 0;
    for (int64_t row = start; row != kNone; row = owner[column]) {
      int64_t nearest = 0;
      for (int64_t k = 0; k < unreached; ++k) {
        const int64_t j = open[k];
        if (const double through = reach - (logs(row, j) + rows[row] + columns[j]); through < distance[j]) {
          distance[j] = through;
          previous[j] = column;
        }
        const double best = distance[open[nearest]];
        if (distance[j] < best || (distance[j] == best && owner[j] == kNone)) nearest = k;
      }
      column = open[nearest];
      reach = distance[column];
      if (std::isinf(reach)) return false;
      std::swap(open[nearest], open[--unreached]);
    }

    rows[start] += reach;
    for (int64_t k = unreached + 1; k < n; ++k) {
      rows[owner[open[k]]] += reach - distance[open[k]];
      columns[open[k]] -= reach - distance[open[k]];
    }
    for (; column != kNone; column = previous[column]) {
      owner[column] = previous[column] == kNone ? start : owner[previous[column]];
    }
  }
  return true;
}

}  // namespace sheaf::lu
