// Where elements lie in memory. Offsets and strides count elements.
#pragma once

#include <cstdint>

namespace sheaf::quantile {

struct Interval {
  int64_t first, count;

  int64_t end() const { return first + count; }
  bool operator==(const Interval&) const = default;
};

// One of `parts` intervals that cover [0, total) and differ in length by at most one.
constexpr Interval even_part(int64_t total, int64_t parts, int64_t part) {
  const int64_t longer = total % parts;
  return {total / parts * part + (part < longer ? part : longer), total / parts + (part < longer ? 1 : 0)};
}

// Offsets that are evenly spaced from 0, or listed.
struct Run {
  int64_t count;
  int64_t stride = 0;
  const int64_t* list = nullptr;

  int64_t operator[](int64_t i) const { return list != nullptr ? list[i] : i * stride; }
  bool is_dense() const { return list == nullptr && stride == 1; }
};

// Element [i, j] lies at offset + rows[i] + columns[j].
struct Grid {
  void* data;
  int64_t offset;
  Run rows, columns;

  Grid transposed() const { return {data, offset, columns, rows}; }
};

// Copies values[i * row_pitch + j * column_pitch] to element [i, j].
void store_grid(const void* values, int64_t row_pitch, int64_t column_pitch, int64_t element_bytes,
                const Grid& grid);

// Calls `visit(T())` for the unsigned integer T of this size, as which elements are moved.
template <class Visitor>
void visit_size(int64_t bytes, const Visitor& visit) {
  if (bytes == 1) return visit(uint8_t());
  if (bytes == 2) return visit(uint16_t());
  if (bytes == 4) return visit(uint32_t());
  return visit(uint64_t());
}

}  // namespace sheaf::quantile
