#include "quantile/shards/words.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "core/dtype.h"
#include "core/error.h"
#include "core/integer.h"
#include "quantile/sampling.h"
#include "quantile/slices/grid.h"

namespace sheaf::quantile::shards {
namespace {

// A list begins with its least value, after a word that holds its count and, below that, its bytes each.
constexpr int64_t kWidthRadix = 16;

// Each step is one to one, so a change of any single word changes the sum.
int64_t checksum_of(std::span<const int64_t> words) {
  const auto step = [](uint64_t sum, int64_t word) { return scramble(sum ^ static_cast<uint64_t>(word)); };
  return static_cast<int64_t>(std::accumulate(words.begin(), words.end(), uint64_t{words.size()}, step));
}

}  // namespace

void WordWriter::put(std::span<const int64_t> list) {
  if (list.empty()) return put(0);
  const auto [least, greatest] = std::ranges::minmax(list);
  const auto base = static_cast<uint64_t>(least);
  const auto bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(greatest) - base));
  const auto width = static_cast<int64_t>(std::bit_ceil<uint64_t>(ceil_div(bits, 8)));
  put(std::ssize(list) * kWidthRadix + width);
  put(least);
  const size_t first = words_.size();
  words_.resize(first + ceil_div(std::ssize(list) * width, 8));
  auto* bytes = reinterpret_cast<std::byte*>(&words_[first]);
  visit_size(width, [&]<class T>(T) {
    for (size_t i = 0; i < list.size(); ++i) {
      const auto distance = static_cast<T>(static_cast<uint64_t>(list[i]) - base);
      std::memcpy(bytes + i * sizeof(T), &distance, sizeof(T));
    }
  });
}

void WordWriter::finish(const char* name, Output& out) {
  put(checksum_of(words_));
  const Extents shape({}, {std::ssize(words_)});
  prepare_outputs({}, {{name, out, SHEAF_I64, shape}});
  std::ranges::copy(words_, reinterpret_cast<int64_t*>(out.tensor()->data()));
}

WordReader::WordReader(const char* name, const StateKind& kind, const Tensor& state)
    : name_(name), kind_(kind) {
  if (state.dtype() != SHEAF_I64) {
    fail(SHEAF_ERROR_DTYPE, name, ": expected dtype I64, got ", dtype_name(state.dtype()));
  }
  if (state.rank() != 1) fail(SHEAF_ERROR_SHAPE, name, ": expected a vector, got shape ", state.shape());
  const auto* data = reinterpret_cast<const int64_t*>(state.data());
  const int64_t stride = state.strides()[0];
  if (state.size() < 2 || stride == 0 || data[0] != kind.tag) {
    fail(SHEAF_ERROR_ARGUMENT, name, ": expected ", kind.description,
         " from this version of sheaf, got another vector");
  }
  words_.resize(state.size());
  for (int64_t i = 0; i < state.size(); ++i) words_[i] = data[i * stride];
  require(checksum() == checksum_of(std::span(words_).first(words_.size() - 1)));
}

void WordReader::require(bool holds) const {
  if (!holds) fail(SHEAF_ERROR_ARGUMENT, name_, ": expected ", kind_.description, ", got a damaged one");
}

int64_t WordReader::word() {
  require(remaining() > 0);
  return words_[next_++];
}

int64_t WordReader::word(int64_t least, int64_t most) {
  const int64_t value = word();
  require(value >= least && value <= most);
  return value;
}

void WordReader::append_to(Integers& list) {
  const int64_t head = word();
  if (head == 0) return;
  const auto base = static_cast<uint64_t>(word());
  const int64_t count = head / kWidthRadix;
  const int64_t width = head % kWidthRadix;
  require(count > 0 && std::has_single_bit(static_cast<uint64_t>(width)) && count <= remaining() * 8 / width);
  const auto* bytes = reinterpret_cast<const std::byte*>(&words_[next_]);
  next_ += ceil_div(count * width, 8);
  list.resize(list.size() + count);
  int64_t* values = list.data() + list.size() - count;
  visit_size(width, [&]<class T>(T distance) {
    for (int64_t i = 0; i < count; ++i) {
      std::memcpy(&distance, bytes + i * sizeof(T), sizeof(T));
      values[i] = static_cast<int64_t>(base + distance);
    }
  });
}

Integers WordReader::list(int64_t least, int64_t most) {
  Integers values;
  append_to(values);
  require(std::ranges::all_of(values, [=](int64_t value) { return value >= least && value <= most; }));
  return values;
}

}  // namespace sheaf::quantile::shards
