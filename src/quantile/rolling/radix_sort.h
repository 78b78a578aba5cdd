// Orders integer keys by their digits, least significant first.
#pragma once

#include <cstdint>
#include <span>

namespace sheaf::quantile {

// Puts the places of the keys, smallest key first, in the low 32 bits of `order`. `spare` is as long.
template <class Key>
void sort_places(std::span<const Key> keys, uint64_t* order, uint64_t* spare);

}  // namespace sheaf::quantile
