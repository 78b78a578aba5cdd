// State as a vector of 64-bit words: a tag, the contents, and a checksum.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/tensor/output.h"
#include "core/tensor/tensor.h"

namespace sheaf::quantile::shards {

using Integers = std::vector<int64_t>;

// A change of the format needs new tags.
struct StateKind {
  int64_t tag;
  const char* description;
};
constexpr StateKind kPlan = {0x5348'4541'4650'0001, "a plan"};
constexpr StateKind kSummary = {0x5348'4541'4653'0001, "a summary"};

class WordWriter {
 public:
  explicit WordWriter(const StateKind& kind) : words_{kind.tag} {}

  void put(int64_t word) { words_.push_back(word); }
  // As distances from the least, in as few bytes as the greatest needs.
  void put(std::span<const int64_t> list);

  // Allocates the output, whose argument has this name.
  void finish(const char* name, Output& out);

 private:
  Integers words_;
};

// The checksum finds accidents. Whoever reads must still bound all that it will index or allocate by.
class WordReader {
 public:
  WordReader(const char* name, const StateKind& kind, const Tensor& state);

  int64_t checksum() const { return words_.back(); }

  int64_t word();
  int64_t word(int64_t least, int64_t most);
  // Appends a list.
  void append_to(Integers& list);
  Integers list(int64_t least, int64_t most);
  // Of things that take at least a word each.
  int64_t count() { return word(0, remaining()); }

  void require(bool holds) const;
  void finish() const { require(remaining() == 0); }

 private:
  int64_t remaining() const { return std::ssize(words_) - 1 - next_; }

  const char* name_;
  StateKind kind_;
  Integers words_;
  int64_t next_ = 1;
};

}  // namespace sheaf::quantile::shards
