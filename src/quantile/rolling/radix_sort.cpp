// An entry holds a key's place, and above it the leading 32 bits of the key's distance from the least.
// Entries that agree in those are few, unless the keys cluster, and are sorted again by the remaining bits.
#include "quantile/rolling/radix_sort.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/integer.h"
#include "quantile/progress.h"
#include "quantile/tuning.h"

namespace sheaf::quantile {
namespace {

constexpr int kPlaceBits = 32;

uint32_t place_of(uint64_t entry) { return static_cast<uint32_t>(entry); }

// Sorts by the `kPasses` digits above the place. Each pass moves the entries to the other array.
template <int kPasses>
void sort_by_digits(uint64_t* from, uint64_t* to, int64_t count, int digit_bits) {
  const uint64_t mask = (uint64_t{1} << digit_bits) - 1;
  uint32_t starts[kPasses][1 << kWidestDigitBits];
  for (auto& its : starts) std::fill_n(its, mask + 1, 0);
  for_each_with_checkpoints(count, [&](int64_t i) {
    uint64_t digits = from[i] >> kPlaceBits;
    for (int pass = 0; pass < kPasses; ++pass, digits >>= digit_bits) ++starts[pass][digits & mask];
  });
  for (int pass = 0; pass < kPasses; ++pass, std::swap(from, to)) {
    uint32_t* next = starts[pass];
    std::exclusive_scan(next, next + mask + 1, next, 0U);
    const int shift = kPlaceBits + pass * digit_bits;
    for_each_with_checkpoints(count, [=](int64_t i) {
      const uint64_t entry = from[i];
      to[next[entry >> shift & mask]++] = entry;
    });
  }
}

// `place(i)` is that of entry i. Returns whether the keys have more bits than those.
template <class Key, class Place>
bool sort_by_leading_bits(const Key* keys, const Place& place, int64_t count, uint64_t* entries,
                          uint64_t* spare) {
  Key least = keys[place(0)];
  Key greatest = least;
  for_each_with_checkpoints(count, [&](int64_t i) {
    least = std::min(least, keys[place(i)]);
    greatest = std::max(greatest, keys[place(i)]);
  });
  const auto distance = [=](Key key) { return static_cast<uint64_t>(key) - static_cast<uint64_t>(least); };
  const int range_bits = static_cast<int>(std::bit_width(distance(greatest)));
  const int dropped_bits = std::max(range_bits - kPlaceBits, 0);
  const int64_t passes = ceil_div(range_bits - dropped_bits, digit_bits_for(count));
  const auto digit_bits = static_cast<int>(ceil_div(range_bits - dropped_bits, std::max<int64_t>(passes, 1)));

  // The last pass ends in `entries`.
  uint64_t* from = passes % 2 == 0 ? entries : spare;
  uint64_t* to = passes % 2 == 0 ? spare : entries;
  for_each_with_checkpoints(
      count, [=](int64_t i) { from[i] = distance(keys[place(i)]) >> dropped_bits << kPlaceBits | place(i); });
  // The first few entries of a pass would fault in all its pages at once, far from any checkpoint.
  if (count > kMostKeysPerTask) for_each_with_checkpoints(count, [=](int64_t i) { to[i] = 0; });
  if (passes == 1) sort_by_digits<1>(from, to, count, digit_bits);
  if (passes == 2) sort_by_digits<2>(from, to, count, digit_bits);
  if (passes == 3) sort_by_digits<3>(from, to, count, digit_bits);
  if (passes == 4) sort_by_digits<4>(from, to, count, digit_bits);
  return dropped_bits != 0;
}

}  // namespace

template <class Key>
void sort_places(std::span<const Key> keys, uint64_t* order, uint64_t* spare) {
  const auto place = [](int64_t i) { return static_cast<uint64_t>(i); };
  const bool has_more_bits = sort_by_leading_bits(keys.data(), place, std::ssize(keys), order, spare);
  if (!has_more_bits) return;

  const auto alike = [](uint64_t a, uint64_t b) { return (a ^ b) >> kPlaceBits == 0; };
  uint64_t* const end = order + keys.size();
  for (uint64_t* first = order; (first = std::adjacent_find(first, end, alike)) != end;) {
    uint64_t* last = std::find_if_not(first, end, [&](uint64_t entry) { return alike(entry, *first); });
    const auto key_of = [&](uint64_t entry) { return keys[place_of(entry)]; };
    if (last - first >= kLeastRadixSorted) {
      const auto its_place = [=](int64_t i) -> uint64_t { return place_of(first[i]); };
      sort_by_leading_bits(keys.data(), its_place, last - first, first, spare);
    } else if (!std::ranges::is_sorted(first, last, {}, key_of)) {
      std::ranges::sort(first, last, {}, key_of);
    }
    first = last;
  }
}

template void sort_places(std::span<const int32_t>, uint64_t*, uint64_t*);
template void sort_places(std::span<const int64_t>, uint64_t*, uint64_t*);

}  // namespace sheaf::quantile
