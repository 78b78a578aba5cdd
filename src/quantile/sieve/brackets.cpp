#include "quantile/sieve/brackets.h"

namespace sheaf::quantile {

std::span<Bracket> merged_brackets(int64_t numbers, std::span<const double> q, double deviations,
                                   Bracket* brackets) {
  const auto n = static_cast<double>(numbers);
  for (size_t i = 0; i < q.size(); ++i) {
    const double reach = deviations * rank_deviation(n, q[i]);
    brackets[i] = {std::max<int64_t>(std::llround(n * q[i] - reach) - 1, -1),
                   std::min<int64_t>(std::llround(n * q[i] + reach), numbers)};
  }
  std::ranges::sort(brackets, brackets + q.size(), {}, &Bracket::low);
  size_t last = 0;
  for (size_t i = 1; i < q.size(); ++i) {
    if (brackets[i].low <= brackets[last].high) {
      brackets[last].high = std::max(brackets[last].high, brackets[i].high);
    } else {
      brackets[++last] = brackets[i];
    }
  }
  return {brackets, last + 1};
}

}  // namespace sheaf::quantile
